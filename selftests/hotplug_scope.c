// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event of a PMU that counts for a core or a package runs for as long as any
 * CPU of that scope is online. It is dormant while none is, and never counts for
 * another scope. A group that also counts for its own CPU waits for that one.
 */
#include "away.h"
#include "dormant.h"
#include "hotplug.h"
#include "hotplug_cgroup.h"
#include "marks.h"
#include "meter.h"
#include "notify.h"
#include "observe.h"

/* Long enough for a count that takes it in to break the meter's bound. */
#define AWAY_US		4000000
/* The events of these PMUs are numbered from 0. */
#define NR_CONFIGS	8

FIXTURE(scope) {
	struct perf_event_attr attr;
	double rate;
	/* A scope that the test does not run in, and its lowest and highest CPU */
	cpu_set_t cpus;
	int first;
	int last;
};

FIXTURE_VARIANT(scope) {
	const char *pmu;
	const char *topology;
	bool energy;
};

FIXTURE_VARIANT_ADD(scope, cstate_core) { "cstate_core", "core_cpus_list" };
FIXTURE_VARIANT_ADD(scope, cstate_pkg) { "cstate_pkg", "die_cpus_list" };
FIXTURE_VARIANT_ADD(scope, rapl) { "power", "die_cpus_list", .energy = true };

/* These events count while the CPUs are idle, so this waits and does not spin. */
static bool counts_within(int fd, __u64 patience)
{
	__u64 deadline = now_ns() + patience;
	struct reading before, after;

	if (event_read(fd, &before))
		return false;
	do {
		usleep(20000);
		if (event_read(fd, &after))
			return false;
		if (after.count > before.count && after.running > before.running)
			return true;
	} while (now_ns() < deadline);
	return false;
}

static bool find_scope(FIXTURE_DATA(scope) * self, const char *topology)
{
	int n;

	for (n = 0; (self->last = other_cpu(n)) >= 0; n++) {
		knob_read_cpus(&self->cpus, CPU_DIR "/cpu%d/topology/%s", self->last, topology);
		if (CPU_COUNT(&self->cpus) < 2 || CPU_ISSET(home_cpu(), &self->cpus))
			continue;
		while (!CPU_ISSET(self->first, &self->cpus))
			self->first++;
		return true;
	}
	return false;
}

static bool find_event(struct perf_event_attr *attr, int cpu)
{
	bool found;
	int fd;

	for (attr->config = 0; attr->config < NR_CONFIGS; attr->config++) {
		fd = event_open(attr, -1, cpu, -1);
		found = counts_within(fd, 200 * MSEC);
		close(fd);
		if (found)
			return true;
	}
	return false;
}

FIXTURE_SETUP(scope)
{
	int type = pmu_type(variant->pmu);

	if (type < 0)
		SKIP(return, "needs the %s PMU", variant->pmu);
	SKIP_IF(return, hotplug_missing(2));
	if (!find_scope(self, variant->topology))
		SKIP(return, "needs a second scope, with two CPUs");
	self->attr = EVENT_ATTR(type, 0, .read_format = FORMAT_TIMES,
				.allow_offline = SURVIVAL_BIT);
	if (!find_event(&self->attr, self->first))
		SKIP(return, "no event of this PMU counts");

	/* A residency counter ticks with the TSC at most. Power varies with the load. */
	self->rate = variant->energy ? 4 * top_rate(self->attr, self->first) :
				       top_rate(TSC_ATTR(), home_cpu());
	ASSERT_TRUE(self->rate > 0);
}

FIXTURE_TEARDOWN(scope)
{
	EXPECT_EQ(0, guard_restore());
}

static struct meter must_open(struct __test_metadata *_metadata, FIXTURE_DATA(scope) * self,
			      int cpu)
{
	struct meter m = { .fd = event_open(&self->attr, -1, cpu, -1), .rate = self->rate };

	ASSERT_LE(0, m.fd);
	ASSERT_EQ(0, meter_mark(&m));
	return m;
}

#define OPEN(cpu)	must_open(_metadata, self, cpu)

