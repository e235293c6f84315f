// SPDX-License-Identifier: GPL-2.0-only
/* Each way in which an event stops, and what attr.notify_state makes of it. */
#include "notify_scene.h"

static const struct outcome leader_in_error = {
	{ DEAD, "E", -ENODATA }, { 0, "" }, .clearable = true, .reason = "leader",
};

static const struct outcome copy_in_error = {
	{ POLLERR, "E" }, { 0, "E" }, .clearable = true, .reason = "copy",
};

static const struct outcome copy_of_leader_in_error = {
	{ POLLERR, "E" }, { 0, "" }, .clearable = true, .reason = "copy",
};

static const struct outcome orphaned = {
	{ DEAD, "E", -ENODATA }, { 0, "", -ENODATA }, .enable = -ENODEV, .state = "error",
	.reason = "leader",
};

static const struct outcome without_aux_area = {
	{ DEAD, "E", -ENODATA }, { 0, "", -ENODATA }, .enable = -ENODEV, .state = "error",
	.reason = "aux",
};

static const struct outcome detached = {
	{ DEAD, "E" }, { 0, "" }, .enable = -ENODEV, .state = "detached", .reason = "unplug",
};

static const struct outcome revoked = {
	{ DEAD, "E" }, { POLLERR, "" }, .enable = -ENODEV, .state = "revoked", .reason = "pmu",
};

static const struct outcome exited = {
	{ POLLHUP, "H" }, { POLLHUP, "" }, .state = "exit", .reason = "exit",
};

FIXTURE_VARIANT_ADD(stopped, pinned_task) {
	&in_error, { HOTPLUG_PMU, TASK, CONFLICT }
};

FIXTURE_VARIANT_ADD(stopped, pinned_cpu) {
	&in_error, { HOTPLUG_PMU, CPU, CONFLICT }
};

FIXTURE_VARIANT_ADD(stopped, pinned_leader) {
	&leader_in_error, { HOTPLUG_PMU, TASK, CONFLICT, HOTPLUG_PMU }
};

FIXTURE_VARIANT_ADD(stopped, pinned_copy) {
	&copy_in_error, { HOTPLUG_PMU, FAMILY, CONFLICT }
};

FIXTURE_VARIANT_ADD(stopped, pinned_copy_of_leader) {
	&copy_of_leader_in_error, { HOTPLUG_PMU, FAMILY, CONFLICT, HOTPLUG_PMU }
};

FIXTURE_VARIANT_ADD(stopped, cycles_task) {
	&in_error, { CYCLES, TASK, CONFLICT }
};

FIXTURE_VARIANT_ADD(stopped, cycles_leader) {
	&leader_in_error, { CYCLES, CPU, CONFLICT, CYCLES }
};

FIXTURE_VARIANT_ADD(stopped, cycles_copy) {
	&copy_in_error, { CYCLES, FAMILY, CONFLICT }
};

FIXTURE_VARIANT_ADD(stopped, aux_output) {
	&without_aux_area, { AUX_PMU, TASK, LEADER_CLOSED, AUX_PMU, AUX_OUTPUT }
};

FIXTURE_VARIANT_ADD(stopped, aux_samples) {
	&without_aux_area, { FAULTS, CPU, LEADER_CLOSED, AUX_PMU, AUX_SAMPLES }
};

FIXTURE_VARIANT_ADD(stopped, orphan) {
	&orphaned, { HOTPLUG_PMU, TASK, LEADER_CLOSED, HOTPLUG_PMU, GROUP }
};

FIXTURE_VARIANT_ADD(stopped, unplugged) {
	&detached, { PLAIN_PMU, CPU, UNPLUGGED }
};

FIXTURE_VARIANT_ADD(stopped, unplugged_with_leader) {
	&detached, { FAULTS, CPU, UNPLUGGED, PLAIN_PMU }
};

FIXTURE_VARIANT_ADD(stopped, unregistered_cpu) {
	&revoked, { HOTPLUG_PMU, CPU, UNREGISTERED }
};

FIXTURE_VARIANT_ADD(stopped, unregistered_family) {
	&revoked, { PLAIN_PMU, FAMILY, UNREGISTERED }
};

FIXTURE_VARIANT_ADD(stopped, task_exit) {
	&exited, { FAULTS, TASK, EXITED }
};

FIXTURE_VARIANT_ADD(stopped, last_heir_exit) {
	&exited, { HOTPLUG_PMU, FAMILY, EXITED }
};

FIXTURE_VARIANT_ADD(stopped, remove_on_exec) {
	&exited, { FAULTS, TASK, REMOVED_BY_EXEC }
};

/* Longer stories about a pinned event on the test PMU. */
FIXTURE(pinned) {
	struct scene s;
};

