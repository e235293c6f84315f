// SPDX-License-Identifier: GPL-2.0
/*
 * PMUs for testing the perf core.
 *
 * The hardware is a free-running value per CPU, or one for the machine if the
 * PMU is shared, which nothing but test_pmu_step() advances. An event counts
 * how far it moves while the event holds a counter and is started.
 */

#include <linux/cleanup.h>
#include <linux/cpuhotplug.h>
#include <linux/debugfs.h>
#include <linux/device.h>
#include <linux/init.h>
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/reboot.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "test_pmu.h"

/* In prev_count: the next value that is read is where counting starts. */
#define NO_BASELINE	(-1LL)

struct test_pmu test_pmus[NR_TEST_PMUS] = {
	[TEST_PMU_HOTPLUG] = {
		.name		= "test_hotplug",
		.capabilities	= PERF_PMU_CAP_HOTPLUG,
	},
	[TEST_PMU_PLAIN] = {
		.name		= "test_plain",
	},
	[TEST_PMU_SCOPED] = {
		.name		= "test_scoped",
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
		.scope		= PERF_PMU_SCOPE_SYS_WIDE,
	},
	[TEST_PMU_AUX] = {
		.name		= "test_aux",
		.capabilities	= PERF_PMU_CAP_HOTPLUG | PERF_PMU_CAP_AUX_OUTPUT,
	},
	[TEST_PMU_UNCORE] = {
		.name		= "test_uncore",
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
	},
	[TEST_PMU_UNCORE_SW] = {
		.name		= "test_uncore_sw",
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
	},
};
EXPORT_SYMBOL_FOR_MODULES(test_pmus, "perf_kunit");

/* Freed with the registration, so that KASAN sees any later use by the core. */
struct test_pmu_binding {
	struct pmu		pmu;
	struct test_pmu		*tp;
	struct hlist_node	cpuhp;
	struct cpumask		gone;
};

/* Accessed by its CPU alone, with interrupts disabled. */
struct test_pmu_cpu {
	struct perf_event	*counters[TEST_PMU_COUNTERS];
	atomic64_t		value;
};

static DEFINE_PER_CPU(struct test_pmu_cpu, test_pmu_cpus[NR_TEST_PMUS]);
static atomic64_t test_pmu_shared_value;
static struct dentry *test_pmu_debugfs;
static bool test_pmu_rebooting;
static int test_pmu_cpuhp_state;

/* Protects test_pmu::pmu. */
static DEFINE_MUTEX(test_pmu_mutex);

struct test_pmu *to_test_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct test_pmu_binding, pmu)->tp;
}

static struct test_pmu_cpu *test_pmu_this_cpu(struct test_pmu *tp)
{
	lockdep_assert_irqs_disabled();

	return this_cpu_ptr(&test_pmu_cpus[tp->id]);
}

static bool test_pmu_is_uncore(struct test_pmu *tp)
{
	return tp->id == TEST_PMU_UNCORE || tp->id == TEST_PMU_UNCORE_SW;
}

static bool test_pmu_is_shared(struct test_pmu *tp)
{
	return tp->scope || test_pmu_is_uncore(tp);
}

static atomic64_t *test_pmu_value(struct test_pmu *tp)
{
	return test_pmu_is_shared(tp) ? &test_pmu_shared_value : &test_pmu_this_cpu(tp)->value;
}

/*
 * An uncore driver may unmap its registers in its offline callback, which runs
 * ahead of the core's. From then on, the core has no business with the PMU on
 * that CPU but to take off the events that the driver has left running.
 */
void test_pmu_check_call(struct pmu *pmu)
{
	struct test_pmu_binding *binding = container_of(pmu, struct test_pmu_binding, pmu);
	struct test_pmu *tp = binding->tp;
	int cpu = smp_processor_id();

	if (!cpumask_test_cpu(cpu, &binding->gone))
		return;

	for (int idx = 0; idx < TEST_PMU_COUNTERS; idx++) {
		if (test_pmu_this_cpu(tp)->counters[idx])
			return;
	}

	atomic_inc(&tp->late_calls);
	WARN_ONCE(1, "%s was called on CPU %d after its offline callback\n", tp->name, cpu);
}

static void __test_pmu_update(struct perf_event *event)
{
	s64 now = atomic64_read(test_pmu_value(to_test_pmu(event->pmu)));
	s64 prev = local64_xchg(&event->hw.prev_count, now);

	if (prev != NO_BASELINE)
		local64_add(now - prev, &event->count);
}

