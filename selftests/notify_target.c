// SPDX-License-Identifier: GPL-2.0-only
/* An event is reported when the task or the cgroup that it follows gets out of its reach. */
#include <sys/stat.h>

#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "notify.h"
#include "observe.h"
#include "worker.h"

#define NOBODY	65534
#define FAULTS	1000

/* As for a set-group-ID program, the kernel ends all of the task's events. */
static int exec_with_other_ids(int unused)
{
	return setegid(NOBODY) ? -errno : do_exec(0);
}

/* Two tasks share two inherited events, of which only @fd has the bit. */
FIXTURE(privileged) {
	struct worker tasks[2];
	struct worker *leaves, *stays;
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

	SKIP_IF(return, notify_state_missing());
	if (root_missing() || knob_read_int("/proc/sys/fs/suid_dumpable") == 1)
		SKIP(return, "needs root, and fs.suid_dumpable other than 1");

	ASSERT_EQ(0, worker_start(&self->tasks[0], NULL));
	pid = self->tasks[0].pid;
	self->fd = event_open(&FAULTS_ATTR(.inherit = 1, .notify_state = 1), pid, -1, -1);
	self->plain = event_open(&FAULTS_ATTR(.inherit = 1), pid, -1, -1);
	/* As in prevent_swaps(). */
	ASSERT_LE(0, event_open(&FAULTS_ATTR(.disabled = 1), pid, -1, -1));
	ASSERT_EQ(0, worker_start(&self->tasks[1], &self->tasks[0]));
	self->leaves = &self->tasks[variant->heir];
	self->stays = &self->tasks[!variant->heir];
	ASSERT_EQ(0, arm_signals(self->fd));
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

	before = event_count(self->fd);
	ASSERT_EQ(0, worker_call(self->stays, make_faults, FAULTS));
	EXPECT_LE(before + FAULTS, event_count(self->fd));

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(0, poll_now(self->fd));
	EXPECT_STREQ("none", event_fdinfo(self->fd, "reason"));
}

TEST_F(privileged, exec_spares_an_owner_in_that_process)
{
	struct f_owner_ex owner = { .type = F_OWNER_PID, .pid = self->leaves->pid };

	ASSERT_EQ(0, fcntl(self->fd, F_SETOWN_EX, &owner));
	ASSERT_EQ(0, worker_call(self->leaves, exec_with_other_ids, 0));
	ASSERT_EQ(0, flush_cpus());
	EXPECT_EQ(POLLERR, poll_now(self->fd));
	EXPECT_EQ(0, poll_for(self->leaves->pidfd, 200));
}

TEST_F(privileged, ordinary_exec_and_exit_are_not_reported)
{
	ASSERT_EQ(0, worker_call(self->leaves, do_exec, 0));
	ASSERT_EQ(0, worker_kill(self->leaves));
	EXPECT_SIGNALS("", self->fd);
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
	int cpu = home_cpu(), leader, plain, member, others[2];
	struct sleeper sleeper;
	struct ring ring;
	long long count;

	leader = cgroup_event_open(&attr, CGROUP_A, cpu);
	plain = cgroup_member_open(&FAULTS_ATTR(), CGROUP_A, cpu, leader);
	member = cgroup_member_open(&FAULTS_ATTR(.notify_state = 1), CGROUP_A, cpu, leader);
	others[0] = cgroup_event_open(&attr, CGROUP_B, cpu);
	others[1] = cgroup_event_open(&attr, CGROUP_ROOT, cpu);
	ASSERT_EQ(0, ring_map(&ring, plain, 1));
	ASSERT_EQ(0, arm_signals(leader));

	ASSERT_EQ(0, cgroup_enter(CGROUP_A) ?: make_faults(FAULTS) ?: cgroup_enter(CGROUP_ROOT));
	if (variant->disabled)
		ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));
	count = event_count(leader);
	ASSERT_LE(FAULTS, count);

	/* As when a container restarts. The last member is the last to be told. */
	ASSERT_EQ(0, sleeper_start(&sleeper, member));
	ASSERT_EQ(0, rmdir(CGROUP_A) ?: mkdir(CGROUP_A, 0755));
	EXPECT_EQ(POLLHUP, sleeper_result(&sleeper));
	EXPECT_EQ(POLLHUP, poll_now(leader));
	EXPECT_STREQ("H", take_signals(leader, 1));
	EXPECT_STREQ("exit", event_fdinfo(leader, "state"));
	EXPECT_EQ(count, event_count(leader));

	EXPECT_STREQ("exit", event_fdinfo(plain, "reason"));
	EXPECT_EQ(0, poll_now(plain));
	EXPECT_EQ(0, poll_now(others[0]));
	EXPECT_EQ(0, poll_now(others[1]));
}

TEST_HARNESS_MAIN
