// SPDX-License-Identifier: GPL-2.0-only
/* An event that is throttled, or waits for a counter, gets its turn again. */
#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "test_pmu.h"

#define RATE_IS_FIXED	"perf_cpu_time_max_percent has fixed the sample rate"

FIXTURE(throttled) {
};

/* The PMU of a counter that is read with each sample of a clock. */
FIXTURE_VARIANT(throttled) {
	const char *pmu;
};

FIXTURE_VARIANT_ADD(throttled, core_pmu) { TEST_PMU_PLAIN };
FIXTURE_VARIANT_ADD(throttled, pmu_without_interrupt) { TEST_PMU_SCOPED };

FIXTURE_SETUP(throttled)
{
	int err;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	err = knob_write("100", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	ASSERT_EQ(0, err);
}

FIXTURE_TEARDOWN(throttled)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(throttled, group_starts_again)
{
	struct perf_event_attr counter = test_pmu_attr(variant->pmu, 0);
	int clock, throttles = 0, cpu = test_pmu_scope_cpu();
	__u64 deadline = now_ns() + PATIENCE;
	struct ring ring;

	clock = event_open(&CLOCK_ATTR(.sample_period = MSEC, .disabled = 1), -1, cpu, -1);
	ASSERT_LE(0, clock);
	ASSERT_LE(0, event_open(&counter, -1, cpu, clock));
	ASSERT_EQ(0, ring_map(&ring, clock, 4));
	ASSERT_EQ(0, event_ioctl(clock, PERF_EVENT_IOC_ENABLE, 0));

	/* To be throttled again, it must have been restarted. */
	while (throttles < 5 && now_ns() < deadline) {
		ASSERT_EQ(0, spin_on(cpu, 5));
		throttles += ring_count(&ring, PERF_RECORD_THROTTLE);
	}
	EXPECT_LE(5, throttles);
}

FIXTURE(clock) {
};

FIXTURE_VARIANT(clock) {
	__u64 config;
};

FIXTURE_VARIANT_ADD(clock, cpu_clock) { PERF_COUNT_SW_CPU_CLOCK };
FIXTURE_VARIANT_ADD(clock, task_clock) { PERF_COUNT_SW_TASK_CLOCK };

FIXTURE_SETUP(clock)
{
	int err;

	SKIP_IF(return, root_missing());
	err = knob_write("100", MAX_SAMPLE_RATE);
	if (err == -EINVAL)
		SKIP(return, RATE_IS_FIXED);
	ASSERT_EQ(0, err);
}

FIXTURE_TEARDOWN(clock)
{
	EXPECT_EQ(0, guard_restore());
}

#define NR_THROTTLES	30

/* Spins on this CPU until @ring has had that many. Returns for how long they held its event. */
static long long spin_throttled(struct ring *ring)
{
	__u64 deadline = now_ns() + PATIENCE, since = 0, held = 0;
	struct {
		struct perf_event_header header;
		__u64 time;
	} *record;
	int throttles = 0;

	while (throttles < NR_THROTTLES) {
		if (now_ns() > deadline || spin_on(home_cpu(), 50))
			return -ETIMEDOUT;
		while ((record = (void *)ring_next(ring))) {
			if (record->header.type == PERF_RECORD_THROTTLE)
				since = record->time;
			if (record->header.type == PERF_RECORD_UNTHROTTLE) {
				held += record->time - since;
				throttles++;
			}
		}
	}
	return held;
}

#define SAMPLING_CLOCK(...)							\
	EVENT_ATTR(PERF_TYPE_SOFTWARE, variant->config, .sample_period = MSEC / 5, \
		   .read_format = FORMAT_TIMES, __VA_ARGS__)

TEST_F(clock, keeps_time_while_throttled)
{
	int fd = event_open(&SAMPLING_CLOCK(.disabled = 1), 0, -1, -1);
	struct reading reading;
	struct ring ring;

	ASSERT_EQ(0, ring_map(&ring, fd, 4));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_LT(0, spin_throttled(&ring));

	ASSERT_EQ(0, event_read(fd, &reading));
	EXPECT_LT(reading.running / 10 * 9, reading.count);
	EXPECT_GT(reading.running / 10 * 11, reading.count);
}

/* Where a group is throttled as a whole, only its leader gets the records. */
static const char *group_throttle_missing(void)
{
	int leader = event_open(&FAULTS_ATTR(), 0, -1, -1);
	int member = event_open(&CLOCK_ATTR(.sample_period = MSEC / 5), 0, -1, leader);
	struct ring ring;
	bool alone;

	alone = !ring_map(&ring, member, 4) && !spin_on(home_cpu(), 50) &&
		ring_count(&ring, PERF_RECORD_THROTTLE);
	event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);

	return alone ? "this kernel throttles each member of a group by itself" : NULL;
}

