// SPDX-License-Identifier: GPL-2.0-only
/*
 * A group with an event that cannot be dormant stays on its PMU through a
 * suspend, and may have lost counts.
 */
#include "hotplug.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"

FIXTURE(suspend) {
	pid_t pid;
	int cpu;
};

FIXTURE_VARIANT(suspend) {
	bool task;
};

FIXTURE_VARIANT_ADD(suspend, first_cpu) { .task = false };
FIXTURE_VARIANT_ADD(suspend, own_task) { .task = true };

FIXTURE_SETUP(suspend)
{
	SKIP_IF(return, suspend_missing() ?: hotplug_missing(0));
	if (suspends_to_idle())
		SKIP(return, "no PMU loses its state in suspend to idle");
	SKIP_IF(return, notify_state_missing());
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	self->pid = variant->task ? 0 : -1;
	self->cpu = variant->task ? -1 : home_cpu();
}

FIXTURE_TEARDOWN(suspend)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F_TIMEOUT(suspend, is_reported_with_notify_state, TIME_LIMIT)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int fd, twin = event_open(&attr, self->pid, self->cpu, -1);
	struct ring ring;

	ASSERT_EQ(0, ring_map(&ring, twin, 1));
	ASSERT_EQ(0, arm_signals(twin));
	attr.notify_state = 1;
	fd = event_open(&attr, self->pid, self->cpu, -1);
	ASSERT_EQ(0, arm_signals(fd));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 30));
	ASSERT_EQ(0, suspend_cycle());

	EXPECT_SIGNALS("E", fd);
	EXPECT_EQ(POLLERR, poll_now(fd));
	EXPECT_SIGNALS("", twin);
	EXPECT_EQ(0, poll_now(twin));
	EXPECT_STREQ("pmu", event_fdinfo(fd, "reason"));
	EXPECT_STREQ("pmu", event_fdinfo(twin, "reason"));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 200));
	EXPECT_EQ(230, event_count(fd));

	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_SIGNALS("", fd);
	EXPECT_EQ(0, poll_now(fd));
	EXPECT_STREQ("none", event_fdinfo(fd, "reason"));
}

TEST_F_TIMEOUT(suspend, software_member_stays_on_and_is_reported_too, TIME_LIMIT)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int member, alone, leader = event_open(&attr, self->pid, self->cpu, -1);

	ASSERT_LE(0, leader);
	attr = CLOCK_ATTR(.notify_state = 1, .read_format = FORMAT_TIMES);
	member = event_open(&attr, self->pid, self->cpu, leader);
	alone = event_open(&attr, self->pid, self->cpu, -1);
	ASSERT_EQ(0, suspend_cycle());

	EXPECT_EQ(POLLERR, poll_now(member));
	EXPECT_STREQ("pmu", event_fdinfo(member, "reason"));
	EXPECT_EQ(0, nr_stalled(home_cpu(), &member, 1));
	EXPECT_EQ(0, poll_now(alone));
	EXPECT_EQ(0, nr_stalled(home_cpu(), &alone, 1));
}

TEST_HARNESS_MAIN
