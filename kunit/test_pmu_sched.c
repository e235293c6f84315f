// SPDX-License-Identifier: GPL-2.0
/*
 * The sched_task() side of the test PMUs: a record of the callbacks, and a
 * sample buffer that depends on them. As with large PEBS, a buffered sample is
 * put down to whichever task is current when the buffer is drained.
 */

#include <linux/cleanup.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>

#include "test_pmu.h"

#define TEST_PMU_BUFFER_SIZE	16

struct test_pmu_sample {
	struct perf_event	*event;
	pid_t			producer;
};

/* The arrays are indexed by the sched_in argument. */
struct test_pmu_stats {
	unsigned long		disables;
	unsigned long		enables;
	unsigned long		calls[2];
	unsigned long		watched_calls[2];
	unsigned long		bad_calls;
};

/* Tells one context switch from the next, on either side of it. */
struct test_pmu_switch {
	pid_t			pid;
	unsigned long		nr;
};

/* Accessed by its CPU alone, with interrupts disabled. */
struct test_pmu_sched {
	struct test_pmu_stats	stats;
	struct test_pmu_switch	last_switch[2];
	unsigned int		nr_samples;
	struct test_pmu_sample	samples[TEST_PMU_BUFFER_SIZE];
};

static DEFINE_PER_CPU(struct test_pmu_sched, test_pmu_scheds[NR_TEST_PMUS]);
static u32 test_pmu_watch_tid[NR_TEST_PMUS];

static struct test_pmu_sched *test_pmu_this_sched(struct pmu *pmu)
{
	return this_cpu_ptr(&test_pmu_scheds[to_test_pmu(pmu)->id]);
}

static void test_pmu_drain(struct test_pmu_sched *sched)
{
	struct perf_sample_data data;
	struct pt_regs regs;

	for (unsigned int i = 0; i < sched->nr_samples; i++) {
		struct test_pmu_sample *sample = &sched->samples[i];
		struct perf_event *event = sample->event;
		perf_overflow_handler_t output = READ_ONCE(event->overflow_handler);

		perf_sample_data_init(&data, sample->producer, event->hw.last_period);
		output(event, &data, test_pmu_regs(&regs));
	}
	sched->nr_samples = 0;
}

/* Returns false if @event takes its samples one by one. */
bool test_pmu_buffer_sample(struct perf_event *event)
{
	struct test_pmu_sched *sched = test_pmu_this_sched(event->pmu);

	if (!(event->attr.config & TEST_PMU_BUFFERED))
		return false;

	if (sched->nr_samples == TEST_PMU_BUFFER_SIZE)
		test_pmu_drain(sched);

	sched->samples[sched->nr_samples++] = (struct test_pmu_sample){
		.event		= event,
		.producer	= task_pid_nr(current),
	};
	return true;
}

static bool test_pmu_wants_callbacks(struct perf_event *event)
{
	return event->attr.config & (TEST_PMU_SCHED_TASK | TEST_PMU_BUFFERED);
}

void test_pmu_sched_init(struct perf_event *event)
{
	if (test_pmu_wants_callbacks(event))
		event->attach_state |= PERF_ATTACH_SCHED_CB;

	if (to_test_pmu(event->pmu)->id == TEST_PMU_HOTPLUG)
		event->event_caps |= PERF_EV_CAP_FAST_SWAP;
}

void test_pmu_sched_add(struct perf_event *event)
{
	if (test_pmu_wants_callbacks(event))
		perf_sched_cb_inc(event->pmu);
}

void test_pmu_sched_del(struct perf_event *event)
{
	if (!test_pmu_wants_callbacks(event))
		return;

	test_pmu_drain(test_pmu_this_sched(event->pmu));
	perf_sched_cb_dec(event->pmu);
}

static unsigned long test_pmu_own_switches(void)
{
	return current->nvcsw + current->nivcsw;
}

static void test_pmu_sched_task(struct perf_event_pmu_context *pmu_ctx,
				struct task_struct *task, bool sched_in)
{
	struct test_pmu_sched *sched = test_pmu_this_sched(pmu_ctx->pmu);
	struct test_pmu_switch *last = &sched->last_switch[sched_in];
	struct test_pmu *tp = to_test_pmu(pmu_ctx->pmu);
	struct test_pmu_stats *stats = &sched->stats;

	stats->calls[sched_in]++;
	if (task_pid_nr(current) == READ_ONCE(test_pmu_watch_tid[tp->id]))
		stats->watched_calls[sched_in]++;

