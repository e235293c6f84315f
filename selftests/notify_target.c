// SPDX-License-Identifier: GPL-2.0-only
/* An event is reported when the task or the cgroup that it follows gets out of its reach. */
#include <sys/stat.h>
#include <sys/wait.h>

#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "notify.h"
#include "observe.h"
#include "test_pmu.h"
#include "worker.h"

#define FAULTS	1000

/* Two tasks share two inherited events, of which only @fd has the bit. */
FIXTURE(privileged) {
	struct worker tasks[2];
	struct worker *leaves, *stays;
	struct ring ring;
	int fd, plain;
};

FIXTURE_VARIANT(privileged) {
	bool heir;
};

FIXTURE_VARIANT_ADD(privileged, first_task) { .heir = false };
FIXTURE_VARIANT_ADD(privileged, heir) { .heir = true };

FIXTURE_SETUP(privileged)
{
	pid_t pid;

	SKIP_IF(return, notify_state_missing() ?: other_ids_missing());

	ASSERT_EQ(0, worker_start(&self->tasks[0], NULL));
	pid = self->tasks[0].pid;
	self->fd = event_open(&FAULTS_ATTR(.inherit = 1, .notify_state = 1), pid, -1, -1);
	/* Only with a CPU can it have a ring buffer, without which it polls as POLLHUP. */
	self->plain = event_open(&FAULTS_ATTR(.inherit = 1), pid, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&self->ring, self->plain, 1));
	/* As in prevent_swaps(). */
	ASSERT_LE(0, event_open(&FAULTS_ATTR(.disabled = 1), pid, -1, -1));
	ASSERT_EQ(0, worker_start(&self->tasks[1], &self->tasks[0]));
	self->leaves = &self->tasks[variant->heir];
	self->stays = &self->tasks[!variant->heir];
	ASSERT_EQ(0, arm_signals(self->fd) ?: arm_signals(self->plain));
}

FIXTURE_TEARDOWN(privileged)
{
}

