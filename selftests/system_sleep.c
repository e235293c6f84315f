// SPDX-License-Identifier: GPL-2.0-only
/*
 * A suspend does not take the first CPU offline, and does not switch out the
 * task that asked for it, yet their counters lose power too. Their events go on
 * afterwards as if the machine had not slept.
 */
#include "away.h"
#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "meter.h"
#include "notify.h"
#include "observe.h"
#include "sampling.h"
#include "watchdog.h"

#define MAX_EVENTS	4

/* The test stays on the first CPU, so each of these sees its work. */
enum target { CPU, TASK, CGROUP };

struct events {
	enum target target;
	int cpu;
	int nr;
	struct meter meter[MAX_EVENTS];
};

static const char *events_missing(struct events *e, enum target target)
{
	e->target = target;
	e->cpu = home_cpu();
	return suspend_missing() ?: marks_missing() ?:
	       target == CGROUP ? cgroup_missing() : hotplug_missing(0);
}

/* For an event that is not metered. */
static int open_on(const struct events *e, const struct perf_event_attr *attr, int group_fd)
{
	if (e->target == CGROUP)
		return cgroup_event_open(attr, CGROUP_A, e->cpu);
	if (e->target == TASK)
		return event_open(attr, 0, -1, group_fd);
	return event_open(attr, -1, e->cpu, group_fd);
}

static int add(struct __test_metadata *_metadata, struct events *e,
	       struct perf_event_attr attr, double rate, int group_fd)
{
	struct meter *m = &e->meter[e->nr++];

	ASSERT_GE(MAX_EVENTS, e->nr);
	attr.read_format = FORMAT_TIMES;
	*m = (struct meter){
		.fd = open_on(e, &attr, group_fd),
		.rate = rate,
		.multiplexed = attr.exclusive,
	};
	ASSERT_LE(0, m->fd);
	return m->fd;
}

/* Suspends; no metered event may jump, take in the sleep, or fall behind. */
static void suspend_and_check(struct __test_metadata *_metadata, struct events *e)
{
	int i;

	for (i = 0; i < e->nr; i++)
		ASSERT_EQ(0, meter_mark(&e->meter[i]));
	ASSERT_EQ(0, suspend_cycle());
	for (i = 0; i < e->nr; i++)
		meter_check(_metadata, &e->meter[i]);
}

/* The kernel's own work has no steady rate of cycles, so it is left out. */
#define USER_CYCLES_ATTR(...)	CYCLES_ON_ATTR(home_cpu(), .exclude_kernel = 1, __VA_ARGS__)

enum source { CYCLES, PINNED_CYCLES, TSC, CPU_CLOCK, TASK_CLOCK };

static struct perf_event_attr source_attr(enum source source)
{
	switch (source) {
	case TSC:
		return TSC_ATTR();
	case CPU_CLOCK:
		return CLOCK_ATTR();
	case TASK_CLOCK:
		return EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	default:
		return USER_CYCLES_ATTR(.pinned = source == PINNED_CYCLES);
	}
}

FIXTURE(counter) {
	struct events e;
};

FIXTURE_VARIANT(counter) {
	enum source source;
	enum target target;
};

FIXTURE_VARIANT_ADD(counter, cycles_on_cpu) { CYCLES, CPU };
FIXTURE_VARIANT_ADD(counter, cycles_on_task) { CYCLES, TASK };
FIXTURE_VARIANT_ADD(counter, cycles_on_cgroup) { CYCLES, CGROUP };
FIXTURE_VARIANT_ADD(counter, pinned_cycles_on_cpu) { PINNED_CYCLES, CPU };
FIXTURE_VARIANT_ADD(counter, pinned_cycles_on_task) { PINNED_CYCLES, TASK };
FIXTURE_VARIANT_ADD(counter, tsc_on_cpu) { TSC, CPU };
FIXTURE_VARIANT_ADD(counter, tsc_on_task) { TSC, TASK };
FIXTURE_VARIANT_ADD(counter, cpu_clock_on_cpu) { CPU_CLOCK, CPU };
FIXTURE_VARIANT_ADD(counter, task_clock_on_task) { TASK_CLOCK, TASK };

