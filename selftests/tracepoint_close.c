// SPDX-License-Identifier: GPL-2.0-only
/* Closing the last event of a built-in tracepoint does not wait for a grace period. */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "hotplug.h"

#define ROUNDS	20

#define KEPT	"syscalls/sys_enter_getppid"
#define CLOSED	"syscalls/sys_enter_gettid"

static long sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

static int open_tracepoint(const char *name)
{
	return event_open(&EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id(name)), 0, -1, -1);
}

TEST(close_does_not_sleep_while_another_tracepoint_is_open)
{
	int slept = 0;

	SKIP_IF(return, root_missing() ?: tracepoint_missing(KEPT) ?: tracepoint_missing(CLOSED));
	ASSERT_LE(0, open_tracepoint(KEPT));

	for (int i = 0; i < ROUNDS; i++) {
		int fd = open_tracepoint(CLOSED);
		long before;

		syscall(__NR_gettid);
		ASSERT_EQ(1, event_count(fd));
		before = sleeps();
		ASSERT_EQ(0, close(fd));
		slept += sleeps() != before;
	}
	/* It can still meet a lock that is taken. */
	EXPECT_GT(ROUNDS / 2, slept);
}

TEST_HARNESS_MAIN