/* Takes the whole scope offline, and @last after the others. */
static int scope_offline(FIXTURE_DATA(scope) * self, int last)
{
	int cpu, err = 0;

	for (cpu = self->first; cpu <= self->last && !err; cpu++) {
		if (cpu != last && CPU_ISSET(cpu, &self->cpus))
			err = cpu_offline(cpu);
	}
	return err ?: cpu_offline(last);
}

/* These are macros so that a failure names the line of the test. */
#define EXPECT_STATE(m, state, dormant) ({				\
	struct meter *__m = (m);					\
									\
	meter_check(_metadata, __m);					\
	ASSERT_STREQ(state, event_fdinfo(__m->fd, "state"));		\
	EXPECT_STREQ(dormant, event_fdinfo(__m->fd, "dormant"));	\
	__m->fd;							\
})
#define EXPECT_COUNTING(m)	EXPECT_TRUE(counts_within(EXPECT_STATE(m, "active", "0"), PATIENCE))
#define EXPECT_DORMANT(m)	EXPECT_TRUE(stands_still(EXPECT_STATE(m, "inactive", "1")))

/* The PMU's "cpumask" names only one of the two. */
TEST_F_TIMEOUT(scope, moves_whichever_cpu_it_was_opened_on, TIME_LIMIT)
{
	struct meter on_first = OPEN(self->first), on_last = OPEN(self->last);

	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_COUNTING(&on_first);
	EXPECT_COUNTING(&on_last);

	ASSERT_EQ(0, cpu_online(self->last));
	ASSERT_EQ(0, cpu_offline(self->first));
	EXPECT_COUNTING(&on_first);
	EXPECT_COUNTING(&on_last);
}

TEST_F_TIMEOUT(scope, user_page_does_not_take_a_move_for_dormancy, TIME_LIMIT)
{
	struct meter m = OPEN(self->last);
	struct ring ring;

	ASSERT_EQ(0, ring_map(&ring, m.fd, 0));
	if (!ring.page->cap_user_time)
		SKIP(return, "user space cannot extrapolate the times here");
	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_TRUE(!!ring.page->cap_user_time);
}

/* The CPUs on which an hrtimer that calls @function is queued. */
static int timer_cpus(cpu_set_t *cpus, const char *function)
{
	FILE *file = fopen("/proc/timer_list", "r");
	char line[256];
	int cpu = 0;

	if (!file)
		return -errno;
	CPU_ZERO(cpus);
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "cpu: %d", &cpu) != 1 && strstr(line, function))
			CPU_SET(cpu, cpus);
	}
	fclose(file);
	return 0;
}

TEST_F_TIMEOUT(scope, outlasts_the_cpu_of_an_earlier_event, TIME_LIMIT)
{
	struct meter earlier = OPEN(self->first), m = OPEN(self->last);
	cpu_set_t cpus;
	int tries = 10;

	ASSERT_EQ(0, close(earlier.fd));
	ASSERT_EQ(0, cpu_offline(self->first));
	EXPECT_COUNTING(&m);
	if (!variant->energy)
		return;

	/* A timer reads the MSR before it wraps. It is not listed while it runs. */
	do {
		ASSERT_EQ(0, timer_cpus(&cpus, "rapl_hrtimer_handle"));
		CPU_AND(&cpus, &cpus, &self->cpus);
	} while (!CPU_COUNT(&cpus) && --tries);
	EXPECT_LT(0, CPU_COUNT(&cpus));
}

TEST_F_TIMEOUT(scope, moves_when_smt_is_turned_off, TIME_LIMIT)
{
	struct meter m;

	if (knob_read_int(CPU_DIR "/smt/active") != 1)
		SKIP(return, "needs SMT");
	m = OPEN(self->last);
	ASSERT_EQ(0, smt_off());
	if (cpu_is("online", self->last))
		SKIP(return, "CPU %d is not a second thread", self->last);
	EXPECT_COUNTING(&m);

	ASSERT_EQ(0, knob_write("on", CPU_DIR "/smt/control"));
	EXPECT_COUNTING(&m);
}

