// SPDX-License-Identifier: GPL-2.0-only
/* Throttling goes by ticks, which an idle CPU leaves out. */
#include "hotplug.h"

FIXTURE(idle) {
	struct ring ring;
	int cpu;
};

FIXTURE_SETUP(idle)
{
	SKIP_IF(return, root_missing());
	ASSERT_EQ(0, guard_start());
	self->cpu = other_cpu(0);
	if (self->cpu < 0)
		SKIP(return, "needs two CPUs");
	if (knob_write("100", MAX_SAMPLE_RATE) == -EINVAL)
		SKIP(return, "perf_cpu_time_max_percent has fixed the sample rate");
}

FIXTURE_TEARDOWN(idle)
{
	EXPECT_EQ(0, guard_restore());
}

static int sample_every(FIXTURE_DATA(idle) * self, __u64 ns)
{
	int fd = event_open(&EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
					.sample_period = ns, .disabled = 1), -1, self->cpu, -1);

	return ring_map(&self->ring, fd, 8) ?: event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

TEST_F(idle, slow_event_is_not_throttled)
{
	__u64 deadline = now_ns() + 4 * PATIENCE;
	struct perf_event_header *record;
	int samples = 0, throttles = 0;

	/* A twentieth of the limit. */
	ASSERT_EQ(0, knob_write("4000", MAX_SAMPLE_RATE));
	ASSERT_EQ(0, sample_every(self, 5 * MSEC));
	while (samples < 300 && now_ns() < deadline) {
		usleep(100000);
		while ((record = ring_next(&self->ring))) {
			samples += record->type == PERF_RECORD_SAMPLE;
			throttles += record->type == PERF_RECORD_THROTTLE;
		}
	}
	EXPECT_LE(300, samples);
	EXPECT_EQ(0, throttles);
}

/* There are at least 500 ticks in that time, of which an idle CPU takes a few. */
TEST_F(idle, throttled_event_starts_again)
{
	__u64 deadline = now_ns() + PATIENCE;
	int restarts = 0;

	ASSERT_EQ(0, sample_every(self, MSEC / 5));
	while (restarts < 60 && now_ns() < deadline) {
		usleep(100000);
		restarts += ring_count(&self->ring, PERF_RECORD_UNTHROTTLE);
	}
	EXPECT_LE(60, restarts);
}

TEST_HARNESS_MAIN
