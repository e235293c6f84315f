// SPDX-License-Identifier: GPL-2.0
/* Refresh, signals, ring buffers and throttling. */
#include "compare.h"

#define HERE	ON_CPU(WORK_CPU)

SCENARIO(refresh)
{
	struct event *event = ADD("marks", MARK, ON_TASK, NULL, .disabled = 1, .sample_period = 2,
				  .wakeup_events = 1);

	with_signals(with_ring(event, 1));
	IOCTL(event, REFRESH, 3);
	look("three");
	look("used_up");
	IOCTL(event, REFRESH, 15);
	look("fifteen");
	look("rest");
	IOCTL(event, ENABLE, 0);
	look("no_limit");
}

SCENARIO(late_async)
{
	struct event *event = ADD("marks", MARK, ON_TASK, NULL, .disabled = 1, .task = 1,
				  .sample_period = UNITS, .watermark = 1, .wakeup_watermark = 48);

	with_ring(event, 1);
	IOCTL(event, REFRESH, 1);
	look("used_up");
	with_signals(event);
	IOCTL(event, ENABLE, 0);
	look_at("forks", work_in_child);
	look_at("more_forks", work_in_child);
}

static void overfill(void)
{
	for (int i = 0; i < 8; i++)
		work();
}

SCENARIO(shared_ring)
{
	struct event *owner = ADD("owner", MARK, HERE, NULL, .sample_period = 1,
				  .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
	struct event *guest = ADD("guest", WATCH, HERE, NULL, .sample_period = 2);
	struct event *far = ADD("far", MARK, ON_CPU(FIRST_THREAD), NULL, .sample_period = 1);

	with_ring(owner, 1);
	see(result(IOCTL(guest, SET_OUTPUT, owner->fd)), "redirect");
	see(result(IOCTL(far, SET_OUTPUT, owner->fd)), "redirect_other_cpu");
	look("shared");
	look_at("full", overfill);
	look("drained");
	drop(owner);
	look("owner_closed");
}

/* The limit is 10 samples in a tick, which this period reaches in a fifth of it. */
#define THROTTLED_RATE		"1000"
#define THROTTLED_PERIOD	(MS / 5)
#define THROTTLED_SPAN		(80 * MS)

SCENARIO(throttled_group)
{
	struct sample {
		struct perf_event_header header;
		__u64 nr, enabled, running, cycles, clock;
	} first = {}, last = {}, *sample;
	struct event *leader;
	int samples = 0;

	set_sample_rate(THROTTLED_RATE);
	leader = ADD(NULL, CYCLE, HERE, NULL, .disabled = 1, .sample_period = THROTTLED_PERIOD,
		     .sample_type = PERF_SAMPLE_READ, .read_format = PERF_FORMAT_GROUP);
	ADD(NULL, CLOCK, HERE, with_ring(leader, 8));
	IOCTL(leader, ENABLE, 0);
	spin(THROTTLED_SPAN);
	IOCTL(leader, DISABLE, 0);
	while ((sample = (void *)ring_next(leader->ring))) {
		if (sample->header.type == PERF_RECORD_SAMPLE)
			*(samples++ ? &last : &first) = *sample;
	}
	if (samples < 2)
		errx(1, "the group took %d samples", samples);
	see_near(samples, 20, "samples");
	see_near(100 * (last.cycles - first.cycles) / (last.clock - first.clock), 10,
		 "cycles_in_100ns");
}

static void throttle_alone(enum kind kind)
{
	struct event *event;
	long percent;

	set_sample_rate(THROTTLED_RATE);
	event = with_ring(ADD(NULL, kind, ON_TASK, NULL, .sample_period = THROTTLED_PERIOD), 8);
	spin(THROTTLED_SPAN);
	IOCTL(event, DISABLE, 0);
	see_near(ring_count(event->ring, PERF_RECORD_SAMPLE), 20, "samples");
	percent = 100 * event_count(event->fd) / THROTTLED_SPAN;
	/* How far stock's clocks are off depends on where the ticks fall. */
	see_near(percent < 150 ? percent : 150, 15, "percent_counted");
}

SCENARIO(throttled_cycles)
{
	throttle_alone(CYCLE);
}

SCENARIO(throttled_cpu_clock)
{
	throttle_alone(CLOCK);
}

SCENARIO(throttled_task_clock)
{
	throttle_alone(TASK_CLOCK);
}

/* A group that is not started again after the tick has only the first tick's samples. */
static void throttle_clock_with(enum kind other, bool clock_leads)
{
	struct event *leader = clock_leads ? NULL : ADD(NULL, other, HERE, NULL, .disabled = 1);
	struct event *clock = ADD(NULL, CLOCK, HERE, leader, .disabled = clock_leads,
				  .sample_period = THROTTLED_PERIOD);

	if (clock_leads)
		ADD(NULL, other, HERE, clock);
	with_ring(clock, 8);
	set_sample_rate(THROTTLED_RATE);
	IOCTL(leader ?: clock, ENABLE, 0);
	spin(THROTTLED_SPAN);
	IOCTL(leader ?: clock, DISABLE, 0);
	see_near(ring_count(clock->ring, PERF_RECORD_SAMPLE), 20, "samples");
}

/* The usual way to sample a PMU that has no interrupt. */
SCENARIO(throttled_cstate)
{
	if (has(RESIDENCY))
		throttle_clock_with(RESIDENCY, true);
}

SCENARIO(throttled_leader)
{
	throttle_clock_with(FAULT, true);
}

SCENARIO(throttled_member)
{
	throttle_clock_with(FAULT, false);
}

/* Samples a clock on an idle CPU for a second. */
static int records_when_idle(long period, __u32 type)
{
	struct event *event = ADD(NULL, CLOCK, ON_CPU(FIRST_THREAD), NULL, .disabled = 1,
				  .sample_period = period);

	IOCTL(with_ring(event, 32), ENABLE, 0);
	usleep(1000000);
	IOCTL(event, DISABLE, 0);
	return ring_count(event->ring, type);
}

SCENARIO(throttled_idle)
{
	set_sample_rate(THROTTLED_RATE);
	see(result(records_when_idle(5 * MS, PERF_RECORD_THROTTLE) > 0), "slow_throttled");
	see(result(records_when_idle(THROTTLED_PERIOD, PERF_RECORD_UNTHROTTLE) < 50),
	    "fast_stalled");
}

/* At this rate, the first overflow in a tick is the last. */
#define ONE_IN_A_TICK	"100"

SCENARIO(throttled_watchdog)
{
	set_sample_rate(ONE_IN_A_TICK);
	if (has_watchdog())
		await_watchdog();
}

SCENARIO(throttled_refresh)
{
	struct event *event;

	set_sample_rate(ONE_IN_A_TICK);
	event = ADD(NULL, CYCLE, HERE, NULL, .disabled = 1, .sample_period = MS, .watermark = 1,
		    .wakeup_watermark = 1);
	with_signals(with_ring(event, 8));
	for (int i = 0; i < 20; i++) {
		IOCTL(event, REFRESH, 1);
		spin(2 * MS);
		usleep(20000);
	}
	collect_signals();
	see(result(event->signals[POLL_IN]), "POLL_IN");
	see(result(event->signals[POLL_HUP]), "POLL_HUP");
}
