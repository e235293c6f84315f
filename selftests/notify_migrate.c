// SPDX-License-Identifier: GPL-2.0-only
/* A group that cannot follow its PMU to another CPU is reported. One that can is not. */
#include "hotplug.h"
#include "marks.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"

#define HITS	7

/* A group of an event on a PMU that moves, and of a guest from another PMU. */
FIXTURE(moved) {
	int cpu;
	int fds[2];
	struct ring rings[2];
};

FIXTURE_VARIANT(moved) {
	const char *pmu;
	bool guest_leads;
};

FIXTURE_VARIANT_ADD(moved, uncore) { TEST_PMU_UNCORE };
FIXTURE_VARIANT_ADD(moved, uncore_member) { TEST_PMU_UNCORE, .guest_leads = true };
FIXTURE_VARIANT_ADD(moved, uncore_sw) { TEST_PMU_UNCORE_SW };

FIXTURE_SETUP(moved)
{
	SKIP_IF(return, notify_state_missing() ?: marks_missing() ?: hotplug_missing(1));
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	self->cpu = use_cpu(other_cpu(0));
}

FIXTURE_TEARDOWN(moved)
{
	EXPECT_EQ(0, guard_restore());
}

static void open_group(struct __test_metadata *_metadata, FIXTURE_DATA(moved) * self,
		       const FIXTURE_VARIANT(moved) * variant, struct perf_event_attr guest)
{
	for (int i = 0; i < 2; i++) {
		bool is_guest = variant->guest_leads ? i == 0 : i == 1;
		struct perf_event_attr attr = is_guest ? guest : test_pmu_attr(variant->pmu, 0);

		attr.notify_state = 1;
		attr.read_format = FORMAT_TIMES;
		self->fds[i] = event_open(&attr, -1, self->cpu, i ? self->fds[0] : -1);
		ASSERT_LE(0, self->fds[i]);
		ASSERT_EQ(0, ring_map(&self->rings[i], self->fds[i], 0));
		ASSERT_EQ(0, arm_signals(self->fds[i]));
	}
}

TEST_F(moved, group_that_is_detached_is_reported)
{
	struct sleeper sleepers[2];

	open_group(_metadata, self, variant, MARKS_ATTR());
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, sleeper_start(&sleepers[i], self->fds[i]));
	ASSERT_EQ(0, cpu_offline(self->cpu));

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(POLLERR | POLLHUP, sleeper_result(&sleepers[i]));
		EXPECT_SIGNALS("E", self->fds[i]);
		EXPECT_STREQ("unplug", event_fdinfo(self->fds[i], "reason"));
		EXPECT_EQ(-ENODEV, event_ioctl(self->fds[i], PERF_EVENT_IOC_ENABLE, 0));
	}
}

/* Nothing in a tracepoint's own PMU writes to the page as the event stops. */
TEST_F(moved, group_that_is_detached_has_final_user_pages)
{
	struct reading reading;

	open_group(_metadata, self, variant, MARKS_ATTR());
	ASSERT_EQ(0, make_marks_on(self->cpu, HITS));
	ASSERT_EQ(0, test_pmu_count(variant->pmu, HITS));
	ASSERT_EQ(0, cpu_offline(self->cpu));

	for (int i = 0; i < 2; i++) {
		struct perf_event_mmap_page page = *self->rings[i].page;

		ASSERT_EQ(0, event_read(self->fds[i], &reading));
		EXPECT_EQ(HITS, reading.count);
		EXPECT_EQ(0, page.index);
		EXPECT_EQ(HITS, page.offset);
		EXPECT_EQ(reading.enabled, page.time_enabled);
		EXPECT_EQ(reading.running, page.time_running);
	}
}

TEST_F(moved, group_that_follows_is_not_reported)
{
	open_group(_metadata, self, variant, CLOCK_ATTR());
	ASSERT_EQ(0, cpu_offline(self->cpu));

	for (int i = 0; i < 2; i++) {
		EXPECT_SIGNALS("", self->fds[i]);
		EXPECT_EQ(0, poll_now(self->fds[i]));
		EXPECT_STREQ("none", event_fdinfo(self->fds[i], "reason"));
		EXPECT_FALSE(stands_still(self->fds[i]));
	}
}

TEST_HARNESS_MAIN
