// SPDX-License-Identifier: GPL-2.0-only
/* A change to a breakpoint that is refused leaves it on or off, as it was. */
#include "hotplug.h"

#define HITS	7

static void refuse_change(struct __test_metadata *_metadata, bool on)
{
	/* The state that it was opened in is the opposite one. */
	struct perf_event_attr attr = WATCHPOINT_ATTR(.disabled = on);
	int fd = event_open(&attr, 0, -1, -1);

	ASSERT_EQ(0, event_ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
	attr.bp_type = HW_BREAKPOINT_EMPTY;
	ASSERT_GT(0, event_ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (unsigned long)&attr));

	ASSERT_EQ(0, write_watchable(HITS));
	EXPECT_EQ(on ? HITS : 0, event_count(fd));
}

TEST(refused_change_leaves_it_on)
{
	SKIP_IF(return, attr_missing(&WATCHPOINT_ATTR()));
	refuse_change(_metadata, true);
}

TEST(refused_change_leaves_it_off)
{
	SKIP_IF(return, attr_missing(&WATCHPOINT_ATTR()));
	refuse_change(_metadata, false);
}

TEST_HARNESS_MAIN
