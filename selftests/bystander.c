// SPDX-License-Identifier: GPL-2.0-only
/* An event is not rescheduled for one that does not compete with it. */
#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "test_pmu.h"

#define FAULTS		5
#define CGROUP_INNER	CGROUP_A "/inner"

/* The test stays on the CPU that the events watch. */
FIXTURE(software) {
	int cpu;
	struct ring ring;
};

FIXTURE_VARIANT(software) {
	bool pinned;
};

FIXTURE_VARIANT_ADD(software, flexible) {};
FIXTURE_VARIANT_ADD(software, pinned) { .pinned = true };

FIXTURE_SETUP(software)
{
	int fd;

	SKIP_IF(return, cgroup_missing());
	ASSERT_EQ(0, guard_mkdir(CGROUP_INNER));
	self->cpu = home_cpu();
	fd = event_open(&FAULTS_ATTR(.pinned = variant->pinned), -1, self->cpu, -1);
	ASSERT_LE(0, fd);
	ASSERT_EQ(0, ring_map(&self->ring, fd, 0));
}

FIXTURE_TEARDOWN(software)
{
	cgroup_enter(CGROUP_ROOT);
	guard_restore();
}

/* The user page is written each time that its event is scheduled in. */
static __u32 generation(struct ring *ring)
{
	return __atomic_load_n(&ring->page->lock, __ATOMIC_RELAXED);
}

static long long counted_of_faults(int fd)
{
	long long before = event_count(fd);

	return make_faults(FAULTS) ?: event_count(fd) - before;
}

TEST_F(software, stays_on_when_another_is_opened)
{
	__u32 before = generation(&self->ring);
	int fd = event_open(&FAULTS_ATTR(.pinned = variant->pinned), -1, self->cpu, -1);

	EXPECT_LE(FAULTS, counted_of_faults(fd));
	EXPECT_EQ(before, generation(&self->ring));
}

TEST_F(software, stays_on_when_a_group_is_enabled)
{
	__u32 before = generation(&self->ring);
	int leader, member;

	leader = event_open(&FAULTS_ATTR(.pinned = variant->pinned, .disabled = 1),
			    -1, self->cpu, -1);
	member = event_open(&FAULTS_ATTR(.disabled = 1), -1, self->cpu, leader);
	ASSERT_EQ(0, event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_LE(FAULTS, counted_of_faults(leader));
	ASSERT_EQ(0, event_ioctl(member, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_LE(FAULTS, counted_of_faults(member));
	EXPECT_EQ(before, generation(&self->ring));
}

TEST_F(software, stays_on_in_a_cgroup_switch)
{
	int fd = cgroup_event_open(&FAULTS_ATTR(.pinned = variant->pinned), CGROUP_A, self->cpu);
	__u32 before = generation(&self->ring);

	ASSERT_LE(0, fd);
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, cgroup_enter(i ? CGROUP_INNER : CGROUP_A));
		EXPECT_LE(FAULTS, counted_of_faults(fd));
		ASSERT_EQ(0, cgroup_enter(CGROUP_B));
		EXPECT_EQ(0, counted_of_faults(fd));
	}
	EXPECT_EQ(before, generation(&self->ring));
}

/* The context's time stops for the switch, so a clock that ran on would get ahead of it. */
TEST_F(software, goes_off_in_a_cgroup_switch_if_a_member_is_a_clock)
{
	int leader = event_open(&FAULTS_ATTR(.pinned = variant->pinned), -1, self->cpu, -1);
	int clock = event_open(&EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
			       -1, self->cpu, leader);
	struct ring ring;
	__u32 before;

	ASSERT_LE(0, clock);
	ASSERT_LE(0, cgroup_event_open(&FAULTS_ATTR(), CGROUP_A, self->cpu));
	ASSERT_EQ(0, ring_map(&ring, leader, 0));
	before = generation(&ring);
	ASSERT_EQ(0, cgroup_enter(CGROUP_A));
	EXPECT_NE(before, generation(&ring));
}

TEST_F(software, does_not_hide_a_member_that_loses_its_leader)
{
	int leader = cgroup_event_open(&FAULTS_ATTR(), CGROUP_A, self->cpu);
	int member = cgroup_member_open(&FAULTS_ATTR(), CGROUP_A, self->cpu, leader);

	ASSERT_EQ(0, cgroup_enter(CGROUP_A));
	ASSERT_EQ(0, close(leader));
	EXPECT_LE(FAULTS, counted_of_faults(member));
	ASSERT_EQ(0, cgroup_enter(CGROUP_B));
	EXPECT_EQ(0, counted_of_faults(member));
}

/* The first event of a context always reschedules. */
static int activate_cpu_context(void)
{
	return event_open(&FAULTS_ATTR(), -1, home_cpu(), -1);
}

FIXTURE(priority) {
};

FIXTURE_VARIANT(priority) {
	int task_events;
	bool pinned, exclusive;
};

FIXTURE_VARIANT_ADD(priority, flexible) { TEST_PMU_COUNTERS };
FIXTURE_VARIANT_ADD(priority, pinned) { TEST_PMU_COUNTERS, .pinned = true };
FIXTURE_VARIANT_ADD(priority, exclusive) { 1, .exclusive = true };

FIXTURE_SETUP(priority)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	ASSERT_LE(0, activate_cpu_context());
}

