// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every period of a hardware event gives a sample, even one that ends while the
 * kernel is stopping the event.
 */
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "perf_test.h"

#define PERIODS		200
#define MIN_PERIODS	20
#define STEPS_IN_PERIOD	16
#define LONG_PERIOD	1000000000000ULL
#define PHASE_NS	10000000000ULL

/* What the test does, over and over, while it samples itself. */
typedef int (*step_fn)(int fd);

static int stay(int fd)
{
	return 0;
}

static int migrate(int fd)
{
	static int cpus[2], turn;

	if (!turn) {
		cpus[0] = home_cpu();
		cpus[1] = other_cpu_like_home();
	}
	return pin_to_cpu(cpus[turn++ % 2]);
}

static int toggle(int fd)
{
	return event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ?:
	       event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

static int compare(const void *a, const void *b)
{
	long long x = *(const long long *)a, y = *(const long long *)b;

	return (x > y) - (x < y);
}

/* The median of the cycles that a step takes. */
static long long step_cycles(int fd, step_fn step)
{
	long long cycles[31], before;
	int i, err;

	for (i = 0; i < ARRAY_SIZE(cycles); i++) {
		before = event_count(fd);
		err = step(fd) ?: step(fd);
		if (err)
			return err;
		cycles[i] = (event_count(fd) - before) / 2;
	}
	qsort(cycles, i, sizeof(cycles[0]), compare);
	return cycles[i / 2];
}

static int set_period(int fd, __u64 period)
{
	return event_ioctl(fd, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
}

/*
 * Repeats @step for @periods or PHASE_NS. Returns how many periods were judged,
 * and in @missed how many of those had no sample.
 *
 * A virtual CPU can count for a long time without running, and periods then
 * merge for a good reason. So a period is judged only if all its steps were
 * short.
 */
static int run_periods(int fd, struct ring *ring, step_fn step, long long period,
		       int periods, int *missed)
{
	__u64 deadline = now_ns() + PHASE_NS;
	long long start, before, now;
	bool steady = false;
	int judged = 0, err;

	err = set_period(fd, period);
	if (err)
		return err;

	start = event_count(fd);
	now = start;
	while (judged < periods && now_ns() < deadline) {
		before = now;
		/* With an exact clock, periods could otherwise all end at one point of a step. */
		for (int i = rand() % 512; i; i--)
			asm volatile("");
		err = step(fd);
		now = err ?: event_count(fd);
		if (now < 0)
			return now;

		if (now - before > period / 4) {
			ring_count(ring, PERF_RECORD_SAMPLE);
			steady = false;
			start = now;
		} else if (ring_count(ring, PERF_RECORD_SAMPLE)) {
			judged += steady;
			steady = true;
			start = now;
		} else if (now - start > period * 3 / 2) {
			judged++;
			(*missed)++;
			start += period;
		}
	}
	return judged;
}

FIXTURE(sample_period) {
	struct ring ring;
	int fd;
};

FIXTURE_SETUP(sample_period)
{
	struct perf_event_attr attr = CYCLES_ON_ATTR(home_cpu(), .sample_period = LONG_PERIOD,
						     .pinned = 1);

	SKIP_IF(return, attr_missing(&attr));
	if (!root_missing()) {
		ASSERT_EQ(0, guard_start());
		/* To wait for other tasks after each move would leave too few periods. */
		take_precedence(true);
	}
	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
	self->fd = event_open(&attr, 0, -1, -1);
	ASSERT_LE(0, self->fd);
	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
}

FIXTURE_TEARDOWN(sample_period)
{
}

static void expect_every_sample(struct __test_metadata *_metadata, int fd,
				struct ring *ring, step_fn step)
{
	long long period = step_cycles(fd, step);
	int judged, missed = 0;

	ASSERT_LE(0, period);
	if (!period)
		SKIP(return, "the PMU does not count cycles here");

	/* No whole number of steps, so that periods end all over a step. */
	period = period * STEPS_IN_PERIOD + period / 7 + 100000;

	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
	judged = run_periods(fd, ring, stay, period, MIN_PERIODS, &missed);
	ASSERT_LE(0, judged);
	if (missed || judged < MIN_PERIODS)
		SKIP(return, "the PMU does not keep to a period even when left alone");

	judged = run_periods(fd, ring, step, period, PERIODS, &missed);
	ASSERT_LE(0, judged);
	TH_LOG("%d of %d periods of %lld cycles had no sample", missed, judged, period);
	ASSERT_EQ(0, missed);
	if (judged < MIN_PERIODS)
		SKIP(return, "this CPU stalls too often to tell periods apart");
}

TEST_F_TIMEOUT(sample_period, no_sample_is_lost_in_a_migration, TIME_LIMIT)
{
	if (other_cpu_like_home() < 0)
		SKIP(return, "needs two CPUs of one kind");
	expect_every_sample(_metadata, self->fd, &self->ring, migrate);
}

TEST_F_TIMEOUT(sample_period, no_sample_is_lost_in_a_disable, TIME_LIMIT)
{
	expect_every_sample(_metadata, self->fd, &self->ring, toggle);
}

TEST_F(sample_period, a_new_period_is_not_an_overflow)
{
#ifdef __powerpc__
	SKIP(return, "this driver starts a new period with an overflow");
#endif
	ASSERT_EQ(0, set_period(self->fd, LONG_PERIOD / 2));
	ASSERT_EQ(0, spin_on(home_cpu(), 10));

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, set_period(self->fd, LONG_PERIOD));
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, spin_on(home_cpu(), 10));

	EXPECT_LT(0, event_count(self->fd));
	EXPECT_EQ(0, ring_count(&self->ring, PERF_RECORD_SAMPLE));
}

