// SPDX-License-Identifier: GPL-2.0-only
/* CPU hotplug must not corrupt perf, whether or not events survive it. */
#include "hotplug.h"
#include "test_pmu.h"

FIXTURE(hotplug) {
	int cpu;
};

FIXTURE_SETUP(hotplug)
{
	SKIP_IF(return, hotplug_missing(1));
	self->cpu = other_cpu(0);
}

FIXTURE_TEARDOWN(hotplug)
{
	EXPECT_EQ(0, guard_restore());
}

/*
 * A leader that hotplug has detached does not dissolve its group when it is
 * closed, so it must not get one. Hotplug always detaches the events of this PMU.
 */
TEST_F(hotplug, only_a_live_leader_takes_members)
{
	struct perf_event_attr attr;
	int leader;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	leader = event_open(&attr, -1, self->cpu, -1);
	ASSERT_LE(0, leader);
	ASSERT_LE(0, event_open(&attr, -1, self->cpu, leader));

	ASSERT_EQ(0, cpu_cycle(self->cpu));
	EXPECT_EQ(-ENODEV, event_open(&attr, -1, self->cpu, leader));
	EXPECT_EQ(-ENODEV, event_open(&FAULTS_ATTR(), -1, self->cpu, leader));
}

/* Whether or not a software leader outlasts its CPU, a member that it accepts has to count. */
TEST_F(hotplug, software_leader_takes_only_members_that_count)
{
	int leader = event_open(&FAULTS_ATTR(), -1, self->cpu, -1), member;

	ASSERT_LE(0, leader);
	ASSERT_EQ(0, cpu_cycle(self->cpu));
	member = event_open(&FAULTS_ATTR(), -1, self->cpu, leader);
	if (member == -ENODEV)
		return;

	ASSERT_LE(0, member);
	ASSERT_EQ(0, make_faults_on(self->cpu, 10));
	EXPECT_LE(10, event_count(member));
}

TEST_F(hotplug, scoped_events_move_as_they_are)
{
	struct perf_event_attr attr;
	int fd, disabled, cpu;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	attr = test_pmu_attr(TEST_PMU_SCOPED, 0);
	cpu = test_pmu_scope_cpu();
	if (knob_read_int(CPU_DIR "/cpu%d/online", cpu) != 1)
		SKIP(return, "CPU %d cannot be taken offline", cpu);
	if (cpu == home_cpu())
		ASSERT_EQ(0, pin_to_cpu(self->cpu));
	fd = event_open(&attr, -1, cpu, -1);
	ASSERT_LE(0, fd);
	disabled = event_open(&attr, -1, cpu, -1);
	ASSERT_EQ(0, event_ioctl(disabled, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_SCOPED, 30));

	ASSERT_EQ(0, cpu_offline(cpu));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_SCOPED, 200));
	EXPECT_EQ(230, event_count(fd));
	EXPECT_EQ(0, event_count(disabled));

	ASSERT_EQ(0, event_ioctl(disabled, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, test_pmu_count(TEST_PMU_SCOPED, 7));
	EXPECT_EQ(7, event_count(disabled));
}

/*
 * The hotplug thread runs before perf hears of its CPU. If no other software
 * event exists, this one must still find a hash list to be added to.
 */
TEST_F(hotplug, software_event_on_the_hotplug_thread)
{
	struct perf_event_attr attr = FAULTS_ATTR(.pinned = 1, .read_format = FORMAT_TIMES);
	pid_t thread = cpu_kthread("cpuhp", self->cpu);
	struct reading reading;
	int fd;

	if (thread < 0)
		SKIP(return, "kernel threads are not visible");
	ASSERT_EQ(0, cpu_offline(self->cpu));
	fd = event_open(&attr, thread, -1, -1);
	ASSERT_LE(0, fd);
	ASSERT_EQ(0, cpu_online(self->cpu));

	/* A pinned event that failed even once reads as end of file. */
	ASSERT_EQ(0, event_read(fd, &reading));
	EXPECT_LT(0, reading.running);
}

#define NR_RIVALS	4

FIXTURE(mux) {
	int cpu;
	char knob[128];
};

FIXTURE_SETUP(mux)
{
	SKIP_IF(return, hotplug_missing(1));
	SKIP_IF(return, hw_pmu_missing());
	self->cpu = other_cpu(0);

	snprintf(self->knob, sizeof(self->knob), PMU_DIR "/%s/perf_event_mux_interval_ms",
		 core_pmu(self->cpu));
	if (access(self->knob, W_OK))
		SKIP(return, "cannot find the core PMU in sysfs");
}

FIXTURE_TEARDOWN(mux)
{
	EXPECT_EQ(0, guard_restore());
}

/* Exclusive events have to take turns, however many counters there are. */
static void open_rivals(struct __test_metadata *_metadata, int cpu, int *fds)
{
	struct perf_event_attr attr = CYCLES_ATTR(.exclusive = 1, .exclude_kernel = 1,
						  .read_format = FORMAT_TIMES);
	int i;

	for (i = 0; i < NR_RIVALS; i++) {
		fds[i] = event_open(&attr, -1, cpu, -1);
		ASSERT_LE(0, fds[i]);
	}
}

static void close_rivals(const int *fds)
{
	int i;

	for (i = 0; i < NR_RIVALS; i++)
		close(fds[i]);
}

/* A pending timer moves off a dying CPU, and must not rotate it from afar. */
TEST_F(mux, rotates_after_a_quick_cycle)
{
	int there[NR_RIVALS], here[NR_RIVALS], home = home_cpu();
	__u64 expiry;

	/* Leave the timer running, with two seconds to go. */
	open_rivals(_metadata, self->cpu, there);
	ASSERT_EQ(0, nr_stalled(self->cpu, there, NR_RIVALS));
	ASSERT_EQ(0, knob_write("2000", "%s", self->knob));
	ASSERT_EQ(0, spin_on(self->cpu, 50));
	expiry = now_ns() + 2000 * MSEC;

	ASSERT_EQ(0, cpu_offline(self->cpu));
	close_rivals(there);
	ASSERT_EQ(0, cpu_online(self->cpu));

	ASSERT_EQ(0, knob_write("4", "%s", self->knob));
	open_rivals(_metadata, self->cpu, there);
	open_rivals(_metadata, home, here);
	while (now_ns() < expiry)
		usleep(50000);

	EXPECT_EQ(0, nr_stalled(self->cpu, there, NR_RIVALS));
	EXPECT_EQ(0, nr_stalled(home, here, NR_RIVALS));
}

TEST_F(mux, interval_reaches_an_offline_cpu)
{
	int fds[NR_RIVALS];
	__u64 start;

	ASSERT_EQ(0, knob_write("4", "%s", self->knob));
	ASSERT_EQ(0, cpu_offline(self->cpu));
	ASSERT_EQ(0, knob_write("600", "%s", self->knob));
	ASSERT_EQ(0, cpu_online(self->cpu));

	/* It takes three rotations for all to run: two whole intervals. */
	open_rivals(_metadata, self->cpu, fds);
	start = now_ns();
	EXPECT_EQ(0, nr_stalled(self->cpu, fds, NR_RIVALS));
	EXPECT_LE(1000 * MSEC, now_ns() - start);
}

TEST_HARNESS_MAIN