FIXTURE_TEARDOWN(priority)
{
}

TEST_F(priority, cpu_event_displaces_a_task_event_at_once)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int fds[TEST_PMU_COUNTERS], fd, left_out = 0;
	struct reading reading;

	attr.read_format = FORMAT_TIMES;
	for (int i = 0; i < variant->task_events; i++) {
		fds[i] = event_open(&attr, 0, -1, -1);
		ASSERT_LE(0, fds[i]);
	}
	attr.pinned = variant->pinned;
	attr.exclusive = variant->exclusive;
	fd = event_open(&attr, -1, home_cpu(), -1);
	ASSERT_LE(0, fd);

	/* A later context switch would put this right. */
	for (int i = 0; i < variant->task_events; i++) {
		ASSERT_EQ(0, event_read(fds[i], &reading));
		left_out += reading.running < reading.enabled;
	}
	EXPECT_LT(0, left_out);
	ASSERT_EQ(0, event_read(fd, &reading));
	EXPECT_LT(0, reading.running);
	EXPECT_EQ(reading.enabled, reading.running);
}

FIXTURE(hardware) {
	struct perf_event_attr attr;
};

FIXTURE_SETUP(hardware)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	ASSERT_LE(0, activate_cpu_context());
	self->attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
}

FIXTURE_TEARDOWN(hardware)
{
}

TEST_F(hardware, stays_on_when_another_fits)
{
	int fd = event_open(&self->attr, -1, home_cpu(), -1);
	struct ring ring;
	__u32 before;

	/* A software member writes its page whenever the group goes on. */
	fd = event_open(&FAULTS_ATTR(), -1, home_cpu(), fd);
	ASSERT_EQ(0, ring_map(&ring, fd, 0));
	before = generation(&ring);

	fd = event_open(&self->attr, -1, home_cpu(), -1);
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 3));
	EXPECT_EQ(3, event_count(fd));
	EXPECT_EQ(before, generation(&ring));
}

TEST_F(hardware, waiting_task_event_goes_on_with_a_new_cpu_event)
{
	int cpu_fd = event_open(&self->attr, -1, home_cpu(), -1);
	int fds[TEST_PMU_COUNTERS + 1];

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = event_open(&self->attr, 0, -1, -1);
		ASSERT_LE(0, fds[i]);
	}

	/* A context switch or a rotation also ends the wait, so try often. */
	for (int round = 1; round <= 20; round++) {
		ASSERT_EQ(0, event_ioctl(cpu_fd, PERF_EVENT_IOC_DISABLE, 0));
		for (int i = 0; i < 2; i++)
			ASSERT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0));
		for (int i = 0; i < 2; i++)
			ASSERT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0));
		ASSERT_EQ(0, event_ioctl(cpu_fd, PERF_EVENT_IOC_ENABLE, 0));

		ASSERT_EQ(0, test_pmu_count(TEST_PMU_PLAIN, 1));
		for (int i = 2; i < ARRAY_SIZE(fds); i++)
			ASSERT_EQ(round, event_count(fds[i]));
	}
}

TEST_HARNESS_MAIN
