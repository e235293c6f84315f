// SPDX-License-Identifier: GPL-2.0-only
/* attr.notify_state is silent about dormancy, but not about a failure at its end. */
#include "dormant.h"
#include "hotplug_cgroup.h"
#include "notify_scene.h"

static void allow_offline(struct perf_event_attr *attr)
{
	attr->allow_offline = 1;
}

FIXTURE_VARIANT_ADD(stopped, pinned_at_resume) {
	&in_error, { HOTPLUG_PMU, CPU, CONFLICT_AT_RESUME, .adjust = allow_offline }
};

FIXTURE_VARIANT_ADD(stopped, cycles_at_resume) {
	&in_error, { CYCLES, CPU, CONFLICT_AT_RESUME, .adjust = allow_offline }
};

TEST_F(healthy, disabled_or_dormant)
{
	const struct route route = { HOTPLUG_PMU, CPU, CONFLICT_AT_RESUME,
				     .adjust = allow_offline };
	struct scene *s = &self->s;
	int edge;

	SKIP_IF(return, scene_missing(&route));
	scene_open(_metadata, s, &route, variant->flags);
	edge = epoll_watch(s->fd, EPOLLET);

	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_DISABLE, 0));
	expect_quiet(_metadata, s->fd);
	ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, cpu_offline(s->cpu));
	expect_quiet(_metadata, s->fd);
	ASSERT_EQ(0, cpu_online(s->cpu));
	ASSERT_EQ(0, work(s));
	expect_quiet(_metadata, s->fd);
	expect_count(_metadata, s, WORK);
	EXPECT_EQ(0, epoll_events(edge, 0));
}

TEST_F(healthy, dormant_until_its_cgroup_is_removed)
{
	struct perf_event_attr attr = FAULTS_ATTR(.notify_state = 1, .allow_offline = 1);
	struct sleeper sleeper;
	long long count;
	int fd;

	SKIP_IF(return, cgroup_hotplug_missing());
	fd = cgroup_event_open(&attr, CGROUP_A, use_cpu(away));
	ASSERT_EQ(0, arm_signals(fd));
	if (variant->flags & RING)
		ASSERT_EQ(0, ring_map(&self->s.ring, fd, 1));
	ASSERT_EQ(0, cgroup_enter(CGROUP_A) ?: make_faults_on(away, WORK) ?:
		     cgroup_enter(CGROUP_ROOT));
	ASSERT_EQ(0, cpu_offline(away));
	expect_quiet(_metadata, fd);
	count = event_count(fd);
	ASSERT_LE(WORK, count);

	ASSERT_EQ(0, sleeper_start(&sleeper, fd));
	ASSERT_EQ(0, rmdir(CGROUP_A));
	EXPECT_EQ(POLLHUP, sleeper_result(&sleeper));
	EXPECT_STREQ("H", take_signals(fd, 1));
	EXPECT_STREQ("exit", event_fdinfo(fd, "state"));
	EXPECT_STREQ("exit", event_fdinfo(fd, "reason"));

	/* Resuming neither ends the report nor repeats it. */
	ASSERT_EQ(0, cpu_online(away));
	EXPECT_SIGNALS("", fd);
	EXPECT_EQ(POLLHUP, poll_now(fd));
	EXPECT_EQ(count, event_count(fd));
}

int main(int argc, char **argv)
{
	basics_missing = allow_offline_missing();
	return scene_main(argc, argv);
}