FIXTURE_SETUP(counter)
{
	SKIP_IF(return, events_missing(&self->e, variant->target));
	if (variant->source == TSC && pmu_type("msr") < 0)
		SKIP(return, NO_TSC);
	if (variant->source == CYCLES || variant->source == PINNED_CYCLES)
		SKIP_IF(return, hw_pmu_missing());
	if (variant->target == CGROUP)
		ASSERT_EQ(0, cgroup_enter(CGROUP_A));
}

FIXTURE_TEARDOWN(counter)
{
	if (variant->target == CGROUP)
		EXPECT_EQ(0, cgroup_enter(CGROUP_ROOT));
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(counter, goes_on_and_leaves_out_the_sleep, TIME_LIMIT)
{
	struct perf_event_attr attr = source_attr(variant->source);
	struct events *e = &self->e;
	double rate = top_rate(attr, e->cpu);
	int fd = add(_metadata, e, attr, rate, -1);

	ASSERT_TRUE(rate > 0);
	ASSERT_EQ(0, nr_stalled(e->cpu, &fd, 1));
	suspend_and_check(_metadata, e);
	EXPECT_EQ(0, nr_stalled(e->cpu, &fd, 1));
	meter_check(_metadata, &e->meter[0]);
}

FIXTURE(hardware) {
	struct events e;
	struct ring ring;
	double rate;
};

FIXTURE_VARIANT(hardware) {
	enum target target;
};

FIXTURE_VARIANT_ADD(hardware, cpu) { CPU };
FIXTURE_VARIANT_ADD(hardware, task) { TASK };

FIXTURE_SETUP(hardware)
{
	SKIP_IF(return, events_missing(&self->e, variant->target));
	SKIP_IF(return, hw_pair_missing());
	self->rate = top_rate(USER_CYCLES_ATTR(), self->e.cpu);
	ASSERT_TRUE(self->rate > 0);
}

FIXTURE_TEARDOWN(hardware)
{
	EXPECT_EQ(0, guard_restore());
}

#define ADD_CYCLES(group_fd, ...) \
	add(_metadata, &self->e, USER_CYCLES_ATTR(__VA_ARGS__), self->rate, group_fd)

TEST_F_TIMEOUT(hardware, sampling_keeps_its_rate, TIME_LIMIT)
{
	ASSERT_EQ(0, ring_map(&self->ring, ADD_CYCLES(-1, SAMPLING), 16));
	if (!samples_at_rate(&self->ring, self->e.cpu))
		SKIP(return, "the PMU does not keep to its period even before a suspend");
	suspend_and_check(_metadata, &self->e);
	EXPECT_TRUE(samples_at_rate(&self->ring, self->e.cpu));
}

/* Exclusive events have to take turns, however many counters there are. */
TEST_F_TIMEOUT(hardware, multiplexing_goes_on, TIME_LIMIT)
{
	struct events *e = &self->e;
	int i, fds[3];

	for (i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = ADD_CYCLES(-1, .exclusive = 1);
	suspend_and_check(_metadata, e);

	EXPECT_EQ(0, nr_stalled(e->cpu, fds, ARRAY_SIZE(fds)));
	for (i = 0; i < ARRAY_SIZE(fds); i++) {
		meter_check(_metadata, &e->meter[i]);
		EXPECT_LT(e->meter[i].mark.running, e->meter[i].mark.enabled);
	}
}

TEST_F_TIMEOUT(hardware, group_stays_whole, TIME_LIMIT)
{
	struct group_reading before, after;
	struct events *e = &self->e;
	int fds[2], marks;

	fds[0] = ADD_CYCLES(-1);
	fds[1] = ADD_CYCLES(fds[0]);
	marks = open_on(e, &MARKS_ATTR(.read_format = PERF_FORMAT_GROUP), fds[0]);
	ASSERT_LE(0, marks);
	suspend_and_check(_metadata, e);

	EXPECT_EQ(0, nr_stalled(e->cpu, fds, ARRAY_SIZE(fds)));
	ASSERT_EQ(3, group_read(marks, &before));
	ASSERT_EQ(0, make_marks(200));
	ASSERT_EQ(3, group_read(marks, &after));
	EXPECT_EQ(200, after.count[2] - before.count[2]);
}

TEST_F_TIMEOUT(hardware, disabled_event_stays_so_and_can_be_enabled, TIME_LIMIT)
{
	int off = ADD_CYCLES(-1), on = ADD_CYCLES(-1);
	long long count;

	ASSERT_EQ(0, nr_stalled(self->e.cpu, &off, 1));
	ASSERT_EQ(0, event_ioctl(off, PERF_EVENT_IOC_DISABLE, 0));
	count = event_count(off);
	suspend_and_check(_metadata, &self->e);

	EXPECT_EQ(0, nr_stalled(self->e.cpu, &on, 1));
	EXPECT_EQ(count, event_count(off));
	ASSERT_EQ(0, event_ioctl(off, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(0, nr_stalled(self->e.cpu, &off, 1));
}

TEST_F_TIMEOUT(hardware, nothing_polls_or_signals, TIME_LIMIT)
{
	__u64 period = PERIOD;
	int i, fds[2], edge[2];

	SKIP_IF(return, notify_state_missing());
	for (i = 0; i < 2; i++) {
		fds[i] = ADD_CYCLES(-1, .pinned = 1, .sample_period = 1ULL << 40,
				    .notify_state = i);
		/* Without the bit, it takes a ring buffer to poll as healthy. */
		if (!i)
			ASSERT_EQ(0, ring_map(&self->ring, fds[i], 1));
		ASSERT_EQ(0, arm_signals(fds[i]));
		edge[i] = epoll_watch(fds[i], EPOLLET);
		ASSERT_LE(0, edge[i]);
	}
	suspend_and_check(_metadata, &self->e);

	for (i = 0; i < 2; i++) {
		EXPECT_SIGNALS("", fds[i]);
		EXPECT_EQ(0, poll_now(fds[i]));
		EXPECT_EQ(0, epoll_events(edge[i], 0));
	}

	/* An overflow still does. */
	for (i = 0; i < 2; i++) {
		ASSERT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0));
		ASSERT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_PERIOD, (uintptr_t)&period));
		ASSERT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_REFRESH, 1));
		ASSERT_EQ(0, spin_on(self->e.cpu, 200));
		EXPECT_EQ(0, await_signals(fds[i], 1));
	}
}