	if (task != current || stats->disables == stats->enables ||
	    (last->pid == task_pid_nr(current) && last->nr == test_pmu_own_switches()))
		stats->bad_calls++;
	last->pid = task_pid_nr(current);
	last->nr = test_pmu_own_switches();

	if (!sched_in)
		test_pmu_drain(sched);
}

static void test_pmu_disable(struct pmu *pmu)
{
	test_pmu_check_call(pmu);
	test_pmu_this_sched(pmu)->stats.disables++;
}

static void test_pmu_enable(struct pmu *pmu)
{
	test_pmu_this_sched(pmu)->stats.enables++;
}

void test_pmu_sched_setup(struct pmu *pmu)
{
	pmu->sched_task		= test_pmu_sched_task;
	pmu->pmu_disable	= test_pmu_disable;
	pmu->pmu_enable		= test_pmu_enable;
}

/* An open "stats" file, which counts each CPU's context switches. */
struct test_pmu_reader {
	struct test_pmu		*tp;
	struct tracepoint	*tracepoint;
	unsigned long __percpu	*switches;
};

static void test_pmu_count_switch(void *data, bool preempt, struct task_struct *prev,
				  struct task_struct *next, unsigned int prev_state)
{
	struct test_pmu_reader *reader = data;

	this_cpu_inc(*reader->switches);
}

static int test_pmu_stats_show(struct seq_file *m, void *unused)
{
	unsigned long cpu_switches, own_switches;
	struct test_pmu_reader *reader = m->private;
	struct test_pmu_stats stats;

	scoped_guard(irqsave) {
		stats = this_cpu_ptr(&test_pmu_scheds[reader->tp->id])->stats;
		cpu_switches = this_cpu_read(*reader->switches);
		own_switches = test_pmu_own_switches();
	}

	seq_printf(m, "disables %lu\n", stats.disables);
	seq_printf(m, "enables %lu\n", stats.enables);
	seq_printf(m, "sched_out %lu\n", stats.calls[false]);
	seq_printf(m, "sched_in %lu\n", stats.calls[true]);
	seq_printf(m, "watched_out %lu\n", stats.watched_calls[false]);
	seq_printf(m, "watched_in %lu\n", stats.watched_calls[true]);
	seq_printf(m, "bad_calls %lu\n", stats.bad_calls);
	seq_printf(m, "cpu_switches %lu\n", cpu_switches);
	seq_printf(m, "own_switches %lu\n", own_switches);
	return 0;
}

/* The tracepoint is not exported to modules, so it is found by its name. */
static void test_pmu_find_sched_switch(struct tracepoint *tracepoint, void *data)
{
	struct test_pmu_reader *reader = data;

	if (!strcmp(tracepoint->name, "sched_switch"))
		reader->tracepoint = tracepoint;
}

static int test_pmu_stats_open(struct inode *inode, struct file *file)
{
	struct test_pmu_reader *reader;
	int err = -ENOMEM;

	reader = kzalloc_obj(*reader);
	if (!reader)
		return err;

	reader->tp = inode->i_private;
	reader->switches = alloc_percpu(unsigned long);
	if (!reader->switches)
		goto free;

	err = single_open(file, test_pmu_stats_show, reader);
	if (err)
		goto free;

	check_trace_callback_type_sched_switch(test_pmu_count_switch);
	for_each_kernel_tracepoint(test_pmu_find_sched_switch, reader);
	err = tracepoint_probe_register(reader->tracepoint, test_pmu_count_switch, reader);
	if (!err)
		return 0;

	single_release(inode, file);
free:
	free_percpu(reader->switches);
	kfree(reader);
	return err;
}

static int test_pmu_stats_release(struct inode *inode, struct file *file)
{
	struct seq_file *m = file->private_data;
	struct test_pmu_reader *reader = m->private;

	tracepoint_probe_unregister(reader->tracepoint, test_pmu_count_switch, reader);
	tracepoint_synchronize_unregister();
	free_percpu(reader->switches);
	kfree(reader);
	return single_release(inode, file);
}

static const struct file_operations test_pmu_stats_fops = {
	.owner		= THIS_MODULE,
	.open		= test_pmu_stats_open,
	.read		= seq_read,
	.llseek		= seq_lseek,
	.release	= test_pmu_stats_release,
};

void test_pmu_sched_debugfs(struct test_pmu *tp, struct dentry *dir)
{
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		debugfs_create_file("stats", 0400, dir, tp, &test_pmu_stats_fops);
	debugfs_create_u32("watch_tid", 0600, dir, &test_pmu_watch_tid[tp->id]);
}
