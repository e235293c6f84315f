// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs random operations on real events, and compares every errno, count, poll
 * result, sample and signal with what the model predicts.
 *
 * MODEL_SEED and MODEL_STEPS override the defaults. A run goes on past its
 * length if it has not yet reached every kind of outcome.
 */
#include <sys/stat.h>

#include "dormant.h"
#include "hotplug_cgroup.h"
#include "kselftest_harness.h"
#include "marks.h"
#include "model.h"
#include "notify.h"
#include "observe.h"
#include "perf_test.h"
#include "test_pmu.h"
#include "worker.h"

#define DEFAULT_STEPS	200
#define MAX_EXTRA_STEPS	20000
/* For a long MODEL_STEPS. It has to stay below the limit in "settings". */
#define TIMEOUT_S	600

static const char *const test_pmus[NR_PMUS] = {
	[PMU_HOTPLUG]	= TEST_PMU_HOTPLUG,
	[PMU_PLAIN]	= TEST_PMU_PLAIN,
};

struct run {
	struct model model;
	__u64 seed;
	__u64 steps;
	__u64 done;

	struct worker task;
	/* The last one to exec. It lives on, so that no exit can account for the reports. */
	struct worker execed;
	int cpus[NR_TARGET_CPUS];
	int hogs[NR_TARGET_CPUS][NR_PMUS];
	int fds[NR_SLOTS];
	struct ring rings[NR_SLOTS];
};

FIXTURE(model) {
	struct run run;
};

FIXTURE_VARIANT(model) {
	unsigned int uses;
	__u64 seed;
};

/* Each seed reaches every kind of outcome within the default length, or soon after. */
FIXTURE_VARIANT_ADD(model, software_only) {
	.uses = USE_ALLOW_OFFLINE | USE_NOTIFY_STATE,
	.seed = 18,
};

FIXTURE_VARIANT_ADD(model, no_bits) {
	.uses = USE_TEST_PMU,
	.seed = 1179,
};

FIXTURE_VARIANT_ADD(model, allow_offline) {
	.uses = USE_TEST_PMU | USE_ALLOW_OFFLINE,
	.seed = 667,
};

FIXTURE_VARIANT_ADD(model, notify_state) {
	.uses = USE_TEST_PMU | USE_NOTIFY_STATE,
	.seed = 1171,
};

FIXTURE_VARIANT_ADD(model, both_bits) {
	.uses = USE_TEST_PMU | USE_ALLOW_OFFLINE | USE_NOTIFY_STATE,
	.seed = 2192,
};

FIXTURE_VARIANT_ADD(model, privileged_exec) {
	.uses = USE_TEST_PMU | USE_ALLOW_OFFLINE | USE_NOTIFY_STATE | USE_EXEC,
	.seed = 24644,
};

FIXTURE_VARIANT_ADD(model, cgroup) {
	.uses = USE_TEST_PMU | USE_ALLOW_OFFLINE | USE_NOTIFY_STATE | USE_CGROUP,
	.seed = 15134,
};

/* These three run in the task. */
static int get_ready(int unused)
{
	return flush_this_cpu();
}

#define WORK_ARG(cpu, units, test_pmu) ((cpu) << 8 | (units) << 1 | (test_pmu))

static int do_work(int arg)
{
	int home = sched_getcpu(), units = (arg & 0xff) >> 1;
	int err = pin_to_cpu(arg >> 8);

	while (units-- && !err) {
		if ((arg & 1) && (test_pmu_count(TEST_PMU_HOTPLUG, 1) ||
				  test_pmu_count(TEST_PMU_PLAIN, 1)))
			return -errno;
		/* Deliver each overflow's signal before the next can merge with it. */
		err = make_marks(1) ?: flush_this_cpu();
	}
	return err ?: pin_to_cpu(home);
}

/* At other times the cgroup is empty, and can be removed. */
static int do_work_in_cgroup(int arg)
{
	return cgroup_enter(CGROUP_A) ?: do_work(arg) ?: cgroup_enter(CGROUP_ROOT);
}

static int start_task(struct run *run)
{
	return worker_start(&run->task, NULL) ?: worker_call(&run->task, get_ready, 0);
}

static int exec_task(struct run *run)
{
	int err = run->execed.pid ? worker_kill(&run->execed) : 0;

	run->execed = run->task;
	return err ?: worker_call(&run->execed, exec_with_other_ids, 0) ?: start_task(run);
}

/* Pinned events are scheduled oldest first, so this must precede its rivals. */
static int open_hog(struct run *run, int cpu, enum pmu pmu)
{
	struct perf_event_attr attr = test_pmu_attr(test_pmus[pmu], 0);

	attr.pinned = 1;
	attr.exclusive = 1;
	attr.disabled = 1;
	run->hogs[cpu][pmu] = event_open(&attr, -1, run->cpus[cpu], -1);
	return run->hogs[cpu][pmu] < 0 ? run->hogs[cpu][pmu] : 0;
}