#ifdef __x86_64__
/* Reads the event without a system call. The times are those of the last update, or now. */
static struct reading read_user_page(struct perf_event_mmap_page *page)
{
	struct reading r;
	__u64 tsc, delta;
	__u32 seq, index;
	int shift;

	do {
		seq = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		r = (struct reading){ page->offset, page->time_enabled, page->time_running };
		index = page->index;
		shift = 64 - page->pmc_width;
		if (index)
			r.count += (__s64)(__builtin_ia32_rdpmc(index - 1) << shift) >> shift;
		if (page->cap_user_time) {
			tsc = __builtin_ia32_rdtsc();
			shift = page->time_shift;
			delta = page->time_offset + (tsc >> shift) * page->time_mult +
				((tsc & ((1ULL << shift) - 1)) * page->time_mult >> shift);
			r.enabled += delta;
			r.running += delta;
		}
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	} while (seq != __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE));
	return r;
}

TEST_F_TIMEOUT(hardware, user_page_agrees_with_read, TIME_LIMIT)
{
	struct reading before, user, after;
	struct perf_event_mmap_page *page;
	int fd = ADD_CYCLES(-1);
	bool had_time;

	ASSERT_EQ(0, ring_map(&self->ring, fd, 0));
	page = self->ring.page;
	if (!page->cap_user_rdpmc)
		SKIP(return, "rdpmc is not allowed");
	had_time = page->cap_user_time;
	suspend_and_check(_metadata, &self->e);

	ASSERT_EQ(0, event_read(fd, &before));
	ASSERT_EQ(0, spin_on(self->e.cpu, 10));
	user = read_user_page(page);
	ASSERT_EQ(0, spin_on(self->e.cpu, 10));
	ASSERT_EQ(0, event_read(fd, &after));

	EXPECT_NE(0, page->index);
	EXPECT_LT(before.count, user.count);
	EXPECT_GT(after.count, user.count);
	EXPECT_EQ(user.enabled, user.running);
	EXPECT_GT(after.enabled, user.enabled);
	EXPECT_EQ(had_time, !!page->cap_user_time);
	if (had_time)
		EXPECT_LT(before.enabled, user.enabled);
}
#endif