static const struct route on_task = { HOTPLUG_PMU, TASK, CONFLICT };
static const struct route on_family = { HOTPLUG_PMU, FAMILY, CONFLICT };
static const struct route member_on_task = { HOTPLUG_PMU, TASK, CONFLICT, HOTPLUG_PMU };

FIXTURE_SETUP(pinned)
{
	SKIP_IF(return, scene_missing(&on_task));
}

FIXTURE_TEARDOWN(pinned)
{
	EXPECT_EQ(0, guard_restore());
}

static void scene_fail(struct __test_metadata *_metadata, struct scene *s,
		       const struct route *route)
{
	scene_open(_metadata, s, route, 0);
	ASSERT_EQ(0, scene_stop(s));
	EXPECT_STREQ("E", take_signals(s->fd, 1));
}

TEST_F(pinned, each_copy_signals_and_the_error_outlives_it)
{
	struct scene *s = &self->s;
	struct worker second;

	scene_fail(_metadata, s, &on_family);
	ASSERT_EQ(0, worker_start(&second, &s->task));
	ASSERT_EQ(0, work_as(s, &second));
	expect_report(_metadata, s, &copy_in_error.with_bit);

	ASSERT_EQ(0, worker_kill(&s->heir));
	ASSERT_EQ(0, worker_kill(&second));
	expect_report(_metadata, s, &(struct report){ POLLERR, "" });

	/* The event itself never stopped. */
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, work_as(s, &s->task));
	expect_count(_metadata, s, WORK);
	EXPECT_EQ(POLLERR, poll_now(s->fd));

	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
	expect_quiet(_metadata, s->fd);
}

TEST_F(pinned, error_of_a_copy_outlives_the_family)
{
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &on_family);
	ASSERT_EQ(0, worker_kill(&s->heir));
	ASSERT_EQ(0, worker_kill(&s->task));
	expect_report(_metadata, s, &(struct report){ DEAD, "H" });
	EXPECT_STREQ("copy", event_fdinfo(s->fd, "reason"));
}

/* A switch from a parent straight to its child is where their contexts would be swapped. */
TEST_F(pinned, child_does_not_take_the_event_itself_into_a_conflict)
{
	struct perf_event_attr attr = source_attr(HOTPLUG_PMU, home);

	attr.pinned = 1;
	attr.exclusive = 1;
	ASSERT_EQ(0, pin_to_cpu(use_cpu(away)));
	ASSERT_LE(0, event_open(&attr, -1, use_cpu(home), -1));

	attr.exclusive = 0;
	attr.inherit = 1;
	attr.notify_state = 1;
	for (int i = 0; i < 5; i++) {
		int fd = event_open(&attr, 0, -1, -1);
		pid_t child = fork();

		if (!child)
			_exit(pin_to_cpu(use_cpu(home)));
		ASSERT_EQ(child, waitpid(child, NULL, 0));
		EXPECT_EQ(POLLERR, poll_now(fd));
		EXPECT_STREQ("copy", event_fdinfo(fd, "reason"));
		close(fd);
	}
}

TEST_F(pinned, error_outlives_the_task)
{
	struct scene *s = &self->s;
	int edge;

	scene_fail(_metadata, s, &on_task);
	edge = epoll_watch(s->fd, EPOLLET);
	ASSERT_EQ(DEAD, epoll_events(edge, 0));

	ASSERT_EQ(0, worker_kill(&s->task));
	EXPECT_EQ(DEAD, epoll_events(edge, PATIENCE_S));
	EXPECT_EQ(-ENODEV, event_ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(-ENODEV, event_ioctl(s->fd, PERF_EVENT_IOC_REFRESH, 1));
	expect_report(_metadata, s, &(struct report){ DEAD, "H" });
	EXPECT_STREQ("pinned", event_fdinfo(s->fd, "reason"));
}

TEST_F(pinned, error_of_the_leader_outlives_the_task)
{
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &member_on_task);
	ASSERT_EQ(0, worker_kill(&s->task));
	EXPECT_EQ(-ENODEV, event_ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
	expect_report(_metadata, s, &(struct report){ DEAD, "H" });
	EXPECT_STREQ("leader", event_fdinfo(s->fd, "reason"));
}

/* The task fails as it wakes up to die, so both reasons can be pending at once. */
TEST_F(pinned, error_is_signalled_before_exit)
{
	struct scene *s = &self->s;

	scene_open(_metadata, s, &on_task, 0);
	ASSERT_EQ(0, set_hog(s, true));
	ASSERT_EQ(0, worker_kill(&s->task));
	expect_report(_metadata, s, &(struct report){ DEAD, "EH" });
}

TEST_F(pinned, member_stays_in_error_when_its_leader_is_closed)
{
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &member_on_task);
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, close(s->leader));
	ASSERT_EQ(0, work(s));
	expect_report(_metadata, s, &(struct report){ DEAD, "", -ENODATA });

	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, work(s));
	expect_quiet(_metadata, s->fd);
	expect_count(_metadata, s, WORK);
}