static void test_pmu_update(struct perf_event *event, enum test_pmu_op op)
{
	if (!test_pmu_read_fails(event, op))
		__test_pmu_update(event);
}

static void test_pmu_read(struct perf_event *event)
{
	test_pmu_check_call(event->pmu);
	if (!(event->hw.state & PERF_HES_STOPPED))
		test_pmu_update(event, TEST_PMU_READ);
}

static void test_pmu_start(struct perf_event *event, int flags)
{
	struct hw_perf_event *hwc = &event->hw;

	if (!(hwc->state & PERF_HES_STOPPED))
		return;

	if (local64_read(&hwc->period_left) <= 0)
		local64_set(&hwc->period_left, hwc->sample_period);

	local64_set(&hwc->prev_count, NO_BASELINE);
	test_pmu_update(event, TEST_PMU_START);
	hwc->state = 0;
	test_pmu_aux_start(event);
	perf_event_update_userpage(event);
}

/* The value runs on, so this has to update the count whatever @flags says. */
static void test_pmu_stop(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return;

	test_pmu_aux_stop(event);
	test_pmu_update(event, TEST_PMU_STOP);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int test_pmu_add(struct perf_event *event, int flags)
{
	struct test_pmu_cpu *cpu = test_pmu_this_cpu(to_test_pmu(event->pmu));

	WARN_ONCE(event->pmu->scope && READ_ONCE(test_pmu_rebooting),
		  "a scoped event was moved to CPU %d during a reboot\n", event->cpu);

	for (int idx = 0; idx < TEST_PMU_COUNTERS; idx++) {
		if (cpu->counters[idx])
			continue;

		cpu->counters[idx] = event;
		event->hw.idx = idx;
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
		test_pmu_sched_add(event);
		if (flags & PERF_EF_START)
			test_pmu_start(event, PERF_EF_RELOAD);
		return 0;
	}

	return -EAGAIN;
}

static void test_pmu_del(struct perf_event *event, int flags)
{
	struct test_pmu_cpu *cpu = test_pmu_this_cpu(to_test_pmu(event->pmu));

	/* Not added, or added on another CPU. */
	if (WARN_ON_ONCE(cpu->counters[event->hw.idx] != event))
		return;

	test_pmu_stop(event, PERF_EF_UPDATE);
	test_pmu_sched_del(event);
	cpu->counters[event->hw.idx] = NULL;
	perf_event_update_userpage(event);
}

static bool test_pmu_group_fits(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	int needed = 1;

	if (leader == event)
		return true;

	/* The core does not lock the group for such a PMU. */
	if (event->pmu->task_ctx_nr == perf_sw_context)
		return true;

	needed += leader->pmu == event->pmu;
	for_each_sibling_event(sibling, leader)
		needed += sibling->pmu == event->pmu;

	return needed <= TEST_PMU_COUNTERS;
}

static void test_pmu_event_destroy(struct perf_event *event)
{
	atomic_dec(&to_test_pmu(event->pmu)->nr_events);
}

static int test_pmu_event_init(struct perf_event *event)
{
	struct test_pmu *tp = to_test_pmu(event->pmu);
	u64 config = event->attr.config;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	if (has_branch_stack(event))
		return -EOPNOTSUPP;

	if ((config & ~TEST_PMU_CONFIG_MASK) || !test_pmu_group_fits(event))
		return -EINVAL;

	if (config & TEST_PMU_SIBLING) {
		/* Refusing the copy of an orphan would fail the fork(). */
		if (event->group_leader == event && !event->parent)
			return -EINVAL;
		event->event_caps |= PERF_EV_CAP_SIBLING;
	}

	test_pmu_sched_init(event);
	atomic_inc(&tp->nr_events);
	event->destroy = test_pmu_event_destroy;
	return 0;
}

/* The registers for a sample: as if it had interrupted the system call. */
struct pt_regs *test_pmu_regs(struct pt_regs *scratch)
{
	if (!(current->flags & PF_KTHREAD))
		return task_pt_regs(current);

	memset(scratch, 0, sizeof(*scratch));
	perf_fetch_caller_regs(scratch);
	return scratch;
}

static bool test_pmu_overflow(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	struct perf_sample_data data;
	struct pt_regs regs;

	/* The interrupt brings the value with it, so this cannot fail. */
	__test_pmu_update(event);

	perf_sample_data_init(&data, 0, hwc->last_period);
	hwc->last_period = hwc->sample_period;
	local64_set(&hwc->period_left, hwc->sample_period);

	if (test_pmu_buffer_sample(event))
		return false;

	return perf_event_overflow(event, &data, test_pmu_regs(&regs));
}

/**
 * test_pmu_step - count one event on this CPU
 * @tp: the PMU
 *
 * Takes no lock, so it can stand in for an NMI anywhere outside this driver.
 *
 * Return: whether an overflow made the core stop a counter.
 */
bool test_pmu_step(struct test_pmu *tp)
{
	bool stopped = false;

	guard(irqsave)();

	atomic64_inc(test_pmu_value(tp));
	test_pmu_aux_step(tp);

	for (int idx = 0; idx < TEST_PMU_COUNTERS; idx++) {
		struct perf_event *event = test_pmu_this_cpu(tp)->counters[idx];

		if (!event || !is_sampling_event(event) ||
		    (event->hw.state & PERF_HES_STOPPED))
			continue;

		if (local64_sub_return(1, &event->hw.period_left) <= 0)
			stopped |= test_pmu_overflow(event);
	}

	return stopped;
}
EXPORT_SYMBOL_FOR_MODULES(test_pmu_step, "perf_kunit");

static bool test_pmu_has_stopped_counter(struct test_pmu *tp)
{
	guard(irqsave)();

	for (int idx = 0; idx < TEST_PMU_COUNTERS; idx++) {
		struct perf_event *event = test_pmu_this_cpu(tp)->counters[idx];

		if (event && (event->hw.state & PERF_HES_STOPPED))
			return true;
	}

	return false;
}

/*
 * A throttled event restarts at the next tick, and one that has reached its
 * limit is about to be removed. Wait for that, or counts would depend on the
 * speed of the machine. An event that lost its AUX buffer stays stopped.
 */
static void test_pmu_settle(struct test_pmu *tp)
{
	unsigned long deadline = jiffies + HZ;

	while (test_pmu_has_stopped_counter(tp) && time_before(jiffies, deadline))
		cond_resched();
}

static int test_pmu_count_set(void *data, u64 n)
{
	struct test_pmu *tp = data;

	while (n--) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (test_pmu_step(tp))
			test_pmu_settle(tp);
		cond_resched();
	}

	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(test_pmu_count_fops, NULL, test_pmu_count_set, "%llu\n");

static int test_pmu_online_cpu(unsigned int cpu, struct hlist_node *node)
{
	cpumask_clear_cpu(cpu, &hlist_entry(node, struct test_pmu_binding, cpuhp)->gone);
	return 0;
}

static int test_pmu_offline_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct test_pmu_binding *binding = hlist_entry(node, struct test_pmu_binding, cpuhp);

	if (!READ_ONCE(binding->tp->last_cpu))
		perf_pmu_migrate_context(&binding->pmu, cpu, cpumask_any_but(cpu_online_mask, cpu));
	cpumask_set_cpu(cpu, &binding->gone);
	return 0;
}

