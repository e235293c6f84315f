// SPDX-License-Identifier: GPL-2.0-only
/* A tracepoint's event does not count some hits that perf itself causes, and ftrace has them. */
#include <fcntl.h>
#include <signal.h>

#include "hotplug.h"
#include "tracing.h"

#define SIGNAL_TRACEPOINT	"signal/signal_generate"
#define TIMER_TRACEPOINT	"timer/hrtimer_start"

FIXTURE(ftrace) {
	/* An instance of its own leaves the machine's tracing alone. */
	char instance[PATH_MAX];
};

FIXTURE_SETUP(ftrace)
{
	SKIP_IF(return, root_missing() ?: tracepoint_missing(SIGNAL_TRACEPOINT) ?:
		tracepoint_missing(TIMER_TRACEPOINT));
	ASSERT_EQ(0, path_in_new_mount(self->instance, "tracefs", "instances/perf_selftest"));
	ASSERT_EQ(0, guard_mkdir(self->instance));
}

FIXTURE_TEARDOWN(ftrace)
{
	EXPECT_EQ(0, guard_restore());
}

static int set_control(const char *instance, const char *name, const char *file, const char *value)
{
	char path[2 * PATH_MAX];
	int fd, err;

	snprintf(path, sizeof(path), "%s/events/%s/%s", instance, name, file);
	fd = open(path, O_WRONLY);
	err = fd < 0 || write(fd, value, strlen(value)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

/* Has ftrace and a new event watch this task's hits of @name that meet @condition. */
static int watch_both(const char *instance, const char *name, const char *condition, int leader)
{
	int fd = event_open(&EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id(name)), 0, -1, leader);
	char filter[128];

	snprintf(filter, sizeof(filter), "common_pid == %d && %s", getpid(), condition);
	return event_ioctl(fd, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)filter) ?:
	       event_ioctl(fd, PERF_EVENT_IOC_RESET, 0) ?:
	       set_control(instance, name, "filter", filter) ?:
	       set_control(instance, name, "enable", "1") ?: fd;
}

/* The number of hits that ftrace has recorded on the CPU of this task. */
static int traced(const char *instance)
{
	char stats[64];

	return knob_read(stats, sizeof(stats), "%s/per_cpu/cpu%d/stats", instance, home_cpu()) ?:
	       atoi(stats + strlen("entries:"));
}

static void on_signal(int sig)
{
}

TEST_F(ftrace, has_the_hit_while_perf_signals_an_owner)
{
	char condition[16];
	int fd, trap;

	snprintf(condition, sizeof(condition), "sig == %d", SIGTRAP);
	fd = watch_both(self->instance, SIGNAL_TRACEPOINT, condition, -1);
	ASSERT_NE(SIG_ERR, signal(SIGTRAP, on_signal));
	ASSERT_EQ(0, raise(SIGTRAP));
	EXPECT_EQ(1, event_count(fd));
	EXPECT_EQ(1, traced(self->instance));

	ASSERT_EQ(0, prefault());
	trap = event_open(&FAULTS_ATTR(.sample_period = 1, .sigtrap = 1, .remove_on_exec = 1),
			  0, -1, -1);
	ASSERT_EQ(0, make_faults(1));
	ASSERT_EQ(0, close(trap));
	EXPECT_EQ(1, event_count(fd));
	EXPECT_LT(1, traced(self->instance));
}

/* A clock that samples starts its timer when it is scheduled, and when its period is set. */
TEST_F(ftrace, has_the_hit_while_perf_reschedules_the_event)
{
	__u64 period = TIME_LIMIT * 1000 * MSEC;
	int clock = event_open(&CLOCK_ATTR(.sample_period = period), 0, -1, -1);
	int fd = watch_both(self->instance, TIMER_TRACEPOINT,
			    "function.function == perf_swevent_hrtimer", clock);
	int before;

	ASSERT_EQ(0, event_ioctl(clock, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period));
	EXPECT_EQ(1, event_count(fd));
	before = traced(self->instance);
	EXPECT_LE(1, before);

	/* The group comes off for a moment to take in a member. */
	ASSERT_LE(0, event_open(&CLOCK_ATTR(), 0, -1, clock));
	EXPECT_EQ(1, event_count(fd));
	EXPECT_LT(before, traced(self->instance));
}

TEST_HARNESS_MAIN