static int open_event(struct run *run, int slot, const struct event_spec *spec)
{
	int leader = spec->leader == NO_LEADER ? -1 : run->fds[spec->leader];
	bool on_task = spec->target == THE_TASK;
	int cpu = on_task ? -1 : run->cpus[spec->target];
	struct perf_event_attr attr = MARKS_ATTR();
	int fd;

	if (test_pmus[spec->pmu])
		attr = test_pmu_attr(test_pmus[spec->pmu],
				     spec->needs_leader ? TEST_PMU_SIBLING : 0);
	attr.sample_period = spec->period;
	attr.wakeup_events = 1;
	attr.disabled = spec->disabled;
	attr.pinned = spec->pinned;
	attr.allow_offline = spec->allow_offline;
	attr.notify_state = spec->notify_state;
	attr.inherit = spec->inherit;

	if (spec->cgroup)
		fd = cgroup_member_open(&attr, CGROUP_A, cpu, leader);
	else
		fd = event_open(&attr, on_task ? run->task.pid : -1, cpu, leader);
	if (fd < 0)
		return fd;
	run->fds[slot] = fd;
	return arm_signals(fd) ?: spec->ring ? ring_map(&run->rings[slot], fd, 1) : 0;
}

static int perform(struct run *run, const struct op *op)
{
	unsigned long flags = op->whole_group ? PERF_IOC_FLAG_GROUP : 0;
	bool test_pmu = run->model.uses & USE_TEST_PMU;
	int fd = run->fds[op->slot], cpu = run->cpus[op->cpu];
	int hog = run->hogs[op->cpu][op->pmu];

	switch (op->type) {
	case OP_OPEN:
		return open_event(run, op->slot, &op->spec);
	case OP_CLOSE:
		ring_unmap(&run->rings[op->slot]);
		return close(fd) ? -errno : 0;
	case OP_ENABLE:
		return event_ioctl(fd, PERF_EVENT_IOC_ENABLE, flags);
	case OP_DISABLE:
		return event_ioctl(fd, PERF_EVENT_IOC_DISABLE, flags);
	case OP_REFRESH:
		return event_ioctl(fd, PERF_EVENT_IOC_REFRESH, op->n);
	case OP_READ:
		return 0;
	case OP_WORK:
		return worker_call(&run->task,
				   run->model.uses & USE_CGROUP ? do_work_in_cgroup : do_work,
				   WORK_ARG(cpu, op->n, test_pmu));
	case OP_OFFLINE:
		return cpu_offline(cpu);
	case OP_ONLINE:
		if (!test_pmu)
			return cpu_online(cpu);
		close(run->hogs[op->cpu][PMU_PLAIN]);
		return cpu_online(cpu) ?: open_hog(run, op->cpu, PMU_PLAIN);
	case OP_TAKE_PMU:
		return event_ioctl(hog, PERF_EVENT_IOC_ENABLE, 0);
	case OP_FREE_PMU:
		return event_ioctl(hog, PERF_EVENT_IOC_DISABLE, 0);
	case OP_EXIT:
		return worker_kill(&run->task) ?: start_task(run);
	case OP_EXEC:
		return exec_task(run);
	case OP_REMOVE_CGROUP:
		return rmdir(CGROUP_A) || mkdir(CGROUP_A, 0755) ? -errno : 0;
	}
	return -EINVAL;
}

#define IN_SLOT TH_LOG("for e%d", slot)

static void check_count(struct __test_metadata *_metadata, struct run *run, int slot)
{
	EXPECT_EQ(model_read(&run->model.events[slot]), event_count(run->fds[slot])) IN_SLOT;
}

static void check_state(struct __test_metadata *_metadata, struct run *run, int slot)
{
	const struct event *e = &run->model.events[slot];
	const char *dormant = model_dormant(&run->model, e) ? "1" : "0";
	int fd = run->fds[slot];

	EXPECT_STREQ(model_state(&run->model, e), event_fdinfo(fd, "state")) IN_SLOT;
	EXPECT_STREQ(dormant, event_fdinfo(fd, "dormant")) IN_SLOT;
}

/* A signal that is late or extra shows at a later step, or at the end. */
static void check_notifications(struct __test_metadata *_metadata, struct run *run, int slot)
{
	const struct event *e = &run->model.events[slot];
	int fd = run->fds[slot];

	EXPECT_STREQ(e->signals, take_signals(fd, strlen(e->signals))) IN_SLOT;
	EXPECT_EQ(model_poll(e), poll_now(fd)) IN_SLOT;
	if (e->spec.ring)
		EXPECT_EQ(e->samples, ring_count(&run->rings[slot], PERF_RECORD_SAMPLE)) IN_SLOT;
}

static void await_state(struct __test_metadata *_metadata, struct run *run, int slot,
			const char *state)
{
	__u64 deadline = now_ns() + PATIENCE_S * 1000000000ULL;

	while (strcmp(state, event_fdinfo(run->fds[slot], "state"))) {
		ASSERT_LT(now_ns(), deadline) IN_SLOT;
		usleep(1000);
	}
}

/* A cgroup goes offline some time after rmdir(). */
static void await_removal(struct __test_metadata *_metadata, struct run *run, int slot)
{
	const struct event *e = &run->model.events[slot];

	if (e->removed && !e->detached)
		await_state(_metadata, run, slot, "exit");
}