TEST_F(pinned, enabling_the_leader_clears_the_member)
{
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &member_on_task);
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, event_ioctl(s->leader, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, work(s));
	expect_quiet(_metadata, s->fd);
	expect_count(_metadata, s, WORK);
}

TEST_F(pinned, clearing_a_failed_copy_for_all_members_takes_the_group_flag)
{
	const struct route route = { HOTPLUG_PMU, FAMILY, CONFLICT, HOTPLUG_PMU };
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &route);
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, event_ioctl(s->leader, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, work(s));
	expect_count(_metadata, s, WORK);
	EXPECT_EQ(POLLERR, poll_now(s->fd));

	ASSERT_EQ(0, event_ioctl(s->leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	expect_quiet(_metadata, s->fd);
}

TEST_F(pinned, member_without_the_bit_keeps_its_reason_until_its_leader_is_enabled)
{
	const struct route route = { HOTPLUG_PMU, FAMILY, CONFLICT, HOTPLUG_PMU };
	struct scene *s = &self->s;

	scene_open(_metadata, s, &route, TWIN);
	ASSERT_EQ(0, scene_stop(s));
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, event_ioctl(s->twin, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_STREQ("copy", event_fdinfo(s->twin, "reason"));
	ASSERT_EQ(0, event_ioctl(s->leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	EXPECT_STREQ("none", event_fdinfo(s->twin, "reason"));
}

TEST_F(pinned, losing_the_pmu_as_well_sends_no_second_signal)
{
	struct scene *s = &self->s;

	SKIP_IF(return, test_pmu_revoke_missing());
	ASSERT_EQ(0, guard_start());
	scene_fail(_metadata, s, &on_task);
	s->route.cause = UNREGISTERED;
	ASSERT_EQ(0, scene_stop(s));
	expect_report(_metadata, s, &(struct report){ DEAD, "" });
}

TEST_F(pinned, being_detached_as_well_sends_no_second_signal)
{
	const struct route route = { PLAIN_PMU, CPU, CONFLICT, .unplugged_later = true };
	struct scene *s = &self->s;

	SKIP_IF(return, hotplug_missing(1));
	scene_fail(_metadata, s, &route);
	ASSERT_EQ(0, cpu_offline(s->cpu));
	expect_report(_metadata, s, &(struct report){ DEAD, "" });
}

TEST_F(pinned, disable_and_reset_do_not_clear_the_error)
{
	struct scene *s = &self->s;

	scene_fail(_metadata, s, &on_task);
	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_RESET, 0));
	expect_report(_metadata, s, &(struct report){ DEAD, "", -ENODATA });
}

TEST_F(pinned, group_that_is_born_in_error_says_so)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_HOTPLUG, 0);
	struct scene *s = &self->s;
	int leader, member;

	scene_fail(_metadata, s, &on_task);
	attr.notify_state = 1;
	attr.read_format = PERF_FORMAT_GROUP;
	attr.pinned = 1;
	leader = event_open(&attr, -1, s->cpu, -1);
	ASSERT_LE(0, leader);
	attr.pinned = 0;
	member = event_open(&attr, -1, s->cpu, leader);
	ASSERT_LE(0, member);

	EXPECT_EQ(DEAD, poll_now(leader));
	EXPECT_EQ(DEAD, poll_now(member));
	EXPECT_EQ(-ENODATA, event_count(leader));
	EXPECT_EQ(-ENODATA, event_count(member));
}

TEST_F(pinned, unheard_error_is_not_signalled_later)
{
	struct scene *s = &self->s;

	scene_open(_metadata, s, &on_task, 0);
	ASSERT_EQ(0, set_async(s->fd, false));
	ASSERT_EQ(0, scene_stop(s));
	ASSERT_EQ(0, arm_signals(s->fd));
	expect_report(_metadata, s, &(struct report){ DEAD, "", -ENODATA });

	ASSERT_EQ(0, worker_kill(&s->task));
	EXPECT_SIGNALS("H", s->fd);
}