TEST_F_TIMEOUT(scope, moves_though_it_shares_a_buffer, TIME_LIMIT)
{
	struct meter m = OPEN(self->last);
	struct ring ring;
	int other;

	SKIP_IF(return, marks_missing());
	other = event_open(&MARKS_ATTR(.allow_offline = 1, .sample_period = 1), -1, self->last, -1);
	ASSERT_EQ(0, ring_map(&ring, other, 1));
	ASSERT_EQ(0, event_ioctl(m.fd, PERF_EVENT_IOC_SET_OUTPUT, other));

	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_COUNTING(&m);
	ASSERT_EQ(0, cpu_online(self->last));
	ASSERT_EQ(0, make_marks_on(self->last, 100));
	EXPECT_EQ(100, ring_count(&ring, PERF_RECORD_SAMPLE));
}

#define DUMMY_ATTR(...)	EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, __VA_ARGS__)

TEST_F_TIMEOUT(scope, moves_with_members_that_count_the_same_anywhere, TIME_LIMIT)
{
	struct meter m = OPEN(self->last);
	int clock = event_open(&CLOCK_ATTR(.read_format = FORMAT_TIMES), -1, self->last, m.fd);
	struct meter tsc = { .rate = top_rate(TSC_ATTR(), home_cpu()) };

	ASSERT_LE(0, clock);
	ASSERT_LE(0, event_open(&DUMMY_ATTR(), -1, self->last, m.fd));
	tsc.fd = event_open(&TSC_ATTR(.read_format = FORMAT_TIMES), -1, self->last, m.fd);
	ASSERT_EQ(0, meter_mark(&tsc));
	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_COUNTING(&m);
	EXPECT_COUNTING(&tsc);
	EXPECT_TRUE(counts_within(clock, PATIENCE));
}

TEST_F_TIMEOUT(scope, waits_with_a_member_that_counts_for_its_cpu, TIME_LIMIT)
{
	struct meter m = OPEN(self->last);
	int member;

	SKIP_IF(return, marks_missing());
	member = event_open(&MARKS_ATTR(), -1, self->last, m.fd);
	ASSERT_LE(0, member);

	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_STREQ("1", event_fdinfo(member, "dormant"));
	/* Nor does the first CPU of the scope to return take it. */
	ASSERT_EQ(0, scope_offline(self, self->first));
	ASSERT_EQ(0, cpu_online(self->first));
	EXPECT_STREQ("1", event_fdinfo(member, "dormant"));
	ASSERT_EQ(0, cpu_online(self->last));

	ASSERT_EQ(0, make_marks_on(self->last, 1000));
	ASSERT_EQ(0, make_marks_on(self->first, 3000));
	EXPECT_EQ(1000, event_count(member));
	EXPECT_COUNTING(&m);
}

TEST_F_TIMEOUT(scope, waits_with_a_member_that_watches_tasks, TIME_LIMIT)
{
	struct perf_event_attr members[] = {
		CLOCK_ATTR(.sample_period = 1000 * MSEC),
		DUMMY_ATTR(.comm = 1),
		WATCHPOINT_ATTR(),
	};
	struct meter m[ARRAY_SIZE(members)];

	SKIP_IF(return, attr_missing(&WATCHPOINT_ATTR()));
	for (int i = 0; i < ARRAY_SIZE(m); i++) {
		m[i] = OPEN(self->last);
		ASSERT_LE(0, event_open(&members[i], -1, self->last, m[i].fd));
	}

	ASSERT_EQ(0, cpu_offline(self->last));
	for (int i = 0; i < ARRAY_SIZE(m); i++)
		EXPECT_DORMANT(&m[i]);
	ASSERT_EQ(0, cpu_online(self->last));
	for (int i = 0; i < ARRAY_SIZE(m); i++)
		EXPECT_COUNTING(&m[i]);
}

TEST_F_TIMEOUT(scope, waits_with_a_leader_that_watches_a_cgroup, TIME_LIMIT)
{
	int leader, fd;

	SKIP_IF(return, cgroup_hotplug_missing());
	leader = cgroup_event_open(&CLOCK_ATTR(), CGROUP_ROOT, self->last);
	ASSERT_LE(0, leader);
	fd = event_open(&self->attr, -1, self->last, leader);
	ASSERT_LE(0, fd);

	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_STREQ("1", event_fdinfo(fd, "dormant"));
	ASSERT_EQ(0, cpu_online(self->last));
	EXPECT_TRUE(counts_within(fd, PATIENCE));
}

