/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A meter checks that an event has counted no more than it could have in the
 * time for which it ran. A counter that was reset, or that went on while the
 * event was away, breaks that bound.
 */
#ifndef METER_H
#define METER_H

#include "hotplug.h"

#define NO_TSC	"needs the msr PMU"

/* The first event of that PMU is msr/tsc/. */
#define TSC_ATTR(...)	EVENT_ATTR(pmu_type("msr"), 0, __VA_ARGS__)

struct meter {
	int fd;			/* has FORMAT_TIMES */
	double rate;		/* the most it counts in a nanosecond; 0 if unknown */
	bool multiplexed;
	struct reading mark;
	__u64 marked_at;
	__u64 skew;
};

/* How much @attr counts in a nanosecond on @cpu, while that is busy. */
static inline double top_rate(struct perf_event_attr attr, int cpu)
{
	struct reading before, after;
	double rate, top = 0;
	int i, fd;

	attr = EVENT_ATTR(attr.type, attr.config, .exclude_kernel = attr.exclude_kernel,
			  .read_format = FORMAT_TIMES);
	fd = event_open(&attr, -1, cpu, -1);
	/* Other tasks may spend less of their time in user mode. */
	take_precedence(true);
	for (i = 0; i < 5; i++) {
		if (event_read(fd, &before) || spin_on(cpu, 20) || event_read(fd, &after) ||
		    after.running == before.running)
			continue;
		rate = (double)(after.count - before.count) / (after.running - before.running);
		if (rate > top)
			top = rate;
	}
	take_precedence(false);
	close(fd);
	return top;
}

/* A read does not take the count and the times at one instant: that is the skew. */
static inline int meter_mark(struct meter *m)
{
	int err;

	m->marked_at = now_ns();
	err = event_read(m->fd, &m->mark);
	m->skew = now_ns() - m->marked_at;
	return err;
}

/* Checks the stretch since the last mark, and sets a new one. */
static inline void meter_check(struct __test_metadata *_metadata, struct meter *m)
{
	__u64 count, enabled, running, awake, most;
	struct meter old = *m;

	ASSERT_EQ(0, meter_mark(m));
	count = m->mark.count - old.mark.count;
	enabled = m->mark.enabled - old.mark.enabled;
	running = m->mark.running - old.mark.running;

	/*
	 * CLOCK_MONOTONIC leaves out a suspend. It is not perf's clock, so allow
	 * a little. That one can run on through suspend to idle.
	 */
	awake = m->marked_at + m->skew - old.marked_at;
	if (!suspends_to_idle())
		EXPECT_GE(awake + awake / 50 + 20 * MSEC, enabled);
	EXPECT_GE(enabled, running);
	if (!m->multiplexed)
		EXPECT_EQ(m->mark.enabled, m->mark.running);

	most = m->rate * (running + running / 20 + old.skew + m->skew + 100 * MSEC);
	if (m->rate)
		EXPECT_GE(most, count);
}

#endif /* METER_H */