/* These need no core PMU. */
FIXTURE(exact) {
	struct events e;
	struct ring ring;
};

FIXTURE_VARIANT(exact) {
	enum target target;
};

FIXTURE_VARIANT_ADD(exact, cpu) { CPU };
FIXTURE_VARIANT_ADD(exact, task) { TASK };
FIXTURE_VARIANT_ADD(exact, cgroup) { CGROUP };

FIXTURE_SETUP(exact)
{
	SKIP_IF(return, events_missing(&self->e, variant->target));
	if (variant->target == CGROUP)
		ASSERT_EQ(0, cgroup_enter(CGROUP_A));
}

FIXTURE_TEARDOWN(exact)
{
	if (variant->target == CGROUP)
		EXPECT_EQ(0, cgroup_enter(CGROUP_ROOT));
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(exact, watchpoint_and_software_events_go_on, TIME_LIMIT)
{
	struct perf_event_attr attr = WATCHPOINT_ATTR();
	struct events *e = &self->e;
	int watchpoint, units;
	long long count;

	SKIP_IF(return, attr_missing(&attr));
	watchpoint = add(_metadata, e, attr, 0, -1);
	units = add(_metadata, e, UNITS_ATTR(e->target == CPU), 0, -1);
	ASSERT_EQ(0, ring_map(&self->ring, add(_metadata, e, CLOCK_ATTR(SAMPLING), 1, -1), 16));
	write_watchable(3);
	suspend_and_check(_metadata, e);

	write_watchable(7);
	EXPECT_EQ(3 + 7, event_count(watchpoint));

	EXPECT_TRUE(samples_at_rate(&self->ring, e->cpu));
	count = event_count(units);
	ASSERT_EQ(0, make_units(e->target == CPU, 200));
	EXPECT_EQ(count + 200, event_count(units));

	if (variant->target == CGROUP) {
		ASSERT_EQ(0, cgroup_enter(CGROUP_B));
		write_watchable(5);
		EXPECT_EQ(3 + 7, event_count(watchpoint));
	}
}

FIXTURE(machine) {
};

FIXTURE_SETUP(machine)
{
	SKIP_IF(return, suspend_missing() ?: hotplug_missing(1));
}

FIXTURE_TEARDOWN(machine)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(machine, every_cpu_is_away_for_the_sleep, TIME_LIMIT)
{
	int fds[] = {
		event_open(&FAULTS_ATTR(), -1, home_cpu(), -1),
		event_open(&FAULTS_ATTR(), -1, other_cpu(0), -1),
	};
	bool measured = false, covered = false;

	if (suspends_to_idle())
		SKIP(return, "suspend to idle takes no CPU offline");

	/*
	 * A clock that has only whole seconds can miss a short sleep. The RTC's
	 * driver may then step CLOCK_BOOTTIME, once the CPUs are back.
	 */
	for (int tries = 0; tries < 20 && !covered; tries++) {
		/* This order makes the sleep come out too short, if anything. */
		long long awake = clock_ns(CLOCK_MONOTONIC), start = clock_ns(CLOCK_BOOTTIME);
		long long before[] = { dormant_ns(fds[0]), dormant_ns(fds[1]) };
		long long all, asleep;

		ASSERT_EQ(0, suspend_cycle());
		all = clock_ns(CLOCK_BOOTTIME) - start;
		asleep = all - (clock_ns(CLOCK_MONOTONIC) - awake);
		measured |= asleep > 0;
		covered = asleep > 0;
		for (int i = 0; i < ARRAY_SIZE(fds); i++) {
			long long away = dormant_ns(fds[i]) - before[i];

			ASSERT_GE(all, away);
			covered &= asleep <= away;
		}
	}
	if (!measured)
		SKIP(return, "no clock measures the sleep");
	EXPECT_TRUE(covered);
}

/* This tracepoint is hit with interrupts off, so its wakeup is pending in the sleep. */
TEST_F_TIMEOUT(machine, wakeups_go_on_after_one_that_the_sleep_delayed, TIME_LIMIT)
{
	static const char name[] = "power/suspend_resume";
	struct ring ring;
	int fd;

	SKIP_IF(return, tracepoint_missing(name));
	fd = event_open(&EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id(name), .sample_period = 1,
				    .wakeup_events = 1), -1, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&ring, fd, 4));
	ASSERT_EQ(0, suspend_cycle());

	EXPECT_LT(0, ring_count(&ring, PERF_RECORD_SAMPLE));
	EXPECT_EQ(0, flush_this_cpu());
}