/* Events can be opened on any CPU, and this is the one that they move to. */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", cpumask_first(cpu_online_mask));
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *test_pmu_uncore_attrs[] = {
	&dev_attr_cpumask.attr,
	NULL
};
ATTRIBUTE_GROUPS(test_pmu_uncore);

static void test_pmu_uncore_setup(struct pmu *pmu)
{
	struct test_pmu *tp = to_test_pmu(pmu);

	if (test_pmu_is_uncore(tp))
		pmu->attr_groups = test_pmu_uncore_groups;
	if (tp->id == TEST_PMU_UNCORE_SW)
		pmu->task_ctx_nr = perf_sw_context;
}

/* Without calls, neither of these can fail. */
static void test_pmu_follow_hotplug(struct test_pmu *tp, bool follow)
{
	struct hlist_node *node = &container_of(tp->pmu, struct test_pmu_binding, pmu)->cpuhp;

	if (!test_pmu_is_uncore(tp))
		return;

	if (follow)
		cpuhp_state_add_instance_nocalls(test_pmu_cpuhp_state, node);
	else
		cpuhp_state_remove_instance_nocalls(test_pmu_cpuhp_state, node);
}

int test_pmu_register(struct test_pmu *tp)
{
	struct test_pmu_binding *binding;
	int err;

	guard(mutex)(&test_pmu_mutex);

	if (tp->pmu)
		return 0;

	binding = kzalloc_obj(*binding);
	if (!binding)
		return -ENOMEM;

	binding->tp = tp;
	binding->pmu = (struct pmu){
		.module		= THIS_MODULE,
		.capabilities	= tp->capabilities,
		.scope		= tp->scope,
		.task_ctx_nr	= test_pmu_is_shared(tp) ? perf_invalid_context : perf_hw_context,
		.event_init	= test_pmu_event_init,
		.add		= test_pmu_add,
		.del		= test_pmu_del,
		.start		= test_pmu_start,
		.stop		= test_pmu_stop,
		.read		= test_pmu_read,
	};
	test_pmu_aux_setup(&binding->pmu);
	test_pmu_fail_setup(&binding->pmu);
	test_pmu_sched_setup(&binding->pmu);
	test_pmu_uncore_setup(&binding->pmu);

	err = perf_pmu_register(&binding->pmu, tp->name, -1);
	if (err) {
		kfree(binding);
		return err;
	}

	tp->pmu = &binding->pmu;
	test_pmu_follow_hotplug(tp, true);
	return 0;
}
EXPORT_SYMBOL_FOR_MODULES(test_pmu_register, "perf_kunit");

