// SPDX-License-Identifier: GPL-2.0-only
/* Closing a stopped leader starts its members, and disturbs no other event. */
#include <sys/resource.h>

#include "hotplug.h"
#include "test_pmu.h"

#define NR_GROUPS	50
#define NR_CROWD	2000
#define CROWD_GROUP	100
/* PREEMPT_RT waits for a grace period for each event that is closed. */
#define CROWD_SECONDS	300

/* The test stays on the CPU that the bystanders watch. */
FIXTURE(closing) {
	int cpu;
	int leaders[NR_GROUPS];
};

FIXTURE_VARIANT(closing) {
	bool on_task;
	bool member_disabled;
};

FIXTURE_VARIANT_ADD(closing, on_cpu) {};
FIXTURE_VARIANT_ADD(closing, on_task) { .on_task = true };
FIXTURE_VARIANT_ADD(closing, member_disabled) { .member_disabled = true };

FIXTURE_SETUP(closing)
{
	pid_t pid = variant->on_task ? 0 : -1;

	SKIP_IF(return, root_missing());
	self->cpu = home_cpu();
	for (int i = 0; i < NR_GROUPS; i++) {
		self->leaders[i] = event_open(&FAULTS_ATTR(.disabled = 1), pid, self->cpu, -1);
		ASSERT_LE(0, self->leaders[i]);
		ASSERT_LE(0, event_open(&FAULTS_ATTR(.disabled = variant->member_disabled),
					pid, self->cpu, self->leaders[i]));
	}
}

FIXTURE_TEARDOWN(closing)
{
}

TEST_F(closing, does_not_call_another_pmu)
{
	struct test_pmu_stats before, after;
	struct perf_event_attr attr;
	int stats;

	SKIP_IF(return, test_pmu_stats_missing());
	attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	ASSERT_LE(0, event_open(&attr, -1, self->cpu, -1));
	stats = test_pmu_open_stats(TEST_PMU_PLAIN);

	ASSERT_EQ(0, test_pmu_stats(stats, &before));
	for (int i = 0; i < NR_GROUPS; i++)
		ASSERT_EQ(0, close(self->leaders[i]));
	ASSERT_EQ(0, test_pmu_stats(stats, &after));
	EXPECT_EQ(before.disables, after.disables);
}

/* Cycles for each microsecond of time_running since @from, which it moves on. */
static long long rate_since(int fd, struct reading *from)
{
	struct reading old = *from;

	return event_read(fd, from) ?:
	       (from->count - old.count) * 1000 / (from->running - old.running);
}

/* The times do not show it if a counter is held while a crowd of events is rescheduled. */
TEST_F_TIMEOUT(closing, costs_a_cycles_event_nothing, CROWD_SECONDS)
{
	long long usual, rate;
	struct reading mark;
	int fd, crowd[NR_CROWD];

	SKIP_IF(return, hw_pmu_missing());
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * NR_CROWD, 2 * NR_CROWD }));
	for (int i = 0; i < NR_CROWD; i++) {
		int place = i % CROWD_GROUP;

		crowd[i] = event_open(&FAULTS_ATTR(.disabled = !place), -1, self->cpu,
				      place ? crowd[i - place] : -1);
		ASSERT_LE(0, crowd[i]);
	}
	for (int i = 0; i < NR_CROWD; i += CROWD_GROUP)
		ASSERT_EQ(0, event_ioctl(crowd[i], PERF_EVENT_IOC_ENABLE, 0));

	fd = event_open(&CYCLES_ATTR(.read_format = FORMAT_TIMES), -1, self->cpu, -1);
	ASSERT_EQ(0, event_read(fd, &mark));
	ASSERT_EQ(0, spin_on(self->cpu, 50));
	usual = rate_since(fd, &mark);
	ASSERT_LT(0, usual);

	for (int i = 0; i < NR_GROUPS; i++)
		ASSERT_EQ(0, close(self->leaders[i]));
	rate = rate_since(fd, &mark);
	EXPECT_LE(usual / 4 * 3, rate);
}

TEST_HARNESS_MAIN
