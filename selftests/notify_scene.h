/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * attr.notify_state: whatever stops an event, its owner is told, by every
 * means. See "State notification" in the user-space documentation of perf.
 *
 * The including file adds the variants of "stopped" and the tests of "healthy".
 */
#include "kselftest_harness.h"
#include "notify.h"
#include "observe.h"
#include "perf_test.h"
#include "test_pmu.h"
#include "worker.h"

#define WORK		10
#define NO_OVERFLOW	1000000000000ULL
#define DEAD		(POLLERR | POLLHUP)

enum source { NONE, FAULTS, CYCLES, HOTPLUG_PMU, PLAIN_PMU, AUX_PMU, SCOPED_PMU };

static const char *const test_pmus[] = {
	[HOTPLUG_PMU]	= TEST_PMU_HOTPLUG,
	[PLAIN_PMU]	= TEST_PMU_PLAIN,
	[AUX_PMU]	= TEST_PMU_AUX,
	[SCOPED_PMU]	= TEST_PMU_SCOPED,
};

enum target {
	TASK,
	CPU,
	FAMILY,		/* a task, and an heir that does the work */
};

/* What a member needs its leader for. */
enum need { NOTHING, AUX_OUTPUT, AUX_SAMPLES, GROUP };

enum cause {
	CONFLICT,	/* another pinned event takes the PMU */
	CONFLICT_AT_RESUME,
	LEADER_CLOSED,
	UNPLUGGED,
	UNREGISTERED,
	EXITED,
	REMOVED_BY_EXEC,
};

/* An event, and what is going to stop it. */
struct route {
	enum source source;
	enum target target;
	enum cause cause;
	enum source leader;
	enum need need;
	bool unplugged_later;
	/* If set, has the last word on the attributes of each event. */
	void (*adjust)(struct perf_event_attr *attr);
};

/* What the owner of a stopped event sees. */
struct report {
	int poll;
	const char *signals;
	int read;	/* 0 for the count */
};

struct outcome {
	struct report with_bit;
	struct report without_bit;	/* and with a ring buffer */
	bool clearable;
	int enable;
	const char *state;
	const char *reason;
};

static const struct outcome in_error = {
	{ DEAD, "E", -ENODATA }, { POLLERR, "E", -ENODATA }, .clearable = true, .state = "error",
	.reason = "pinned",
};

/* A route, acted out. Its tasks go to @cpu to work, and then return. */
struct scene {
	struct route route;
	struct worker task;
	struct worker heir;
	struct ring ring;
	int cpu;
	int hog;
	int leader;
	int fd;
	long long count;
	/* The same event without the bit, and with a ring buffer */
	struct ring twin_ring;
	int twin;
};

/* For scene_open() */
#define RING		0x1	/* which holds records, short of the watermark */
#define TWIN		0x2

/* A CPU's ring also gets the records of other tasks, until scene_open() pauses it. */
#define CPU_RING_PAGES	128

static struct perf_event_attr source_attr(enum source source, int cpu)
{
	if (test_pmus[source])
		return test_pmu_attr(test_pmus[source], 0);
	return source == FAULTS ? FAULTS_ATTR() : CYCLES_ON_ATTR(cpu);
}

static int do_work(int arg)
{
	int source = arg & 0xf, from = sched_getcpu(), err = pin_to_cpu(arg >> 4);

	if (err)
		return err;
	if (test_pmus[source])
		err = test_pmu_count(test_pmus[source], WORK) ? -errno : 0;
	else
		err = make_faults(WORK);
	return err ?: do_renames(1) ?: pin_to_cpu(from);
}

static int work_as(struct scene *s, struct worker *w)
{
	return worker_call(w, do_work, s->cpu << 4 | s->route.source);
}

static int work(struct scene *s)
{
	return work_as(s, s->route.target == FAMILY ? &s->heir : &s->task);
}