TEST_F(pinned, error_does_not_spread_through_a_shared_ring)
{
	struct scene *s = &self->s;
	int other;

	scene_open(_metadata, s, &on_task, RING);
	other = event_open(&FAULTS_ATTR(.notify_state = 1), s->task.pid, -1, -1);
	ASSERT_EQ(0, arm_signals(other));
	ASSERT_EQ(0, event_ioctl(other, PERF_EVENT_IOC_SET_OUTPUT, s->fd));

	ASSERT_EQ(0, scene_stop(s));
	expect_report(_metadata, s, &in_error.with_bit);
	expect_quiet(_metadata, other);
}

/* Only the event that takes the PMU stays pinned. */
static void keep_flexible(struct perf_event_attr *attr)
{
	attr->pinned = attr->exclusive;
	attr->read_format = FORMAT_TIMES;
}

TEST_F(healthy, flexible_event_that_gets_no_counter)
{
	const struct route route = { HOTPLUG_PMU, CPU, CONFLICT, .adjust = keep_flexible };
	struct reading before, after;
	struct scene *s = &self->s;

	SKIP_IF(return, scene_missing(&route));
	scene_open(_metadata, s, &route, variant->flags);
	ASSERT_EQ(0, scene_stop(s));
	ASSERT_EQ(0, event_read(s->fd, &before));
	ASSERT_EQ(0, work(s));
	ASSERT_EQ(0, event_read(s->fd, &after));

	expect_quiet(_metadata, s->fd);
	EXPECT_EQ(before.running, after.running);
	EXPECT_LT(before.enabled, after.enabled);
}

TEST_F(healthy, member_that_needs_no_leader)
{
	const struct route route = { FAULTS, TASK, LEADER_CLOSED, FAULTS };
	struct scene *s = &self->s;

	scene_open(_metadata, s, &route, variant->flags);
	ASSERT_EQ(0, scene_stop(s));
	ASSERT_EQ(0, work(s));
	expect_quiet(_metadata, s->fd);
	expect_count(_metadata, s, WORK);
}

TEST_F(healthy, task_that_outlives_its_heir)
{
	const struct route route = { FAULTS, FAMILY, LEADER_CLOSED };
	struct scene *s = &self->s;

	scene_open(_metadata, s, &route, variant->flags);
	ASSERT_EQ(0, worker_kill(&s->heir));
	expect_quiet(_metadata, s->fd);

	ASSERT_EQ(0, worker_kill(&s->task));
	expect_report(_metadata, s, &exited.with_bit);
}

TEST_F(healthy, overflows_up_to_a_limit)
{
	struct perf_event_attr attr = FAULTS_ATTR(.sample_period = 1, .wakeup_events = 1,
						  .disabled = 1, .notify_state = 1);
	struct scene *s = &self->s;
	int i;

	ASSERT_EQ(0, worker_start(&s->task, NULL));
	ASSERT_EQ(0, worker_call(&s->task, do_prefault, 0));
	s->fd = event_open(&attr, s->task.pid, -1, -1);
	ASSERT_EQ(0, arm_signals(s->fd));
	if (variant->flags & RING)
		ASSERT_EQ(0, ring_map(&s->ring, s->fd, 1));

	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_REFRESH, 2));
	for (i = 1; i <= 2; i++) {
		ASSERT_EQ(0, worker_call(&s->task, make_faults, 1));
		ASSERT_EQ(0, await_signals(s->fd, i));
	}
	EXPECT_SIGNALS("IH", s->fd);
	if (variant->flags & RING) {
		EXPECT_EQ(POLLIN, poll_now(s->fd));
		EXPECT_EQ(2, ring_count(&s->ring, PERF_RECORD_SAMPLE));
	}
	expect_quiet(_metadata, s->fd);
}

TEST_F(healthy, moved_to_another_cpu)
{
	const struct route route = { SCOPED_PMU, CPU, UNPLUGGED };
	struct perf_event_attr attr;
	struct scene *s = &self->s;
	int cpu;

	SKIP_IF(return, scene_missing(&route));
	cpu = test_pmu_scope_cpu();
	ASSERT_EQ(0, pin_to_cpu(cpu == home ? away : home));
	if (knob_read_int(CPU_DIR "/cpu%d/online", cpu) != 1)
		SKIP(return, "CPU %d serves the PMU and cannot go offline", cpu);

	attr = test_pmu_attr(TEST_PMU_SCOPED, 0);
	attr.notify_state = 1;
	s->fd = event_open(&attr, -1, cpu, -1);
	ASSERT_EQ(0, arm_signals(s->fd));
	if (variant->flags & RING)
		ASSERT_EQ(0, ring_map(&s->ring, s->fd, 1));

	ASSERT_EQ(0, cpu_offline(cpu));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_SCOPED, WORK));
	expect_quiet(_metadata, s->fd);
	EXPECT_EQ(WORK, event_count(s->fd));
}

int main(int argc, char **argv)
{
	return scene_main(argc, argv);
}
