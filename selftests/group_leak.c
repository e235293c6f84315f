// SPDX-License-Identifier: GPL-2.0-only
/* A member that fails to open leaves no hold on its leader. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "perf_test.h"
#include "test_pmu.h"

#define FAILSLAB	"/sys/kernel/debug/failslab"
#define FAIL_NTH	"/proc/thread-self/fail-nth"

FIXTURE(aux_member) {
	int fail_nth;
};

FIXTURE_SETUP(aux_member)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	if (access(FAILSLAB, F_OK))
		SKIP(return, "needs CONFIG_FAILSLAB and CONFIG_FAULT_INJECTION_DEBUG_FS");
	ASSERT_EQ(0, guard_start());
	ASSERT_EQ(0, knob_write("N", FAILSLAB "/ignore-gfp-wait"));
	ASSERT_EQ(0, knob_write("N", FAILSLAB "/cache-filter"));
	ASSERT_EQ(0, guard_keep(FAILSLAB "/times"));
	ASSERT_EQ(0, knob_write("0", FAILSLAB "/verbose"));
	self->fail_nth = open(FAIL_NTH, O_WRONLY);
	ASSERT_LE(0, self->fail_nth);
}

FIXTURE_TEARDOWN(aux_member)
{
	EXPECT_EQ(0, guard_restore());
}

static int live_events(void)
{
	return knob_read_int(TEST_PMU_DEBUGFS "/" TEST_PMU_AUX "/events");
}

/* Each allocation of the open fails in turn. */
TEST_F(aux_member, failed_open_lets_go_of_the_leader)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_AUX, 0);
	int before = live_events(), failures = 0, member = -1;
	int leader = event_open(&attr, 0, -1, -1);

	ASSERT_LE(0, leader);
	ASSERT_EQ(before + 1, live_events());

	attr.aux_output = 1;
	for (int nth = 1; nth <= 32; nth++) {
		char text[8];
		int len = snprintf(text, sizeof(text), "%d", nth);

		ASSERT_EQ(len, write(self->fail_nth, text, len));
		member = event_open(&attr, 0, -1, leader);
		/* The fault can hit this write's own copy, which also disarms it. */
		ASSERT_TRUE(write(self->fail_nth, "0", 1) == 1 || errno == EFAULT);
		if (member >= 0)
			close(member);
		else
			failures++;
	}
	/* Some opens failed, and the last fault came after every allocation. */
	EXPECT_LT(0, failures);
	EXPECT_LE(0, member);

	close(leader);
	EXPECT_EQ(before, live_events());
}

TEST_HARNESS_MAIN