FIXTURE(throttled) {
};

FIXTURE_SETUP(throttled)
{
	int err;

	SKIP_IF(return, hotplug_missing(0));
	SKIP_IF(return, hw_pmu_missing());
	err = knob_write("100", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, "perf_cpu_time_max_percent has fixed the sample rate");
	ASSERT_EQ(0, err);
}

FIXTURE_TEARDOWN(throttled)
{
	EXPECT_EQ(0, guard_restore());
}

/* A period so short that the next one ends inside the interrupt handler. */
static void expect_restarts(struct __test_metadata *_metadata, int members)
{
	struct perf_event_attr attr = CYCLES_ATTR(.sample_period = 1000, .disabled = 1);
	int fd = event_open(&attr, -1, home_cpu(), -1);
	__u64 deadline = now_ns() + PHASE_NS;
	int warnings = knob_read_int("/sys/kernel/warn_count");
	int throttles = 0;
	struct ring ring;

	ASSERT_LE(0, fd);
	attr.disabled = 0;
	while (members--)
		ASSERT_LE(0, event_open(&attr, -1, home_cpu(), fd));
	ASSERT_EQ(0, ring_map(&ring, fd, 4));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));

	/* To be throttled again, it must have sampled again. */
	while (throttles < 5 && now_ns() < deadline) {
		ASSERT_EQ(0, spin_on(home_cpu(), 5));
		throttles += ring_count(&ring, PERF_RECORD_THROTTLE);
	}
	close(fd);
	EXPECT_EQ(warnings, knob_read_int("/sys/kernel/warn_count"));
	if (!throttles)
		SKIP(return, "the PMU does not sample fast enough to be throttled");
	EXPECT_LE(5, throttles);
}

TEST_F(throttled, sampling_starts_again)
{
	expect_restarts(_metadata, 0);
}

/* Both overflow in one interrupt, and the first one's sample stops the second. */
TEST_F(throttled, group_that_overflows_together_starts_again)
{
	SKIP_IF(return, hw_pair_missing());
	expect_restarts(_metadata, 1);
}

#ifdef __x86_64__
TEST(precise_event_samples_or_is_refused)
{
	struct perf_event_attr attr = CYCLES_ON_ATTR(home_cpu(), .sample_period = 1000000,
						     .exclude_kernel = 1);
	__u64 deadline = now_ns() + PHASE_NS;
	int fd, samples = 0;
	struct ring ring;

	SKIP_IF(return, attr_missing(&attr));
	attr.precise_ip = 1;
	fd = event_open(&attr, 0, -1, -1);
#ifdef __x86_64__
	/* Where only some events have PEBS, retired loads are among them. */
	if (fd == -EINVAL) {
		attr.type = PERF_TYPE_RAW;
		attr.config = 0x81d0;
		fd = event_open(&attr, 0, -1, -1);
	}
#endif
	if (fd < 0) {
		/* AMD passes the event on to IBS, if it has that. */
		EXPECT_TRUE(fd == -EOPNOTSUPP || fd == -ENOENT || fd == -EINVAL);
		return;
	}
	ASSERT_EQ(0, ring_map(&ring, fd, 1));
	while (!samples && now_ns() < deadline) {
		ASSERT_EQ(0, spin_on(home_cpu(), 5));
		samples = ring_count(&ring, PERF_RECORD_SAMPLE);
	}
	EXPECT_LT(0, samples);
}
#endif

TEST_HARNESS_MAIN