TEST_F_TIMEOUT(scope, resumes_from_a_new_baseline, TIME_LIMIT)
{
	struct meter m = OPEN(self->first);

	ASSERT_EQ(0, scope_offline(self, self->first));
	EXPECT_DORMANT(&m);
	EXPECT_LT(0, m.mark.count);
	usleep(AWAY_US);
	/* From this mark on, the time away fits into neither the count nor the times. */
	EXPECT_DORMANT(&m);
	ASSERT_EQ(0, cpu_online(self->first));
	EXPECT_COUNTING(&m);
}

TEST_F_TIMEOUT(scope, resumes_on_the_first_cpu_to_return, TIME_LIMIT)
{
	struct meter m = OPEN(self->first);

	ASSERT_EQ(0, scope_offline(self, self->first));
	EXPECT_DORMANT(&m);
	ASSERT_EQ(0, cpu_online(self->last));
	EXPECT_COUNTING(&m);

	/* And the other way round. */
	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_DORMANT(&m);
	ASSERT_EQ(0, cpu_online(self->first));
	EXPECT_COUNTING(&m);

	/* A second CPU changes nothing. */
	ASSERT_EQ(0, cpu_online(self->last));
	EXPECT_COUNTING(&m);
}

TEST_F_TIMEOUT(scope, resumes_though_survival_was_turned_off_meanwhile, TIME_LIMIT)
{
	struct meter m = OPEN(self->first), mixed = OPEN(self->first);

	SKIP_IF(return, survive_hotplug_missing());
	ASSERT_LE(0, event_open(&FAULTS_ATTR(), -1, self->first, mixed.fd));
	ASSERT_EQ(0, scope_offline(self, self->first));
	ASSERT_EQ(0, knob_write("0", SURVIVE_HOTPLUG));

	ASSERT_EQ(0, cpu_online(self->last));
	EXPECT_COUNTING(&m);
	EXPECT_DORMANT(&mixed);
	ASSERT_EQ(0, cpu_online(self->first));
	EXPECT_COUNTING(&mixed);
}

TEST_F_TIMEOUT(scope, takes_its_absence_to_the_next_cpu, TIME_LIMIT)
{
	struct meter m = OPEN(self->first);
	long long start;

	/* The next CPU has been away for longer than the event will be. */
	ASSERT_EQ(0, cpu_offline(self->last));
	sleep(1);
	start = clock_ns(CLOCK_BOOTTIME);
	ASSERT_EQ(0, scope_offline(self, self->first));
	usleep(ABSENCE_US);
	ASSERT_EQ(0, cpu_online(self->last));

	EXPECT_LE(ABSENCE, dormant_ns(m.fd));
	EXPECT_GE(clock_ns(CLOCK_BOOTTIME) - start, dormant_ns(m.fd));
}

TEST_F_TIMEOUT(scope, does_not_resume_in_another_scope, TIME_LIMIT)
{
	struct meter m = OPEN(self->first);
	int stranger;

	ASSERT_EQ(0, scope_offline(self, self->last));
	stranger = other_cpu(0);
	if (stranger < 0)
		SKIP(return, "needs a second CPU outside the scope");
	ASSERT_EQ(0, cpu_cycle(stranger));
	EXPECT_DORMANT(&m);
	ASSERT_EQ(0, cpu_online(self->first));
	EXPECT_COUNTING(&m);
}

TEST_F_TIMEOUT(scope, group_stays_whole, TIME_LIMIT)
{
	struct perf_event_attr attr = self->attr;
	struct meter leader = OPEN(self->last);
	struct group_reading before, after;
	int i, member;

	attr.read_format = PERF_FORMAT_GROUP;
	ASSERT_LE(0, event_open(&attr, -1, self->last, leader.fd));
	member = event_open(&attr, -1, self->last, leader.fd);

	/* It moves, goes dormant, and resumes on another CPU. */
	ASSERT_EQ(0, cpu_offline(self->last));
	ASSERT_EQ(0, scope_offline(self, self->first));
	ASSERT_EQ(3, group_read(member, &before));
	ASSERT_EQ(0, cpu_online(self->last));

	EXPECT_COUNTING(&leader);
	ASSERT_EQ(3, group_read(member, &after));
	for (i = 0; i < 3; i++)
		EXPECT_LT(before.count[i], after.count[i]);
}