int test_pmu_unregister(struct test_pmu *tp)
{
	int err;

	guard(mutex)(&test_pmu_mutex);

	if (!tp->pmu)
		return 0;

	test_pmu_follow_hotplug(tp, false);
	err = perf_pmu_unregister(tp->pmu);
	if (err) {
		test_pmu_follow_hotplug(tp, true);
		return err;
	}

	kfree(container_of(tp->pmu, struct test_pmu_binding, pmu));
	tp->pmu = NULL;
	return 0;
}
EXPORT_SYMBOL_FOR_MODULES(test_pmu_unregister, "perf_kunit");

static int test_pmu_registered_get(void *data, u64 *val)
{
	struct test_pmu *tp = data;

	guard(mutex)(&test_pmu_mutex);

	*val = !!tp->pmu;
	return 0;
}

static int test_pmu_registered_set(void *data, u64 val)
{
	if (val > 1)
		return -EINVAL;

	return val ? test_pmu_register(data) : test_pmu_unregister(data);
}
DEFINE_DEBUGFS_ATTRIBUTE(test_pmu_registered_fops, test_pmu_registered_get,
			 test_pmu_registered_set, "%llu\n");

/* system_state changes only after the notifiers, of which perf's is the last. */
static int test_pmu_reboot(struct notifier_block *nb, unsigned long action, void *data)
{
	WRITE_ONCE(test_pmu_rebooting, true);
	return NOTIFY_OK;
}

static struct notifier_block test_pmu_reboot_nb = {
	.notifier_call = test_pmu_reboot,
};

static void test_pmu_exit(void)
{
	/* The controls go first, since they can register a PMU again. */
	debugfs_remove(test_pmu_debugfs);

	for (int id = 0; id < NR_TEST_PMUS; id++)
		WARN_ON(test_pmu_unregister(&test_pmus[id]));

	cpuhp_remove_multi_state(test_pmu_cpuhp_state);
	unregister_reboot_notifier(&test_pmu_reboot_nb);
}
module_exit(test_pmu_exit);

static int __init test_pmu_init(void)
{
	int err = register_reboot_notifier(&test_pmu_reboot_nb);

	if (err)
		return err;

	test_pmu_cpuhp_state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/test:online",
						       test_pmu_online_cpu, test_pmu_offline_cpu);
	if (test_pmu_cpuhp_state < 0) {
		unregister_reboot_notifier(&test_pmu_reboot_nb);
		return test_pmu_cpuhp_state;
	}

	for (int id = 0; id < NR_TEST_PMUS; id++) {
		test_pmus[id].id = id;
		err = test_pmu_register(&test_pmus[id]);
		if (err) {
			test_pmu_exit();
			return err;
		}
	}

	test_pmu_debugfs = debugfs_create_dir("perf_test_pmu", NULL);

	for (int id = 0; id < NR_TEST_PMUS; id++) {
		struct test_pmu *tp = &test_pmus[id];
		struct dentry *dir = debugfs_create_dir(tp->name, test_pmu_debugfs);

		debugfs_create_atomic_t("events", 0400, dir, &tp->nr_events);
		debugfs_create_file_unsafe("count", 0200, dir, tp, &test_pmu_count_fops);
		debugfs_create_file_unsafe("registered", 0600, dir, tp,
					   &test_pmu_registered_fops);
		if (test_pmu_is_uncore(tp)) {
			debugfs_create_bool("last_cpu", 0600, dir, &tp->last_cpu);
			debugfs_create_atomic_t("late_calls", 0400, dir, &tp->late_calls);
		}
		test_pmu_fail_debugfs(tp, dir);
		test_pmu_sched_debugfs(tp, dir);
	}

	return 0;
}
module_init(test_pmu_init);

MODULE_DESCRIPTION("PMUs for testing the perf core");
MODULE_LICENSE("GPL");