TEST_F(clock, stops_with_its_throttled_group)
{
	struct reading reading;
	struct ring ring;
	long long held;
	int fds[2];

	SKIP_IF(return, group_throttle_missing());
	fds[0] = event_open(&SAMPLING_CLOCK(.disabled = 1), -1, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&ring, fds[0], 4));
	fds[1] = event_open(&EVENT_ATTR(PERF_TYPE_SOFTWARE, variant->config,
					.read_format = FORMAT_TIMES), -1, home_cpu(), fds[0]);
	ASSERT_EQ(0, event_ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0));
	held = spin_throttled(&ring);
	ASSERT_LT(0, held);

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, event_read(fds[i], &reading));
		EXPECT_GT(reading.running - held / 2, reading.count);
		/* It ran for a period before each throttle. */
		EXPECT_LT(NR_THROTTLES * MSEC / 10, reading.count);
	}
}

/* No context switch restarts the events of a CPU. */
TEST_F(clock, starts_again_as_a_member_of_a_software_group)
{
	const __u64 leaders[] = { PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_PAGE_FAULTS };
	int leader, member;
	struct ring ring;

	for (int i = 0; i < ARRAY_SIZE(leaders); i++) {
		leader = event_open(&EVENT_ATTR(PERF_TYPE_SOFTWARE, leaders[i], .disabled = 1),
				    -1, home_cpu(), -1);
		ASSERT_EQ(0, ring_map(&ring, leader, 4));
		member = event_open(&SAMPLING_CLOCK(), -1, home_cpu(), leader);
		ASSERT_EQ(0, event_ioctl(member, PERF_EVENT_IOC_SET_OUTPUT, leader));
		ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));

		EXPECT_LT(0, spin_throttled(&ring));
		EXPECT_LT(NR_THROTTLES * MSEC / 10, event_count(member));
		ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));
	}
}

/* The clock is throttled for most of the time, so most rounds close it then. */
TEST_F(clock, lets_its_member_start_again_when_it_is_closed)
{
	int leader, member, cpu = home_cpu();
	long long before;

	for (int round = 0; round < 5; round++) {
		leader = event_open(&SAMPLING_CLOCK(), -1, cpu, -1);
		member = event_open(&FAULTS_ATTR(), -1, cpu, leader);
		ASSERT_EQ(0, spin_on(cpu, 15));
		ASSERT_EQ(0, close(leader));
		ASSERT_EQ(0, spin_on(cpu, 50));

		before = event_count(member);
		ASSERT_EQ(0, make_faults(100));
		EXPECT_LE(before + 100, event_count(member));
		ASSERT_EQ(0, close(member));
	}
}

/* Nothing reads the member until the end, and it counts for a period in each round. */
TEST_F(clock, keeps_the_count_of_an_energy_member)
{
	struct perf_event_attr energy = EVENT_ATTR(pmu_type("power"), 0x2);
	struct perf_event_attr clock = SAMPLING_CLOCK(.disabled = 1);
	int leader, member, alone, cpu = home_cpu();
	struct reading reading;
	long long expected;
	struct ring ring;

	alone = pmu_type("power") < 0 ? -ENOENT : event_open(&energy, -1, cpu, -1);
	if (alone < 0)
		SKIP(return, "needs the power PMU");
	leader = event_open(&clock, -1, cpu, -1);
	member = event_open(&energy, -1, cpu, leader);
	ASSERT_EQ(0, ring_map(&ring, leader, 4));
	ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_LT(0, spin_throttled(&ring));
	ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));

	ASSERT_EQ(0, event_read(leader, &reading));
	expected = (double)event_count(alone) * reading.count / reading.enabled;
	EXPECT_LT(expected / 2, event_count(member));
}

