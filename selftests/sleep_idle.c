// SPDX-License-Identifier: GPL-2.0-only
/*
 * Suspend to idle takes no CPU offline and no event off its PMU. The times of an
 * event follow the scheduler's clock, whether or not that runs on, and
 * dormant_ns has none of the sleep that they have.
 */
#include "away.h"
#include "hotplug.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"

/* The clocks of two CPUs can differ by a tick or two. */
#define SKEW	(50 * MSEC)

struct clocks {
	long long sched;
	long long boot;
	/* The time asleep is between these. */
	long long least_asleep, most_asleep;
};

FIXTURE(idle) {
	struct ring ring;
};

FIXTURE_SETUP(idle)
{
	struct perf_event_attr attr = FAULTS_ATTR(.sample_period = 1,
						  .sample_type = PERF_SAMPLE_TIME);

	ASSERT_EQ(0, choose_suspend_to_idle());
	SKIP_IF(return, suspend_missing() ?: hotplug_missing(1));
	ASSERT_EQ(0, ring_map(&self->ring, event_open(&attr, 0, -1, -1), 4));
}

FIXTURE_TEARDOWN(idle)
{
	EXPECT_EQ(0, guard_restore());
}

/* The time of a sample is the way to read the scheduler's clock. */
static struct clocks read_clocks(struct __test_metadata *_metadata, struct ring *ring)
{
	struct perf_event_header *record;
	struct clocks now;
	long long awake;

	ring_count(ring, PERF_RECORD_SAMPLE);
	ASSERT_EQ(0, make_faults(1));
	do {
		record = ring_next(ring);
		ASSERT_NE(NULL, record);
	} while (record->type != PERF_RECORD_SAMPLE);
	memcpy(&now.sched, record + 1, sizeof(now.sched));

	awake = clock_ns(CLOCK_MONOTONIC);
	now.boot = clock_ns(CLOCK_BOOTTIME);
	now.most_asleep = now.boot - awake;
	now.least_asleep = now.boot - clock_ns(CLOCK_MONOTONIC);
	return now;
}

#define NOW()	read_clocks(_metadata, &self->ring)

TEST_F_TIMEOUT(idle, times_follow_the_scheduler_and_dormant_ns_has_the_rest, TIME_LIMIT)
{
	struct perf_event_attr attr = CLOCK_ATTR(.read_format = FORMAT_TIMES);
	struct clocks opening, opened, woken, end;
	struct reading reading[2];
	long long unseen;
	int fds[2];

	opening = NOW();
	fds[0] = event_open(&attr, -1, home_cpu(), -1);
	fds[1] = event_open(&attr, -1, other_cpu(0), -1);
	opened = NOW();
	ASSERT_EQ(0, suspend_cycle());
	woken = NOW();
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		ASSERT_EQ(0, event_read(fds[i], &reading[i]));
	end = NOW();

	/* Where the RTC measures the sleep, CLOCK_BOOTTIME can also fall behind. */
	unseen = (end.boot - opening.boot) - (woken.sched - opened.sched);
	if (unseen < 0)
		unseen = 0;

	TH_LOG("CLOCK_BOOTTIME saw %lld ms of sleep in %lld; the scheduler's clock ran for %lld",
	       (woken.most_asleep - opened.least_asleep) / 1000000,
	       (woken.boot - opened.boot) / 1000000, (woken.sched - opened.sched) / 1000000);
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_EQ(reading[i].enabled, reading[i].running);
		EXPECT_LE(woken.sched - opened.sched, reading[i].enabled + SKEW);
		EXPECT_GE(end.sched - opening.sched + SKEW, reading[i].enabled);
		EXPECT_LE(woken.sched - opened.sched, reading[i].count + SKEW);
		EXPECT_GE(end.sched - opening.sched + SKEW, reading[i].count);
		EXPECT_GE(unseen + SKEW, dormant_ns(fds[i]));
		EXPECT_GE(woken.most_asleep - opened.least_asleep, dormant_ns(fds[i]));
	}
	EXPECT_EQ(0, nr_stalled(home_cpu(), &fds[0], 1));
	EXPECT_EQ(0, nr_stalled(other_cpu(0), &fds[1], 1));
}

TEST_F_TIMEOUT(idle, offline_cpu_is_away_for_the_sleep_only_once, TIME_LIMIT)
{
	int cpu = other_cpu(0), fd;
	struct clocks start, before, after;
	struct reading was, is;
	long long away;

	fd = event_open(&CLOCK_ATTR(.allow_offline = 1, .read_format = FORMAT_TIMES), -1, cpu, -1);
	ASSERT_EQ(0, cpu_offline(cpu));
	ASSERT_EQ(0, event_read(fd, &was));
	start = NOW();
	away = dormant_ns(fd);
	before = NOW();
	ASSERT_EQ(0, suspend_cycle());
	after = NOW();
	away = dormant_ns(fd) - away;

	EXPECT_LE(after.boot - before.boot, away);
	EXPECT_GE(NOW().boot - start.boot, away);
	ASSERT_EQ(0, event_read(fd, &is));
	EXPECT_EQ(0, memcmp(&was, &is, sizeof(is)));
	ASSERT_EQ(0, cpu_online(cpu));
	EXPECT_EQ(0, nr_stalled(cpu, &fd, 1));
}

/* Suspend to RAM reports the first of these, and detaches the second. */
TEST_F_TIMEOUT(idle, event_that_cannot_be_dormant_goes_on_unreported, TIME_LIMIT)
{
	int cpus[] = { home_cpu(), use_cpu(other_cpu(0)) }, fds[2];
	struct perf_event_attr attr;

	SKIP_IF(return, notify_state_missing());
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	attr.notify_state = 1;
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = event_open(&attr, -1, cpus[i], -1);
		ASSERT_EQ(0, arm_signals(fds[i]));
	}
	ASSERT_EQ(0, suspend_cycle());

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_SIGNALS("", fds[i]);
		EXPECT_EQ(0, poll_now(fds[i]));
		EXPECT_STREQ("none", event_fdinfo(fds[i], "reason"));
		ASSERT_EQ(0, pin_to_cpu(cpus[i]));
		ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 200));
		EXPECT_EQ(200, event_count(fds[i]));
	}
}

TEST_HARNESS_MAIN
