// SPDX-License-Identifier: GPL-2.0-only
/* Where there are fewer samples or signals than overflows, the owner can tell. */
#include "sampling.h"
#include "test_pmu.h"

#define RATE_IS_FIXED	"perf_cpu_time_max_percent has fixed the sample rate"
#define OVERFLOWS	10

FIXTURE(rate) {
	struct ring ring;
};

FIXTURE_SETUP(rate)
{
	SKIP_IF(return, root_missing());
	ASSERT_EQ(0, guard_start());
}

FIXTURE_TEARDOWN(rate)
{
	EXPECT_EQ(0, guard_restore());
}

/* Spins until @ring has had some samples. Returns how many throttles came with them. */
static int throttles_among_samples(struct ring *ring)
{
	__u64 deadline = now_ns() + PATIENCE;
	struct perf_event_header *record;
	int samples = 0, throttles = 0;

	while (samples < OVERFLOWS) {
		if (now_ns() > deadline || spin_on(home_cpu(), 5))
			return -ETIMEDOUT;
		while ((record = ring_next(ring))) {
			samples += record->type == PERF_RECORD_SAMPLE;
			throttles += record->type == PERF_RECORD_THROTTLE;
		}
	}
	return throttles;
}

TEST_F(rate, throttling_shows_only_in_the_ring_of_the_leader)
{
	int leader, member, unled, led, err = knob_write("100", MAX_SAMPLE_RATE);
	struct ring leaders;

	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	ASSERT_EQ(0, err);
	leader = event_open(&FAULTS_ATTR(.disabled = 1), 0, -1, -1);
	member = event_open(&CLOCK_ATTR(.sample_period = MSEC / 5), 0, -1, leader);
	ASSERT_EQ(0, ring_map(&self->ring, member, 4));
	ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));
	unled = throttles_among_samples(&self->ring);

	ASSERT_EQ(0, ring_map(&leaders, leader, 4));
	ring_count(&self->ring, PERF_RECORD_SAMPLE);
	ASSERT_LE(0, throttles_among_samples(&self->ring));
	ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));
	led = ring_count(&leaders, PERF_RECORD_THROTTLE);
	if (unled > 0 && !led)
		SKIP(return, "this kernel throttles each member of a group by itself");
	EXPECT_EQ(0, unled);
	EXPECT_LT(0, led);
}

TEST_F(rate, slow_interrupts_lower_the_limit)
{
	int fd, samples = 0, cpu = home_cpu(), err;

	SKIP_IF(return, whole_pmu_missing());
	fd = event_open(&CYCLES_ON_ATTR(cpu, .sample_period = 1000000, .disabled = 1), 0, -1, -1);
	if (fd == -EOPNOTSUPP)
		SKIP(return, "the PMU does not sample cycles");
	ASSERT_EQ(0, ring_map(&self->ring, fd, 4));
	err = knob_write("1000000", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	/* Together, these allow an interrupt 10 nanoseconds. */
	ASSERT_EQ(0, err ?: knob_write("1", "/proc/sys/kernel/perf_cpu_time_max_percent"));
	ASSERT_EQ(0, spin_on(cpu, 20));
	EXPECT_EQ(1000000, knob_read_int(MAX_SAMPLE_RATE));

	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 50 && samples < OVERFLOWS; i++) {
		ASSERT_EQ(0, spin_on(cpu, 10));
		samples += ring_count(&self->ring, PERF_RECORD_SAMPLE);
	}
	/* Or it could lower the limit again after the guard has restored it. */
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	if (!samples)
		SKIP(return, "the PMU does not sample cycles");
	EXPECT_GT(1000000, knob_read_int(MAX_SAMPLE_RATE));
}

TEST_F(rate, short_clock_period_keeps_the_count_and_misses_samples)
{
	struct perf_event_attr attr = EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						 SAMPLING);
	int samples, fd = event_open(&attr, 0, -1, -1);
	struct reading reading;

	ASSERT_EQ(0, ring_map(&self->ring, fd, 4));
	EXPECT_TRUE(samples_at_rate(&self->ring, home_cpu()));
	ring_unmap(&self->ring);
	ASSERT_EQ(0, close(fd));

	fd = event_open(&EVENT_ATTR(attr.type, attr.config, .sample_period = 1000,
				    .read_format = FORMAT_TIMES, .disabled = 1), 0, -1, -1);
	ASSERT_EQ(0, ring_map(&self->ring, fd, 32));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?: spin_on(home_cpu(), 20) ?:
		     event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ?: event_read(fd, &reading));
	samples = ring_count(&self->ring, PERF_RECORD_SAMPLE);
	EXPECT_LT(0, samples);
	/* One in 10 microseconds, and a margin because the timer has another clock. */
	EXPECT_GE(reading.count / 9000, samples);
	EXPECT_LT(reading.running / 10 * 9, reading.count);
	EXPECT_GT(reading.running / 10 * 11, reading.count);
}

static int traps;

static void on_trap(int signo)
{
	__atomic_fetch_add(&traps, 1, __ATOMIC_RELAXED);
}

TEST_F(rate, overflows_in_one_system_call_give_one_sigtrap)
{
	int fd;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	ASSERT_NE(SIG_ERR, signal(SIGTRAP, on_trap));
	fd = event_open(&EVENT_ATTR(test_pmu_type(TEST_PMU_PLAIN), 0, .sample_period = 1,
				    .sigtrap = 1, .remove_on_exec = 1), 0, -1, -1);
	for (int i = 0; i < OVERFLOWS; i++)
		ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 1));
	EXPECT_EQ(OVERFLOWS, __atomic_exchange_n(&traps, 0, __ATOMIC_RELAXED));

	ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, OVERFLOWS));
	EXPECT_EQ(1, __atomic_load_n(&traps, __ATOMIC_RELAXED));
	EXPECT_EQ(2 * OVERFLOWS, event_count(fd));
	close(fd);
}

/* The kernel stops and starts such an event at each tick. */
TEST_F(rate, keeping_a_frequency_loses_no_count)
{
	__u64 deadline = now_ns() + PATIENCE, period = 0;
	struct sample *sample;
	int fd, rounds;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	fd = event_open(&EVENT_ATTR(test_pmu_type(TEST_PMU_PLAIN), 0, .freq = 1, .sample_freq = 100,
				    .sample_type = PERF_SAMPLE_PERIOD), 0, -1, -1);
	ASSERT_EQ(0, ring_map(&self->ring, fd, 4));
	/* The first period is 1. */
	for (rounds = 0; (rounds < 50 || period <= 1) && now_ns() < deadline; rounds++) {
		ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 100) ?: spin_on(home_cpu(), 1));
		while ((sample = (void *)ring_next(&self->ring))) {
			if (sample->header.type == PERF_RECORD_SAMPLE)
				period = sample->count;
		}
	}
	EXPECT_LT(1, period);
	EXPECT_EQ(rounds * 100, event_count(fd));
	ring_unmap(&self->ring);
	close(fd);
}

TEST_HARNESS_MAIN
