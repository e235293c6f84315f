// SPDX-License-Identifier: GPL-2.0-only
/*
 * exec() ends events, and resets the handler that would take their signal. So
 * notify_state sends none to the process that execs. Everyone else is told.
 */
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"
#include "worker.h"

/* These run in the worker. Those that open an event return it. */

static void on_sigio(int signo)
{
}

static int handle_sigio(int unused)
{
	return signal(SIGIO, on_sigio) == SIG_ERR || setpgid(0, 0) ? -errno : 0;
}

static int open_removed(int inherit)
{
	return event_open(&FAULTS_ATTR(.notify_state = 1, .remove_on_exec = 1,
				       .inherit = inherit), 0, -1, -1);
}

static int open_own(int unused)
{
	return event_open(&FAULTS_ATTR(.notify_state = 1), 0, -1, -1);
}

static void *bystander(void *fd)
{
	__atomic_store_n((int *)fd, open_own(0), __ATOMIC_RELEASE);
	for (;;)
		pause();
	return NULL;
}

static int open_in_thread(int unused)
{
	pthread_t thread;
	int fd = 0, err = pthread_create(&thread, NULL, bystander, &fd);

	while (!err && !__atomic_load_n(&fd, __ATOMIC_ACQUIRE))
		usleep(1000);
	return -err ?: fd;
}

static int open_dependent(int unused)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int leader;

	attr.remove_on_exec = 1;
	leader = event_open(&attr, 0, -1, -1);
	attr = test_pmu_attr(TEST_PMU_PLAIN, TEST_PMU_SIBLING);
	attr.notify_state = 1;
	return leader < 0 ? leader : event_open(&attr, 0, -1, leader);
}

static int open_loser(int unused)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int winner;

	attr.pinned = 1;
	attr.exclusive = 1;
	winner = event_open(&attr, 0, -1, -1);
	attr.disabled = 1;
	attr.enable_on_exec = 1;
	attr.notify_state = 1;
	return winner < 0 ? winner : event_open(&attr, 0, -1, -1);
}

static void *exec_main(void *unused)
{
	worker_answer(do_exec(0));
	return NULL;
}

static int exec_in_thread(int unused)
{
	pthread_t thread;

	return -pthread_create(&thread, NULL, exec_main, NULL) ?: -pthread_join(thread, NULL);
}

FIXTURE(exec) {
	struct worker worker;
	int fd;
};

FIXTURE_VARIANT(exec) {
	int (*open)(int inherit);
	int (*exec)(int unused);
	bool inherit;
	/* An event of the test PMU that goes into error; the others hang up. */
	bool fails;
};

FIXTURE_VARIANT_ADD(exec, removed) {
	open_removed, do_exec,
};

FIXTURE_VARIANT_ADD(exec, last_copy_removed) {
	open_removed, do_exec, .inherit = true,
};

FIXTURE_VARIANT_ADD(exec, leader_removed) {
	open_dependent, do_exec, .fails = true,
};

FIXTURE_VARIANT_ADD(exec, enabled_without_a_counter) {
	open_loser, do_exec, .fails = true,
};

FIXTURE_VARIANT_ADD(exec, other_thread_ended) {
	open_in_thread, do_exec,
};

FIXTURE_VARIANT_ADD(exec, main_thread_ended) {
	open_own, exec_in_thread,
};

FIXTURE_VARIANT_ADD(exec, ids_changed) {
	open_own, exec_with_other_ids,
};

FIXTURE_SETUP(exec)
{
	struct worker first;
	int fd;

	SKIP_IF(return, notify_state_missing());
	if (variant->fails && !test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	if (variant->exec == exec_with_other_ids)
		SKIP_IF(return, other_ids_missing());

	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_EQ(0, worker_start(&first, NULL));
	fd = worker_call(&first, variant->open, variant->inherit);
	ASSERT_LE(0, fd);
	self->fd = syscall(__NR_pidfd_getfd, first.pidfd, fd, 0);
	ASSERT_LE(0, self->fd);

	self->worker = first;
	if (variant->inherit) {
		ASSERT_EQ(0, worker_start(&self->worker, &first));
		ASSERT_EQ(0, worker_kill(&first));
	}
	ASSERT_EQ(0, worker_call(&self->worker, handle_sigio, 0));
}

FIXTURE_TEARDOWN(exec)
{
}

static void exec_and_survive(struct __test_metadata *_metadata, FIXTURE_DATA(exec) * self,
			     const FIXTURE_VARIANT(exec) * variant)
{
	struct sleeper sleeper;
	int status;

	ASSERT_EQ(0, sleeper_start(&sleeper, self->fd));
	EXPECT_EQ(0, worker_call(&self->worker, variant->exec, 0));
	EXPECT_EQ(variant->fails ? POLLERR | POLLHUP : POLLHUP, sleeper_result(&sleeper));

	/* The first fatal signal is the one that is reported. */
	ASSERT_EQ(0, flush_cpus());
	ASSERT_EQ(0, set_async(self->fd, false));
	ASSERT_EQ(0, worker_kill(&self->worker));
	ASSERT_EQ(self->worker.pid, waitpid(self->worker.pid, &status, 0));
	EXPECT_EQ(SIGKILL, status);
}

static int set_owner(int fd, int type, pid_t pid)
{
	struct f_owner_ex owner = { .type = type, .pid = pid };

	return fcntl(fd, F_SETOWN_EX, &owner) ? -errno : set_async(fd, true);
}

TEST_F(exec, spares_an_owning_process)
{
	ASSERT_EQ(0, set_owner(self->fd, F_OWNER_PID, self->worker.pid));
	exec_and_survive(_metadata, self, variant);
}

TEST_F(exec, spares_an_owning_thread)
{
	ASSERT_EQ(0, set_owner(self->fd, F_OWNER_TID, self->worker.pid));
	exec_and_survive(_metadata, self, variant);
}

TEST_F(exec, spares_a_member_of_an_owning_group)
{
	ASSERT_EQ(0, set_owner(self->fd, F_OWNER_PGRP, self->worker.pid));
	exec_and_survive(_metadata, self, variant);
}

TEST_F(exec, signals_another_process)
{
	ASSERT_EQ(0, arm_signals(self->fd));
	exec_and_survive(_metadata, self, variant);
	EXPECT_SIGNALS(variant->fails ? "E" : "H", self->fd);
}

TEST_HARNESS_MAIN