static int set_hog(struct scene *s, bool on)
{
	return event_ioctl(s->hog, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* Probed once, in scene_main(). */
static const char *basics_missing;
static int home, away;

static bool needs_hotplug(const struct route *route)
{
	return route->cause == CONFLICT_AT_RESUME || route->cause == UNPLUGGED ||
	       route->unplugged_later;
}

static const char *scene_missing(const struct route *route)
{
	if (basics_missing)
		return basics_missing;
	if ((test_pmus[route->source] || test_pmus[route->leader]) && !test_pmu_present())
		return TEST_PMU_MISSING;
	if (route->source == CYCLES) {
		const char *missing = hw_pair_missing() ?: whole_pmu_missing();

		if (missing)
			return missing;
	}
	if (needs_hotplug(route))
		return hotplug_missing(1);
	if (route->cause != UNREGISTERED)
		return NULL;
	return guard_start() ? PROBE_FAILED "cannot start the guard" : test_pmu_revoke_missing();
}

static int route_open(const struct route *route, struct perf_event_attr attr, pid_t pid,
		      int cpu, int group_fd)
{
	if (route->adjust)
		route->adjust(&attr);
	return event_open(&attr, pid, cpu, group_fd);
}

/* Opens the event of @route, and has it count some work. */
static void scene_open(struct __test_metadata *_metadata, struct scene *s,
		       const struct route *route, unsigned int flags)
{
	bool conflict = route->cause == CONFLICT || route->cause == CONFLICT_AT_RESUME;
	int pages = route->target == CPU ? CPU_RING_PAGES : 1;
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;

	s->route = *route;
	/* Moving is slow, so it is left to the hardware events and to hotplug. */
	s->cpu = use_cpu(needs_hotplug(route) || route->source == CYCLES ? away : home);
	ASSERT_EQ(0, worker_start(&s->task, NULL));
	pid = route->target == CPU ? -1 : s->task.pid;
	/* An inherited event can only be mapped if it names a CPU. */
	cpu = route->target == TASK ? -1 : s->cpu;

	/* Opened first, it will be scheduled first. */
	if (conflict) {
		attr = source_attr(route->leader ?: route->source, s->cpu);
		attr.pinned = 1;
		attr.exclusive = 1;
		attr.disabled = 1;
		s->hog = route_open(route, attr, -1, s->cpu, -1);
		ASSERT_LE(0, s->hog);
	}

	s->leader = -1;
	if (route->leader) {
		attr = source_attr(route->leader, s->cpu);
		attr.pinned = conflict;
		attr.inherit = route->target == FAMILY;
		s->leader = route_open(route, attr, pid, cpu, -1);
		ASSERT_LE(0, s->leader);
	}

	attr = source_attr(route->source, s->cpu);
	attr.sample_period = NO_OVERFLOW;
	attr.pinned = conflict && !route->leader;
	attr.inherit = route->target == FAMILY;
	attr.remove_on_exec = route->cause == REMOVED_BY_EXEC;
	attr.comm = !!(flags & RING);
	attr.aux_output = route->need == AUX_OUTPUT;
	attr.aux_sample_size = route->need == AUX_SAMPLES ? 64 : 0;
	attr.config |= route->need == GROUP ? TEST_PMU_SIBLING : 0;
	if (flags & TWIN) {
		s->twin = route_open(route, attr, pid, cpu, s->leader);
		ASSERT_LE(0, s->twin);
		ASSERT_EQ(0, ring_map(&s->twin_ring, s->twin, pages));
		ASSERT_EQ(0, arm_signals(s->twin));
	}

	attr.notify_state = 1;
	s->fd = route_open(route, attr, pid, cpu, s->leader);
	ASSERT_LE(0, s->fd);
	if (flags & RING)
		ASSERT_EQ(0, ring_map(&s->ring, s->fd, pages));
	ASSERT_EQ(0, arm_signals(s->fd));

	if (route->target == FAMILY) {
		ASSERT_EQ(0, worker_start(&s->heir, &s->task));
		/* Only the heir is to meet the conflict. */
		if (conflict && s->cpu == home)
			ASSERT_EQ(0, worker_call(&s->task, pin_to_cpu, use_cpu(away)));
	}

	ASSERT_EQ(0, work(s));
	if (route->target == CPU && (flags & RING))
		ASSERT_EQ(0, event_ioctl(s->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	if (route->target == CPU && (flags & TWIN))
		ASSERT_EQ(0, event_ioctl(s->twin, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	s->count = event_count(s->fd);
	ASSERT_LE(WORK, s->count);

	/* The heir outlives the task. */
	if (route->target == FAMILY && route->cause == EXITED)
		ASSERT_EQ(0, worker_kill(&s->task));
}

static int scene_stop(struct scene *s)
{
	switch (s->route.cause) {
	case CONFLICT:
		return set_hog(s, true) ?: work(s);
	case CONFLICT_AT_RESUME:
		return cpu_offline(s->cpu) ?: set_hog(s, true) ?: cpu_online(s->cpu);
	case LEADER_CLOSED:
		return close(s->leader);
	case UNPLUGGED:
		return cpu_offline(s->cpu);
	case UNREGISTERED:
		return knob_write("0", TEST_PMU_DEBUGFS "/%s/registered",
				  test_pmus[s->route.source]);
	case EXITED:
		return worker_kill(s->route.target == FAMILY ? &s->heir : &s->task);
	case REMOVED_BY_EXEC:
		return worker_call(&s->task, do_exec, 0);
	}
	return -EINVAL;
}

/* Only the test PMUs count nothing but work(). */
static void expect_count(struct __test_metadata *_metadata, struct scene *s, int more)
{
	long long count = event_count(s->fd);

	ASSERT_LE(s->count + more, count);
	if (test_pmus[s->route.source])
		EXPECT_EQ(s->count + more, count);
}

static int unread(struct scene *s)
{
	return s->ring.page && s->ring.page->data_head != s->ring.page->data_tail ? POLLIN : 0;
}

static void expect_report(struct __test_metadata *_metadata, struct scene *s,
			  const struct report *report)
{
	EXPECT_SIGNALS(report->signals, s->fd);
	if (unread(s)) {
		EXPECT_EQ(report->poll | POLLIN, poll_now(s->fd));
		ring_count(&s->ring, PERF_RECORD_COMM);
	}
	EXPECT_EQ(report->poll, poll_now(s->fd));
	if (!report->read)
		expect_count(_metadata, s, 0);
	else
		EXPECT_EQ(report->read, event_count(s->fd));
}

static void expect_quiet(struct __test_metadata *_metadata, int fd)
{
	EXPECT_SIGNALS("", fd);
	EXPECT_EQ(0, poll_now(fd));
	EXPECT_LE(0, event_count(fd));
	EXPECT_STREQ("none", event_fdinfo(fd, "reason"));
}

FIXTURE(stopped) {
	struct scene s;
	int level;
	int edge;
};

FIXTURE_VARIANT(stopped) {
	const struct outcome *outcome;
	struct route route;
};

FIXTURE_SETUP(stopped)
{
	SKIP_IF(return, scene_missing(&variant->route));
}

FIXTURE_TEARDOWN(stopped)
{
	/* The NMI watchdog is about to want its counter back. */
	if (self->s.hog > 0)
		close(self->s.hog);
	EXPECT_EQ(0, guard_restore());
}

static void stop_and_watch(struct __test_metadata *_metadata, FIXTURE_DATA(stopped) * self,
			   const struct outcome *outcome)
{
	struct scene *s = &self->s;
	int want = outcome->with_bit.poll | unread(s);
	struct sleeper sleeper;

	self->level = epoll_watch(s->fd, 0);
	ASSERT_LE(0, self->level);
	self->edge = epoll_watch(s->fd, EPOLLET);
	ASSERT_LE(0, self->edge);
	expect_quiet(_metadata, s->fd);
	EXPECT_EQ(0, epoll_events(self->level, 0));
	EXPECT_EQ(0, epoll_events(self->edge, 0));
	ASSERT_EQ(0, sleeper_start(&sleeper, s->fd));

	ASSERT_EQ(0, scene_stop(s));

	ASSERT_EQ(want, sleeper_result(&sleeper));
	ASSERT_EQ(0, flush_cpus());
	EXPECT_EQ(want, epoll_events(self->edge, PATIENCE_S));
	EXPECT_EQ(0, epoll_events(self->edge, 0));
	EXPECT_EQ(want, epoll_events(self->level, PATIENCE_S));
	EXPECT_EQ(want, epoll_events(self->level, 0));
	expect_report(_metadata, s, &outcome->with_bit);
	EXPECT_STREQ(outcome->reason, event_fdinfo(s->fd, "reason"));
	/* Not every kernel that has the bit shows the state. */
	if (outcome->state && *event_fdinfo(s->fd, "state"))
		EXPECT_STREQ(outcome->state, event_fdinfo(s->fd, "state"));
}

static void restart(struct __test_metadata *_metadata, FIXTURE_DATA(stopped) * self,
		    const struct outcome *outcome, unsigned long request, int arg)
{
	struct report unchanged = outcome->with_bit;
	struct scene *s = &self->s;

	if (!outcome->clearable) {
		if (s->route.cause == UNPLUGGED) {
			ASSERT_EQ(0, cpu_online(s->cpu));
			s->count = event_count(s->fd);
		}
		EXPECT_EQ(outcome->enable, event_ioctl(s->fd, request, arg));
		if (s->route.cause == UNPLUGGED) {
			ASSERT_EQ(0, work(s));
			EXPECT_EQ(s->count, event_count(s->fd));
		}
		unchanged.signals = "";
		expect_report(_metadata, s, &unchanged);
		return;
	}

	/* The PMU is still taken: a second failure, and a second report. */
	ASSERT_EQ(0, event_ioctl(s->fd, request, arg));
	ASSERT_EQ(0, work(s));
	expect_report(_metadata, s, &outcome->with_bit);
	EXPECT_EQ(outcome->with_bit.poll, epoll_events(self->edge, PATIENCE_S));

	/* A free PMU is not enough, */
	ASSERT_EQ(0, set_hog(s, false));
	ASSERT_EQ(0, work(s));
	unchanged.signals = "";
	expect_report(_metadata, s, &unchanged);

	/* but now the request succeeds. */
	ASSERT_EQ(0, event_ioctl(s->fd, request, arg));
	ASSERT_EQ(0, work(s));
	expect_quiet(_metadata, s->fd);
	EXPECT_EQ(0, epoll_events(self->level, 0));
	expect_count(_metadata, s, WORK);
}

TEST_F(stopped, reported_without_a_ring_then_enabled)
{
	scene_open(_metadata, &self->s, &variant->route, 0);
	stop_and_watch(_metadata, self, variant->outcome);
	restart(_metadata, self, variant->outcome, PERF_EVENT_IOC_ENABLE, 0);
}

TEST_F(stopped, reported_with_a_ring_then_refreshed)
{
	const struct report *old = &variant->outcome->without_bit;
	struct scene *s = &self->s;
	long long count;

	scene_open(_metadata, s, &variant->route, RING | TWIN);
	ASSERT_EQ(POLLIN, unread(s));
	stop_and_watch(_metadata, self, variant->outcome);

	EXPECT_STREQ("1", event_fdinfo(s->fd, "notify_state"));
	EXPECT_STREQ("0", event_fdinfo(s->twin, "notify_state"));
	EXPECT_STREQ(variant->outcome->reason, event_fdinfo(s->twin, "reason"));

	/* Nothing else is new without the bit. */
	EXPECT_STREQ(old->signals, take_signals(s->twin, strlen(old->signals)));
	EXPECT_EQ(old->poll, poll_now(s->twin));
	count = event_count(s->twin);
	EXPECT_TRUE(old->read ? count == old->read : count >= WORK)
		TH_LOG("the read gave %lld", count);

	if (variant->route.target != FAMILY || variant->route.cause == UNREGISTERED)
		restart(_metadata, self, variant->outcome, PERF_EVENT_IOC_REFRESH, 1);
	else
		EXPECT_EQ(-EINVAL, event_ioctl(s->fd, PERF_EVENT_IOC_REFRESH, 1));
}

/* What does not stop an event for good is not reported. */
FIXTURE(healthy) {
	struct scene s;
};

FIXTURE_VARIANT(healthy) {
	unsigned int flags;
};

FIXTURE_VARIANT_ADD(healthy, without_a_ring) { 0 };
FIXTURE_VARIANT_ADD(healthy, with_a_ring) { RING };

FIXTURE_SETUP(healthy)
{
	SKIP_IF(return, scene_missing(&(struct route){ FAULTS }));
}

FIXTURE_TEARDOWN(healthy)
{
	EXPECT_EQ(0, guard_restore());
}

static int scene_main(int argc, char **argv)
{
	home = home_cpu();
	away = other_cpu(0);
	basics_missing = basics_missing ?: root_missing() ?: notify_state_missing();
	if (!basics_missing && away < 0)
		basics_missing = "needs two CPUs";

	pin_to_cpu(home);
	return test_harness_run(argc, argv);
}