/* Cycles for each microsecond of the clock, in a group of those two. */
static long long cycles_per_us(int leader)
{
	struct group_reading group;

	if (group_read(leader, &group) != 2 || !group.count[1])
		return -ENODATA;
	return group.count[0] * 1000 / group.count[1];
}

TEST_F(clock, covers_the_same_time_as_throttled_cycles)
{
	struct perf_event_attr cycles = CYCLES_ATTR(.read_format = PERF_FORMAT_GROUP,
						    .disabled = 1);
	struct perf_event_attr clock = EVENT_ATTR(PERF_TYPE_SOFTWARE, variant->config);
	int fd, cpu = home_cpu();
	long long usual, rate;
	struct ring ring;

	SKIP_IF(return, hw_pmu_missing());
	SKIP_IF(return, group_throttle_missing());
	fd = event_open(&cycles, -1, cpu, -1);
	ASSERT_LE(0, event_open(&clock, -1, cpu, fd));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, spin_on(cpu, 100));
	usual = cycles_per_us(fd);
	ASSERT_LT(0, usual);
	ASSERT_EQ(0, close(fd));

	cycles.sample_period = 2000000;
	cycles.sample_type = PERF_SAMPLE_READ;
	fd = event_open(&cycles, -1, cpu, -1);
	if (fd == -EOPNOTSUPP)
		SKIP(return, "the PMU does not sample cycles");
	ASSERT_LE(0, event_open(&clock, -1, cpu, fd));
	ASSERT_EQ(0, ring_map(&ring, fd, 4));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	if (spin_throttled(&ring) < 0)
		SKIP(return, "the PMU does not sample cycles");

	rate = cycles_per_us(fd);
	EXPECT_LT(usual / 3 * 2, rate);
	EXPECT_GT(usual / 2 * 3, rate);
}

/*
 * A group that needs every counter never fits beside a pinned event, and no
 * hardware event behind it in the queue is tried. So it has to be rotated.
 */
FIXTURE(blocked) {
	struct perf_event_attr attr;
	int cpu;
};

FIXTURE_VARIANT(blocked) {
	bool cgroup;
};

FIXTURE_VARIANT_ADD(blocked, by_a_cgroup_group) { .cgroup = true };
FIXTURE_VARIANT_ADD(blocked, by_a_group_for_one_cpu) { .cgroup = false };

FIXTURE_SETUP(blocked)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	SKIP_IF(return, variant->cgroup ? cgroup_missing() : NULL);
	self->cpu = home_cpu();
	self->attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	self->attr.read_format = FORMAT_TIMES;

	self->attr.pinned = 1;
	ASSERT_LE(0, event_open(&self->attr, -1, self->cpu, -1));
	self->attr.pinned = 0;
}

FIXTURE_TEARDOWN(blocked)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(blocked, event_gets_a_counter)
{
	__u64 deadline = now_ns() + PATIENCE;
	struct reading reading;
	int fd, leader = -1;

	for (int i = 0; i < TEST_PMU_COUNTERS; i++) {
		fd = variant->cgroup ?
		     cgroup_member_open(&self->attr, CGROUP_ROOT, self->cpu, leader) :
		     event_open(&self->attr, 0, self->cpu, leader);
		ASSERT_LE(0, fd);
		if (!i)
			leader = fd;
	}
	fd = variant->cgroup ? event_open(&self->attr, -1, self->cpu, -1) :
			       event_open(&self->attr, 0, -1, -1);
	ASSERT_LE(0, fd);

	do {
		ASSERT_EQ(0, spin_on(self->cpu, 5));
		ASSERT_EQ(0, event_read(fd, &reading));
	} while (!reading.running && now_ns() < deadline);
	EXPECT_LT(0, reading.running);
}

TEST_HARNESS_MAIN
