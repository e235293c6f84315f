// SPDX-License-Identifier: GPL-2.0-only
/* Each event counts a hit once, even if a reschedule interrupts that hit. */
#include <pthread.h>

#include "hotplug.h"
#include "marks.h"

#define NR_EVENTS	40
#define NR_TOGGLES	1000
/* A busy host makes each toggle slow. */
#define LONGEST		(3000 * MSEC)

/* Groups that these lead are scheduled apart, each with its leader's PMU. */
static const __u64 leader_configs[] = { PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_DUMMY };

#define NR_PMUS		ARRAY_SIZE(leader_configs)

FIXTURE(hits) {
	int unrelated[NR_PMUS];
	int toggles;
	bool done;
};

FIXTURE_VARIANT(hits) {
	bool whole_cpu;
};

FIXTURE_VARIANT_ADD(hits, tracepoint) { .whole_cpu = true };
FIXTURE_VARIANT_ADD(hits, page_fault) { .whole_cpu = false };

FIXTURE_SETUP(hits)
{
	SKIP_IF(return, root_missing() ?: marks_missing());
	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");
}

FIXTURE_TEARDOWN(hits)
{
}

static void *toggle(void *arg)
{
	FIXTURE_DATA(hits) * self = arg;

	for (int i = 0; !__atomic_load_n(&self->done, __ATOMIC_RELAXED); i++) {
		event_ioctl(self->unrelated[i % NR_PMUS], PERF_EVENT_IOC_ENABLE, 0);
		event_ioctl(self->unrelated[i % NR_PMUS], PERF_EVENT_IOC_DISABLE, 0);
		__atomic_add_fetch(&self->toggles, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST_F_TIMEOUT(hits, are_exact_while_other_events_are_enabled, TIME_LIMIT)
{
	int fds[NR_EVENTS], leaders[NR_PMUS], cpu = other_cpu(0), units = 0, wrong = 0;
	pid_t pid = variant->whole_cpu ? -1 : 0;
	long long expected;
	pthread_t thread;
	__u64 deadline;

	for (int i = 0; i < NR_PMUS; i++) {
		struct perf_event_attr attr = EVENT_ATTR(PERF_TYPE_SOFTWARE, leader_configs[i],
							 .disabled = 1);

		leaders[i] = event_open(&attr, pid, cpu, -1);
		/* Enabling a member takes its group off and puts it on again. */
		self->unrelated[i] = event_open(&attr, pid, cpu, leaders[i]);
		ASSERT_LE(0, self->unrelated[i]);
	}
	for (int i = 0; i < NR_EVENTS; i++) {
		fds[i] = event_open(&UNITS_ATTR(variant->whole_cpu), pid, cpu,
				    leaders[i % NR_PMUS]);
		ASSERT_LE(0, fds[i]);
	}

	/* The events count only on their CPU, so they all start and stop together. */
	for (int i = 0; i < NR_PMUS; i++)
		ASSERT_EQ(0, event_ioctl(leaders[i], PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, toggle, self));
	ASSERT_EQ(0, pin_to_cpu(cpu));
	/* Those that came before this task got there have interrupted nothing. */
	__atomic_store_n(&self->toggles, 0, __ATOMIC_RELAXED);
	deadline = now_ns() + LONGEST;
	while (__atomic_load_n(&self->toggles, __ATOMIC_RELAXED) < NR_TOGGLES &&
	       now_ns() < deadline) {
		ASSERT_EQ(0, make_units(variant->whole_cpu, 10));
		units += 10;
	}
	__atomic_store_n(&self->done, true, __ATOMIC_RELAXED);
	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
	ASSERT_EQ(0, pthread_join(thread, NULL));

	/* The task takes faults of its own too. */
	expected = variant->whole_cpu ? units : event_count(fds[0]);
	EXPECT_LE(units, expected);
	for (int i = 0; i < NR_EVENTS; i++)
		wrong += event_count(fds[i]) != expected;
	EXPECT_EQ(0, wrong);
}

TEST_HARNESS_MAIN
