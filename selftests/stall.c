// SPDX-License-Identifier: GPL-2.0-only
/* An event that is throttled, or waits for a counter, gets its turn again. */
#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "test_pmu.h"

#define RATE_IS_FIXED	"perf_cpu_time_max_percent has fixed the sample rate"

FIXTURE(throttled) {
};

/* The PMU of a counter that is read with each sample of a clock. */
FIXTURE_VARIANT(throttled) {
	const char *pmu;
};

FIXTURE_VARIANT_ADD(throttled, core_pmu) { TEST_PMU_PLAIN };
FIXTURE_VARIANT_ADD(throttled, pmu_without_interrupt) { TEST_PMU_SCOPED };

FIXTURE_SETUP(throttled)
{
	int err;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	err = knob_write("100", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	ASSERT_EQ(0, err);
}

FIXTURE_TEARDOWN(throttled)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(throttled, group_starts_again)
{
	struct perf_event_attr counter = test_pmu_attr(variant->pmu, 0);
	int clock, throttles = 0, cpu = test_pmu_scope_cpu();
	__u64 deadline = now_ns() + PATIENCE;
	struct ring ring;

	clock = event_open(&CLOCK_ATTR(.sample_period = MSEC, .disabled = 1), -1, cpu, -1);
	ASSERT_LE(0, clock);
	ASSERT_LE(0, event_open(&counter, -1, cpu, clock));
	ASSERT_EQ(0, ring_map(&ring, clock, 4));
	ASSERT_EQ(0, event_ioctl(clock, PERF_EVENT_IOC_ENABLE, 0));

	/* To be throttled again, it must have been restarted. */
	while (throttles < 5 && now_ns() < deadline) {
		ASSERT_EQ(0, spin_on(cpu, 5));
		throttles += ring_count(&ring, PERF_RECORD_THROTTLE);
	}
	EXPECT_LE(5, throttles);
}

FIXTURE(clock) {
};

FIXTURE_VARIANT(clock) {
	__u64 config;
};

FIXTURE_VARIANT_ADD(clock, cpu_clock) { PERF_COUNT_SW_CPU_CLOCK };
FIXTURE_VARIANT_ADD(clock, task_clock) { PERF_COUNT_SW_TASK_CLOCK };

FIXTURE_SETUP(clock)
{
	int err;

	SKIP_IF(return, root_missing());
	err = knob_write("100", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	ASSERT_EQ(0, err);
}

FIXTURE_TEARDOWN(clock)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(clock, keeps_time_while_throttled)
{
	struct perf_event_attr attr = EVENT_ATTR(PERF_TYPE_SOFTWARE, variant->config,
						 .sample_period = MSEC / 5,
						 .read_format = FORMAT_TIMES);
	__u64 deadline = now_ns() + PATIENCE;
	struct reading reading;
	int fds[2], throttles = 0;
	struct ring ring;

	fds[0] = event_open(&attr, 0, -1, -1);
	ASSERT_LE(0, fds[0]);
	fds[1] = event_open(&attr, 0, -1, fds[0]);
	ASSERT_LE(0, fds[1]);
	ASSERT_EQ(0, ring_map(&ring, fds[0], 4));

	while (throttles < 30 && now_ns() < deadline) {
		ASSERT_EQ(0, spin_on(home_cpu(), 50));
		throttles += ring_count(&ring, PERF_RECORD_THROTTLE);
	}
	ASSERT_LE(30, throttles);

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, event_read(fds[i], &reading));
		EXPECT_LT(reading.running / 10 * 9, reading.count);
		EXPECT_GT(reading.running / 10 * 11, reading.count);
	}
}

/*
 * A group that needs every counter never fits beside a pinned event, and no
 * hardware event behind it in the queue is tried. So it has to be rotated.
 */
FIXTURE(blocked) {
	struct perf_event_attr attr;
	int cpu;
};

FIXTURE_VARIANT(blocked) {
	bool cgroup;
};

FIXTURE_VARIANT_ADD(blocked, by_a_cgroup_group) { .cgroup = true };
FIXTURE_VARIANT_ADD(blocked, by_a_group_for_one_cpu) { .cgroup = false };

FIXTURE_SETUP(blocked)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	SKIP_IF(return, variant->cgroup ? cgroup_missing() : NULL);
	self->cpu = home_cpu();
	self->attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	self->attr.read_format = FORMAT_TIMES;

	self->attr.pinned = 1;
	ASSERT_LE(0, event_open(&self->attr, -1, self->cpu, -1));
	self->attr.pinned = 0;
}

FIXTURE_TEARDOWN(blocked)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(blocked, event_gets_a_counter)
{
	__u64 deadline = now_ns() + PATIENCE;
	struct reading reading;
	int fd, leader = -1;

	for (int i = 0; i < TEST_PMU_COUNTERS; i++) {
		fd = variant->cgroup ?
		     cgroup_member_open(&self->attr, CGROUP_ROOT, self->cpu, leader) :
		     event_open(&self->attr, 0, self->cpu, leader);
		ASSERT_LE(0, fd);
		if (!i)
			leader = fd;
	}
	fd = variant->cgroup ? event_open(&self->attr, -1, self->cpu, -1) :
			       event_open(&self->attr, 0, -1, -1);
	ASSERT_LE(0, fd);

	do {
		ASSERT_EQ(0, spin_on(self->cpu, 5));
		ASSERT_EQ(0, event_read(fd, &reading));
	} while (!reading.running && now_ns() < deadline);
	EXPECT_LT(0, reading.running);
}

TEST_HARNESS_MAIN