/* Flexible events return to a PMU that is free when its multiplexing timer fires. */
static void await_rotation(struct __test_metadata *_metadata, struct run *run,
			   const struct op *op)
{
	const struct model *m = &run->model;
	const struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (!model_follows_task(e) && e->scheduled_on == op->pmu &&
		    model_counting(m, e, op->cpu))
			await_state(_metadata, run, e - m->events, "active");
	}
}

static void on_all_events(struct __test_metadata *_metadata, struct run *run,
			  void (*fn)(struct __test_metadata *, struct run *, int))
{
	int slot;

	for (slot = 0; slot < NR_SLOTS; slot++) {
		if (run->model.events[slot].open)
			fn(_metadata, run, slot);
	}
}

static void step(struct __test_metadata *_metadata, struct run *run, const struct op *op)
{
	unsigned int errors;
	int err;

	if (op->type == OP_READ)
		check_state(_metadata, run, op->slot);
	if (op->type == OP_READ || op->type == OP_CLOSE)
		check_count(_metadata, run, op->slot);

	errors = model_apply(&run->model, op);
	err = -perform(run, op);
	ASSERT_TRUE(errors ? errors & error_bit(err) : !err) {
		TH_LOG("the operation gave \"%s\", and should have %s", strerror(err),
		       errors ? "failed otherwise" : "succeeded");
	}

	if (op->type == OP_FREE_PMU)
		await_rotation(_metadata, run, op);
	if (op->type == OP_REMOVE_CGROUP)
		on_all_events(_metadata, run, await_removal);
	on_all_events(_metadata, run, check_notifications);
}

static void disable(struct __test_metadata *_metadata, struct run *run, int slot)
{
	step(_metadata, run, &(struct op){ .type = OP_DISABLE, .slot = slot });
}

static bool override(const char *name, __u64 *value)
{
	const char *text = getenv(name);
	char *end;

	if (!text)
		return true;
	errno = 0;
	*value = strtoull(text, &end, 0);
	return *text >= '0' && *text <= '9' && !*end && !errno;
}

FIXTURE_SETUP(model)
{
	struct run *run = &self->run;
	int cpu;

	run->model.uses = variant->uses;
	run->seed = variant->seed;
	run->steps = DEFAULT_STEPS;
	ASSERT_TRUE(override("MODEL_SEED", &run->seed) && override("MODEL_STEPS", &run->steps))
		TH_LOG("MODEL_SEED and MODEL_STEPS must be numbers");

	/* The model is of a kernel that has both bits, whichever of them a run uses. */
	SKIP_IF(return, allow_offline_missing() ?: notify_state_missing() ?: marks_missing());
	if ((variant->uses & USE_TEST_PMU) && !test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	if (variant->uses & USE_EXEC)
		SKIP_IF(return, other_ids_missing());
	if (variant->uses & USE_CGROUP)
		SKIP_IF(return, cgroup_missing());
	SKIP_IF(return, hotplug_missing(NR_TARGET_CPUS));

	for (cpu = 0; cpu < NR_TARGET_CPUS; cpu++) {
		run->cpus[cpu] = use_cpu(other_cpu(cpu));
		if (variant->uses & USE_TEST_PMU) {
			ASSERT_EQ(0, open_hog(run, cpu, PMU_HOTPLUG));
			ASSERT_EQ(0, open_hog(run, cpu, PMU_PLAIN));
		}
	}
	ASSERT_EQ(0, start_task(run));
}

/* The operations depend on nothing but the seed, so they can be made again. */
static void print_run(struct run *run)
{
	struct model model = { .uses = run->model.uses };
	__u64 i, seed = run->seed;

	ksft_print_msg("MODEL_SEED=%llu, with CPUs %d and %d for A and B:\n",
		       (unsigned long long)seed, run->cpus[0], run->cpus[1]);
	for (i = 1; i <= run->done; i++) {
		struct op op = random_op(&model, &seed);

		ksft_print_msg("%4llu %s ", (unsigned long long)i,
			       model_apply(&model, &op) ? "(refused)" : "         ");
		print_op(&op);
	}
	fflush(stdout);
}

FIXTURE_TEARDOWN(model)
{
	if (!__test_passed(_metadata))
		print_run(&self->run);
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(model, kernel_agrees, TIMEOUT_S)
{
	struct run *run = &self->run;
	__u64 seed = run->seed;

	while (run->done < run->steps || model_unreached(&run->model)) {
		struct op op = random_op(&run->model, &seed);

		ASSERT_GT(run->steps + MAX_EXTRA_STEPS, run->done)
			TH_LOG("never reached the outcome \"%s\"", model_unreached(&run->model));
		run->done++;
		step(_metadata, run, &op);
		if (!__test_passed(_metadata))
			return;
	}
	on_all_events(_metadata, run, check_count);

	on_all_events(_metadata, run, disable);
	ASSERT_EQ(0, flush_cpus());
	on_all_events(_metadata, run, check_notifications);
}

int main(int argc, char **argv)
{
	pin_to_cpu(home_cpu());
	return test_harness_run(argc, argv);
}