TEST_F(privileged, exec_is_a_failed_copy)
{
	struct sleeper sleeper;
	long long before;

	ASSERT_EQ(0, sleeper_start(&sleeper, self->fd));
	ASSERT_EQ(0, worker_call(self->leaves, exec_with_other_ids, 0));
	EXPECT_EQ(POLLERR, sleeper_result(&sleeper));
	EXPECT_SIGNALS("E", self->fd);
	EXPECT_STREQ("copy", event_fdinfo(self->fd, "reason"));
	EXPECT_STREQ("copy", event_fdinfo(self->plain, "reason"));
	EXPECT_SIGNALS("", self->plain);
	EXPECT_EQ(0, poll_now(self->plain));

	before = event_count(self->fd);
	ASSERT_EQ(0, worker_call(self->stays, make_faults, FAULTS));
	EXPECT_LE(before + FAULTS, event_count(self->fd));

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(0, poll_now(self->fd));
	EXPECT_STREQ("none", event_fdinfo(self->fd, "reason"));
	ASSERT_EQ(0, event_ioctl(self->plain, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_STREQ("none", event_fdinfo(self->plain, "reason"));
}

TEST_F(privileged, exec_of_the_last_task_is_final)
{
	ASSERT_EQ(0, worker_kill(self->stays));
	ASSERT_EQ(0, worker_call(self->leaves, exec_with_other_ids, 0));
	EXPECT_SIGNALS("EH", self->fd);
	EXPECT_EQ(POLLERR | POLLHUP, poll_now(self->fd));
	EXPECT_STREQ("copy", event_fdinfo(self->fd, "reason"));
	EXPECT_EQ(-ENODEV, event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_LT(0, event_count(self->fd));
}

TEST_F(privileged, exec_spares_an_owner_in_that_process)
{
	struct f_owner_ex owner = { .type = F_OWNER_PID, .pid = self->leaves->pid };
	int status;

	ASSERT_EQ(0, fcntl(self->fd, F_SETOWN_EX, &owner));
	ASSERT_EQ(0, worker_call(self->leaves, exec_with_other_ids, 0));
	ASSERT_EQ(0, flush_cpus());
	EXPECT_EQ(POLLERR, poll_now(self->fd));

	/* The first fatal signal is the one that is reported. An heir has to be adopted. */
	ASSERT_EQ(0, set_async(self->fd, false));
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_EQ(0, worker_kill(self->stays));
	ASSERT_EQ(0, worker_kill(self->leaves));
	ASSERT_EQ(self->leaves->pid, waitpid(self->leaves->pid, &status, 0));
	EXPECT_EQ(SIGKILL, status);
}

TEST_F(privileged, exec_is_an_exit_without_inherit)
{
	int fd = event_open(&FAULTS_ATTR(.notify_state = 1), self->leaves->pid, -1, -1);

	ASSERT_LE(0, fd);
	ASSERT_EQ(0, worker_call(self->leaves, exec_with_other_ids, 0));
	EXPECT_EQ(POLLHUP, poll_now(fd));
	EXPECT_STREQ("exit", event_fdinfo(fd, "reason"));
}

TEST_F(privileged, ordinary_exec_and_exit_are_not_reported)
{
	ASSERT_EQ(0, worker_call(self->leaves, do_exec, 0));
	ASSERT_EQ(0, worker_kill(self->leaves));
	EXPECT_SIGNALS("", self->fd);
	EXPECT_EQ(0, poll_now(self->fd));
	EXPECT_STREQ("none", event_fdinfo(self->fd, "reason"));
}

FIXTURE(removed) {
};

FIXTURE_VARIANT(removed) {
	bool pinned, disabled;
};

FIXTURE_VARIANT_ADD(removed, flexible) {};
FIXTURE_VARIANT_ADD(removed, pinned) { .pinned = true };
FIXTURE_VARIANT_ADD(removed, disabled) { .disabled = true };

FIXTURE_SETUP(removed)
{
	SKIP_IF(return, notify_state_missing() ?: cgroup_missing());
}

FIXTURE_TEARDOWN(removed)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(removed, cgroup_is_an_exit)
{
	struct perf_event_attr attr = FAULTS_ATTR(.notify_state = 1, .pinned = variant->pinned);
	int cpu = home_cpu(), fds[2], plain, others[2];
	struct sleeper sleepers[2];
	struct ring ring;
	long long count;

	fds[0] = cgroup_event_open(&attr, CGROUP_A, cpu);
	plain = cgroup_member_open(&FAULTS_ATTR(), CGROUP_A, cpu, fds[0]);
	fds[1] = cgroup_member_open(&FAULTS_ATTR(.notify_state = 1), CGROUP_A, cpu, fds[0]);
	others[0] = cgroup_event_open(&attr, CGROUP_B, cpu);
	others[1] = cgroup_event_open(&attr, CGROUP_ROOT, cpu);
	ASSERT_EQ(0, ring_map(&ring, plain, 1));
	ASSERT_EQ(0, arm_signals(fds[0]) ?: arm_signals(fds[1]) ?: arm_signals(plain));

	ASSERT_EQ(0, cgroup_enter(CGROUP_A) ?: make_faults(FAULTS) ?: cgroup_enter(CGROUP_ROOT));
	if (variant->disabled)
		ASSERT_EQ(0, event_ioctl(fds[0], PERF_EVENT_IOC_DISABLE, 0));
	count = event_count(fds[0]);
	ASSERT_LE(FAULTS, count);

	/* As when a container restarts. */
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		ASSERT_EQ(0, sleeper_start(&sleepers[i], fds[i]));
	ASSERT_EQ(0, rmdir(CGROUP_A) ?: mkdir(CGROUP_A, 0755));
	ASSERT_EQ(0, cgroup_enter(CGROUP_A) ?: make_faults(FAULTS) ?: cgroup_enter(CGROUP_ROOT));

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_EQ(POLLHUP, sleeper_result(&sleepers[i]));
		EXPECT_STREQ("H", take_signals(fds[i], 1));
		EXPECT_STREQ("exit", event_fdinfo(fds[i], "state"));
		EXPECT_STREQ("exit", event_fdinfo(fds[i], "reason"));
		EXPECT_EQ(count, event_count(fds[i]));
	}

	EXPECT_STREQ("exit", event_fdinfo(plain, "state"));
	EXPECT_STREQ("exit", event_fdinfo(plain, "reason"));
	EXPECT_EQ(0, poll_now(plain));
	EXPECT_SIGNALS("", plain);
	for (int i = 0; i < ARRAY_SIZE(others); i++) {
		EXPECT_EQ(0, poll_now(others[i]));
		EXPECT_STREQ("none", event_fdinfo(others[i], "reason"));
	}
}

FIXTURE(failed) {
};

FIXTURE_SETUP(failed)
{
	SKIP_IF(return, notify_state_missing() ?: cgroup_missing());
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
}

FIXTURE_TEARDOWN(failed)
{
	EXPECT_EQ(0, guard_restore());
}

/* No enable can end the error any more, so it must not hide the count. */
TEST_F(failed, has_a_final_count_once_its_cgroup_is_removed)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int hog, fd, cpu = home_cpu();

	attr.pinned = 1;
	attr.exclusive = 1;
	attr.disabled = 1;
	hog = event_open(&attr, -1, cpu, -1);
	attr.disabled = 0;
	attr.notify_state = 1;
	fd = cgroup_event_open(&attr, CGROUP_A, cpu);
	ASSERT_EQ(0, arm_signals(fd));

	ASSERT_EQ(0, cgroup_enter(CGROUP_A) ?: test_pmu_count(TEST_PMU_PLAIN, 7));
	ASSERT_EQ(0, event_ioctl(hog, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, cgroup_enter(CGROUP_ROOT));
	EXPECT_SIGNALS("E", fd);
	EXPECT_EQ(-ENODATA, event_count(fd));

	ASSERT_EQ(0, rmdir(CGROUP_A));
	EXPECT_STREQ("H", take_signals(fd, 1));
	EXPECT_EQ(POLLERR | POLLHUP, poll_now(fd));
	EXPECT_EQ(-ENODEV, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(7, event_count(fd));
}

TEST_HARNESS_MAIN