/* The bit is in IA32_DEBUGCTL, which no event writes. */
static int freezes_on_smi(int cpu)
{
	char path[32];
	__u64 debugctl;
	int fd, ret;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDONLY);
	ret = pread(fd, &debugctl, sizeof(debugctl), 0x1d9) < 0 ? -errno : debugctl >> 14 & 1;
	close(fd);
	return ret;
}

TEST_F_TIMEOUT(machine, intel_pmu_is_set_up_again, TIME_LIMIT)
{
	if (knob_read_int(PMU_DIR "/%s/freeze_on_smi", core_pmu(home_cpu())) != 1 ||
	    freezes_on_smi(home_cpu()) != 1)
		SKIP(return, "needs Intel's freeze_on_smi, and /dev/cpu/*/msr");
	ASSERT_EQ(0, suspend_cycle());
	EXPECT_EQ(1, freezes_on_smi(home_cpu()));
}

FIXTURE(watchdog) {
};

FIXTURE_SETUP(watchdog)
{
	SKIP_IF(return, suspend_missing() ?: hotplug_missing(0));
	if (knob_read_int(NMI_WATCHDOG) != 1)
		SKIP(return, "the NMI watchdog is off");
}

FIXTURE_TEARDOWN(watchdog)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(watchdog, still_fires_on_every_cpu, TIME_LIMIT)
{
	int cpu, status, silent = 0;
	cpu_set_t cpus, online;
	pid_t pid;

	ASSERT_EQ(0, knob_write("1", "/proc/sys/kernel/watchdog_thresh"));
	if (!takes_nmis(home_cpu(), 1))
		SKIP(return, "the watchdog takes no NMI even before a suspend");
	ASSERT_EQ(0, knob_read_cpus(&cpus, "/proc/sys/kernel/watchdog_cpumask"));
	ASSERT_EQ(0, knob_read_cpus(&online, CPU_DIR "/online"));
	CPU_AND(&cpus, &cpus, &online);
	ASSERT_EQ(0, suspend_cycle());

	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &cpus))
			continue;
		pid = fork();
		ASSERT_LE(0, pid);
		if (pid)
			continue;
		/* The second shows that the first has set the counter again. */
		if (takes_nmis(cpu, 2))
			_exit(0);
		TH_LOG("the watchdog of CPU %d is silent", cpu);
		_exit(1);
	}
	while (wait(&status) > 0)
		silent += !!status;
	EXPECT_EQ(0, silent);
}

/* The kernel goes down to this rate by itself, if NMIs are slow enough. */
TEST_F_TIMEOUT(watchdog, still_fires_at_one_sample_a_tick, TIME_LIMIT)
{
	ASSERT_EQ(0, knob_write("1", "/proc/sys/kernel/watchdog_thresh"));
	if (!takes_nmis(home_cpu(), 1))
		SKIP(return, "the watchdog takes no NMI even at the usual rate");
	if (knob_write("1", MAX_SAMPLE_RATE))
		SKIP(return, "perf_cpu_time_max_percent has fixed the sample rate");
	EXPECT_TRUE(takes_nmis(home_cpu(), 3));
}

TEST_HARNESS_MAIN
