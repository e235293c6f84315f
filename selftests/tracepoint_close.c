// SPDX-License-Identifier: GPL-2.0-only
/* Closing the last event of a built-in tracepoint does not wait for a grace period. */
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "hotplug.h"

#define ROUNDS	20

static long sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

FIXTURE(tracepoint) {
};

FIXTURE_VARIANT(tracepoint) {
	const char *name;
};

/* System calls share one probe, so they are closed in a way of their own. */
FIXTURE_VARIANT_ADD(tracepoint, system_call) { "syscalls/sys_enter_prctl" };
FIXTURE_VARIANT_ADD(tracepoint, ordinary) { "task/task_rename" };

FIXTURE_SETUP(tracepoint)
{
	SKIP_IF(return, root_missing() ?: tracepoint_missing(variant->name));
}

FIXTURE_TEARDOWN(tracepoint)
{
}

static int open_and_hit(const char *name)
{
	int fd = event_open(&EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id(name)), 0, -1, -1);

	prctl(PR_SET_NAME, "renamed");
	return fd;
}

TEST_F(tracepoint, close_does_not_sleep)
{
	struct utsname kernel;
	int slept = 0;

	ASSERT_EQ(0, uname(&kernel));
	if (strstr(kernel.version, "PREEMPT_RT"))
		SKIP(return, "PREEMPT_RT waits for a grace period in each close");

	for (int i = 0; i < ROUNDS; i++) {
		int fd = open_and_hit(variant->name);
		long before;

		ASSERT_EQ(1, event_count(fd));
		before = sleeps();
		ASSERT_EQ(0, close(fd));
		slept += sleeps() != before;
	}
	/* It can still meet a lock that is taken. */
	EXPECT_GT(ROUNDS / 2, slept);
}

/* The buffers that all tracepoints share go within a second of the last close, if none is open. */
TEST_F(tracepoint, counts_after_the_buffers_were_due_to_go)
{
	int fd;

	ASSERT_EQ(0, close(open_and_hit(variant->name)));
	fd = open_and_hit(variant->name);
	sleep(2);
	prctl(PR_SET_NAME, "renamed");
	EXPECT_EQ(2, event_count(fd));

	ASSERT_EQ(0, close(fd));
	sleep(2);
	EXPECT_EQ(1, event_count(open_and_hit(variant->name)));
}

TEST_HARNESS_MAIN
