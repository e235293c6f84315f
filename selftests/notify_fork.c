// SPDX-License-Identifier: GPL-2.0-only
/* A fork() neither makes up an error that the event does not have, nor hides one. */
#include "hotplug.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"
#include "worker.h"

#define NR_MEMBERS	16

static int fork_for(int ms)
{
	__u64 end = now_ns() + ms * MSEC;

	while (now_ns() < end) {
		if (in_child(make_faults, 0) != -ECHILD)
			return -EAGAIN;
	}
	return 0;
}

/* A copy must have its AUX leader by the time that an ioctl can find it. */
TEST(enable_finds_no_aux_copy_half_made)
{
	int leader, fds[NR_MEMBERS], errors = 0;
	struct perf_event_attr attr;
	struct worker forker;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	SKIP_IF(return, notify_state_missing());
	ASSERT_LE(0, prevent_swaps());
	attr = test_pmu_attr(TEST_PMU_AUX, 0);
	attr.inherit = 1;
	leader = event_open(&attr, 0, -1, -1);
	ASSERT_LE(0, leader);
	attr = EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, .inherit = 1,
			  .notify_state = 1, .aux_sample_size = 64);
	for (int i = 0; i < NR_MEMBERS; i++) {
		fds[i] = event_open(&attr, 0, -1, leader);
		ASSERT_LE(0, fds[i]);
	}

	ASSERT_EQ(0, worker_start(&forker, NULL));
	ASSERT_EQ(0, worker_outrank(&forker));
	ASSERT_EQ(0, worker_begin(&forker, fork_for, 3000));
	while (!poll_now(forker.reply)) {
		usleep(500);
		ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
		for (int i = 0; i < NR_MEMBERS; i++)
			errors += poll_now(fds[i]) != 0;
	}
	ASSERT_EQ(0, worker_result(&forker));
	EXPECT_EQ(0, errors);
}

static int count_on_test_pmu(int n)
{
	return test_pmu_count(TEST_PMU_PLAIN, n);
}

/* With the first task gone, its state no longer tells whether the group was disabled. */
TEST(enable_revives_a_copy_that_was_forked_from_a_failed_one)
{
	struct worker first, failed, heir;
	struct perf_event_attr attr;
	int leader, member, hog;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	SKIP_IF(return, notify_state_missing());
	ASSERT_EQ(0, worker_start(&first, NULL));
	attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	attr.inherit = 1;
	attr.pinned = 1;
	leader = event_open(&attr, first.pid, -1, -1);
	attr.pinned = 0;
	attr.notify_state = 1;
	member = event_open(&attr, first.pid, -1, leader);
	ASSERT_EQ(0, worker_start(&failed, &first));
	ASSERT_EQ(0, worker_kill(&first));

	attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	attr.pinned = 1;
	attr.exclusive = 1;
	hog = event_open(&attr, -1, home_cpu(), -1);
	ASSERT_EQ(0, worker_start(&heir, &failed));
	ASSERT_EQ(POLLERR, poll_now(member));
	ASSERT_EQ(0, close(hog));

	ASSERT_EQ(0, event_ioctl(member, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, worker_call(&heir, count_on_test_pmu, 7));
	EXPECT_EQ(7, event_count(member));
	EXPECT_EQ(0, poll_now(member));
}

TEST_HARNESS_MAIN