TEST_F_TIMEOUT(scope, resumes_as_it_was_left, TIME_LIMIT)
{
	struct meter off = OPEN(self->first), closed = OPEN(self->first);
	struct meter turned_on = OPEN(self->first), turned_off = OPEN(self->first);
	long long count;

	ASSERT_EQ(0, event_ioctl(off.fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, event_ioctl(turned_on.fd, PERF_EVENT_IOC_DISABLE, 0));
	count = event_count(off.fd);

	ASSERT_EQ(0, scope_offline(self, self->first));
	ASSERT_EQ(0, event_ioctl(turned_on.fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, event_ioctl(turned_off.fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, close(closed.fd));
	ASSERT_EQ(0, cpu_online(self->last));

	EXPECT_COUNTING(&turned_on);
	EXPECT_STREQ("off", event_fdinfo(turned_off.fd, "state"));
	EXPECT_TRUE(stands_still(turned_off.fd));
	EXPECT_STREQ("off", event_fdinfo(off.fd, "state"));
	EXPECT_EQ(count, event_count(off.fd));

	ASSERT_EQ(0, event_ioctl(off.fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_COUNTING(&off);
}

TEST_F_TIMEOUT(scope, nothing_polls_or_signals, TIME_LIMIT)
{
	struct meter m;
	int edge;

	SKIP_IF(return, notify_state_missing());
	self->attr.notify_state = 1;
	m = OPEN(use_cpu(self->last));
	ASSERT_EQ(0, arm_signals(m.fd));
	edge = epoll_watch(m.fd, EPOLLET);
	ASSERT_LE(0, edge);

	ASSERT_EQ(0, cpu_offline(self->last));
	ASSERT_EQ(0, scope_offline(self, self->first));
	EXPECT_EQ(0, poll_now(m.fd));
	ASSERT_EQ(0, cpu_online(self->last));

	EXPECT_SIGNALS("", m.fd);
	EXPECT_EQ(0, epoll_events(edge, 0));
	EXPECT_COUNTING(&m);
}

/* The kernel cannot tell the scope of a CPU that is offline. */
TEST_F_TIMEOUT(scope, allow_offline_needs_an_online_cpu, TIME_LIMIT)
{
	struct meter m;

	SKIP_IF(return, allow_offline_missing());
	self->attr.allow_offline = 1;
	m = OPEN(self->last);

	ASSERT_EQ(0, cpu_offline(self->last));
	EXPECT_EQ(-ENODEV, event_open(&self->attr, -1, self->last, -1));
	ASSERT_EQ(0, scope_offline(self, self->first));
	EXPECT_EQ(-ENODEV, event_open(&self->attr, -1, self->first, -1));
	EXPECT_DORMANT(&m);

	ASSERT_EQ(0, cpu_online(self->last));
	EXPECT_COUNTING(&m);
}

/* The scope of the CPU that stays online loses power with the others. */
TEST_F_TIMEOUT(scope, every_scope_survives_a_suspend, TIME_LIMIT)
{
	int i, cpus[] = { self->first, self->last, home_cpu(), home_cpu() };
	struct meter m[ARRAY_SIZE(cpus)];
	cpu_set_t home;

	SKIP_IF(return, suspend_missing());
	/* The last is another CPU of that scope, if it has one. */
	knob_read_cpus(&home, CPU_DIR "/cpu%d/topology/%s", home_cpu(), variant->topology);
	for (i = 0; i < CPU_SETSIZE; i++) {
		if (CPU_ISSET(i, &home))
			cpus[ARRAY_SIZE(cpus) - 1] = i;
	}

	for (i = 0; i < ARRAY_SIZE(cpus); i++)
		m[i] = OPEN(cpus[i]);
	ASSERT_EQ(0, suspend_cycle());
	for (i = 0; i < ARRAY_SIZE(cpus); i++)
		EXPECT_COUNTING(&m[i]);
}

TEST_HARNESS_MAIN
