// SPDX-License-Identifier: GPL-2.0-only
/* A child that gets no copy of an event is not counted, and one that gets a copy is. */
#include <pthread.h>

#include <sys/syscall.h>
#include <linux/sched.h>

#include "hotplug.h"

/* Far more than the parent takes to start a child. */
#define FAULTS	1000

static int fault_in_clone(__u64 flags)
{
	struct clone_args args = { .flags = flags, .exit_signal = SIGCHLD };
	pid_t pid = syscall(__NR_clone3, &args, sizeof(args));
	int status;

	if (!pid)
		_exit(!!make_faults(FAULTS));
	return pid < 0 || waitpid(pid, &status, 0) < 0 ? -errno : status;
}

static void *fault_in_thread(void *unused)
{
	make_faults(FAULTS);
	return NULL;
}

TEST(child_is_not_counted_without_inherit)
{
	int inherited, fd;

	SKIP_IF(return, attr_missing(&FAULTS_ATTR()));
	inherited = event_open(&FAULTS_ATTR(.inherit = 1), 0, -1, -1);
	fd = event_open(&FAULTS_ATTR(), 0, -1, -1);
	ASSERT_EQ(0, in_child(make_faults, FAULTS));
	EXPECT_EQ(1, event_count(inherited) / FAULTS);
	EXPECT_GT(FAULTS, event_count(fd));

	ASSERT_EQ(0, make_faults(FAULTS));
	EXPECT_EQ(1, event_count(fd) / FAULTS);
}

TEST(inherit_thread_leaves_out_a_process)
{
	struct perf_event_attr attr = FAULTS_ATTR(.inherit = 1, .inherit_thread = 1);
	pthread_t thread;
	int fd;

	SKIP_IF(return, attr_missing(&attr));
	fd = event_open(&attr, 0, -1, -1);
	ASSERT_EQ(0, in_child(make_faults, FAULTS));
	EXPECT_GT(FAULTS, event_count(fd));

	ASSERT_EQ(0, pthread_create(&thread, NULL, fault_in_thread, NULL));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	EXPECT_EQ(1, event_count(fd) / FAULTS);
}

TEST(sigtrap_leaves_out_a_child_without_handlers)
{
	/* The period never ends, so no handler is needed. */
	struct perf_event_attr attr = FAULTS_ATTR(.inherit = 1, .sigtrap = 1, .remove_on_exec = 1,
						  .sample_period = 100 * FAULTS);
	int fd, plain;

	SKIP_IF(return, attr_missing(&attr));
	/* Some containers filter it out. */
	if (syscall(__NR_clone3, NULL, 0) < 0 && errno != EINVAL)
		SKIP(return, "needs clone3()");
	fd = event_open(&attr, 0, -1, -1);
	plain = event_open(&FAULTS_ATTR(.inherit = 1), 0, -1, -1);
	ASSERT_EQ(0, fault_in_clone(CLONE_CLEAR_SIGHAND));
	EXPECT_EQ(1, event_count(plain) / FAULTS);
	EXPECT_GT(FAULTS, event_count(fd));

	ASSERT_EQ(0, fault_in_clone(0));
	EXPECT_EQ(1, event_count(fd) / FAULTS);
}

TEST_HARNESS_MAIN
