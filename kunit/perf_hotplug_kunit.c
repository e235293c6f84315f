// SPDX-License-Identifier: GPL-2.0
/*
 * In-kernel counters on a CPU that goes offline.
 */

#include <linux/hw_breakpoint.h>

#include "perf_kunit.h"

static struct test_pmu * const hotplug = &test_pmus[TEST_PMU_HOTPLUG];
static struct test_pmu * const plain = &test_pmus[TEST_PMU_PLAIN];
static struct test_pmu * const scoped = &test_pmus[TEST_PMU_SCOPED];

static struct perf_event *create_survivor(struct kunit *test, int cpu)
{
	return perf_kunit_create(test, PERF_KUNIT_ATTR(hotplug, .allow_offline = 1), cpu);
}

static int create_error(struct kunit *test, struct perf_event_attr *attr, int cpu)
{
	return PTR_ERR_OR_ZERO(perf_kunit_try_create(test, attr, cpu));
}

static void survives_with_allow_offline(struct kunit *test)
{
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event *event = create_survivor(test, cpu);
	u64 enabled[3], running[3];

	perf_kunit_count(test, hotplug, cpu, 3);
	perf_kunit_offline(test, cpu);

	KUNIT_EXPECT_EQ(test, event->state, PERF_EVENT_STATE_INACTIVE);
	KUNIT_EXPECT_EQ(test, perf_event_read_value(event, &enabled[0], &running[0]), 3);
	schedule_timeout_uninterruptible(2);
	KUNIT_EXPECT_EQ(test, perf_event_read_value(event, &enabled[1], &running[1]), 3);
	KUNIT_EXPECT_EQ(test, enabled[1], enabled[0]);
	KUNIT_EXPECT_EQ(test, running[1], running[0]);

	perf_kunit_online(test, cpu);
	perf_kunit_count(test, hotplug, cpu, 4);
	schedule_timeout_uninterruptible(2);

	KUNIT_EXPECT_EQ(test, perf_event_read_value(event, &enabled[2], &running[2]), 7);
	KUNIT_EXPECT_GT(test, running[2], running[1]);
	KUNIT_EXPECT_EQ(test, enabled[2], running[2]);
}

static void expect_detached(struct kunit *test, struct test_pmu *tp)
{
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event *event = perf_kunit_create(test, PERF_KUNIT_ATTR(tp), cpu);
	struct perf_event *survivor = create_survivor(test, cpu);

	perf_kunit_count(test, tp, cpu, 3);
	perf_kunit_offline(test, cpu);
	perf_kunit_online(test, cpu);
	perf_event_enable(event);
	perf_kunit_count(test, tp, cpu, 4);

	KUNIT_EXPECT_FALSE(test, event->attach_state & PERF_ATTACH_CONTEXT);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(event), 3);
	KUNIT_EXPECT_EQ(test, survivor->state, PERF_EVENT_STATE_ACTIVE);
}

static void detached_without_allow_offline(struct kunit *test)
{
	expect_detached(test, hotplug);
}

static void detached_without_capability(struct kunit *test)
{
	expect_detached(test, plain);
}

static void allow_offline_needs_capability(struct kunit *test)
{
	struct perf_event_attr *plain_attr = PERF_KUNIT_ATTR(plain, .allow_offline = 1);
	struct perf_event_attr *scoped_attr = PERF_KUNIT_ATTR(scoped, .allow_offline = 1);
	int cpu = perf_kunit_cpu(test, 0);

	KUNIT_EXPECT_EQ(test, create_error(test, plain_attr, cpu), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, create_error(test, scoped_attr, cpu), -EOPNOTSUPP);

	perf_kunit_offline(test, cpu);
	KUNIT_EXPECT_EQ(test, create_error(test, plain_attr, cpu), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, create_error(test, PERF_KUNIT_ATTR(plain), cpu), -ENODEV);
}

static void created_while_offline(struct kunit *test)
{
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event *event;
	u64 enabled, running;

	perf_kunit_offline(test, cpu);
	KUNIT_EXPECT_EQ(test, create_error(test, PERF_KUNIT_ATTR(hotplug), cpu), -ENODEV);

	event = create_survivor(test, cpu);
	schedule_timeout_uninterruptible(2);
	KUNIT_EXPECT_EQ(test, perf_event_read_value(event, &enabled, &running), 0);
	KUNIT_EXPECT_EQ(test, enabled, 0);
	KUNIT_EXPECT_EQ(test, running, 0);

	perf_kunit_online(test, cpu);
	perf_kunit_count(test, hotplug, cpu, 5);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(event), 5);
}

static void released_while_offline(struct kunit *test)
{
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event *event = create_survivor(test, cpu);

	perf_kunit_offline(test, cpu);
	perf_kunit_release(test, event);
	KUNIT_EXPECT_EQ(test, atomic_read(&hotplug->nr_events), 0);
	perf_kunit_online(test, cpu);

	/* The counter that it had is free again. */
	for (int i = 0; i < TEST_PMU_COUNTERS; i++) {
		event = perf_kunit_create(test, PERF_KUNIT_ATTR(hotplug, .pinned = 1), cpu);
		KUNIT_EXPECT_EQ(test, event->state, PERF_EVENT_STATE_ACTIVE);
	}
}

static void controlled_while_offline(struct kunit *test)
{
	struct perf_event_attr *attr = PERF_KUNIT_ATTR(hotplug, .allow_offline = 1);
	struct perf_event *enabled, *disabled, *paused, *limited;
	int cpu = perf_kunit_cpu(test, 0);

	disabled = perf_kunit_create(test, attr, cpu);
	paused = perf_kunit_create(test, attr, cpu);
	attr->disabled = 1;
	enabled = perf_kunit_create(test, attr, cpu);
	attr->sample_period = 1000;
	limited = perf_kunit_create(test, attr, cpu);

	perf_kunit_count(test, hotplug, cpu, 3);
	perf_kunit_offline(test, cpu);

	perf_event_enable(enabled);
	perf_event_disable(disabled);
	KUNIT_EXPECT_EQ(test, perf_event_pause(paused, true), 3);
	KUNIT_EXPECT_EQ(test, perf_event_period(limited, 4), 0);
	KUNIT_EXPECT_EQ(test, perf_event_refresh(limited, 1), 0);

	perf_kunit_online(test, cpu);
	perf_kunit_count(test, hotplug, cpu, 10);

	KUNIT_EXPECT_EQ(test, perf_kunit_value(enabled), 10);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(disabled), 3);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(paused), 0);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(limited), 4);
}

static void pinned_can_fail_on_resume(struct kunit *test)
{
	struct perf_event_attr *attr = PERF_KUNIT_ATTR(hotplug, .allow_offline = 1, .pinned = 1);
	struct perf_event *first[TEST_PMU_COUNTERS], *last;
	int cpu = perf_kunit_cpu(test, 0);

	for (int i = 0; i < TEST_PMU_COUNTERS; i++)
		first[i] = perf_kunit_create(test, attr, cpu);

	perf_kunit_offline(test, cpu);
	last = perf_kunit_create(test, attr, cpu);
	KUNIT_EXPECT_EQ(test, last->state, PERF_EVENT_STATE_INACTIVE);
	perf_kunit_online(test, cpu);

	for (int i = 0; i < TEST_PMU_COUNTERS; i++)
		KUNIT_EXPECT_EQ(test, first[i]->state, PERF_EVENT_STATE_ACTIVE);
	KUNIT_EXPECT_EQ(test, last->state, PERF_EVENT_STATE_ERROR);
}

static void revokes_dormant_event(struct kunit *test)
{
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event *old, *new;

	old = create_survivor(test, cpu);
	perf_kunit_offline(test, cpu);
	perf_kunit_unregister(test, hotplug);
	KUNIT_EXPECT_EQ(test, old->state, PERF_EVENT_STATE_REVOKED);

	KUNIT_ASSERT_EQ(test, test_pmu_register(hotplug), 0);
	new = create_survivor(test, cpu);
	perf_kunit_online(test, cpu);
	perf_kunit_count(test, hotplug, cpu, 5);

	KUNIT_EXPECT_EQ(test, old->state, PERF_EVENT_STATE_REVOKED);
	KUNIT_EXPECT_EQ(test, perf_kunit_value(new), 5);
}

#ifdef CONFIG_HAVE_HW_BREAKPOINT_HOTPLUG
static void wide_breakpoint_survives(struct kunit *test)
{
	static long watched;
	struct perf_event * __percpu *bps;
	int cpu = perf_kunit_cpu(test, 0);
	struct perf_event_attr attr;

	/* Whatever would make the test skip does so before there is anything to free. */
	perf_kunit_offline(test, cpu);
	perf_kunit_online(test, cpu);

	hw_breakpoint_init(&attr);
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = sizeof(watched);
	attr.bp_type = HW_BREAKPOINT_W;
	bps = register_wide_hw_breakpoint(&attr, NULL, NULL);
	KUNIT_ASSERT_FALSE(test, IS_ERR_PCPU(bps));

	perf_kunit_offline(test, cpu);
	perf_kunit_online(test, cpu);
	KUNIT_EXPECT_EQ(test, per_cpu(*bps, cpu)->state, PERF_EVENT_STATE_ACTIVE);
	unregister_wide_hw_breakpoint(bps);
}
#endif

static struct kunit_case perf_hotplug_cases[] = {
	KUNIT_CASE_SLOW(survives_with_allow_offline),
	KUNIT_CASE_SLOW(detached_without_allow_offline),
	KUNIT_CASE_SLOW(detached_without_capability),
	KUNIT_CASE_SLOW(allow_offline_needs_capability),
	KUNIT_CASE_SLOW(created_while_offline),
	KUNIT_CASE_SLOW(released_while_offline),
	KUNIT_CASE_SLOW(controlled_while_offline),
	KUNIT_CASE_SLOW(pinned_can_fail_on_resume),
	KUNIT_CASE_SLOW(revokes_dormant_event),
#ifdef CONFIG_HAVE_HW_BREAKPOINT_HOTPLUG
	KUNIT_CASE_SLOW(wide_breakpoint_survives),
#endif
	{}
};

static struct kunit_suite perf_hotplug_suite = {
	.name		= "perf_hotplug",
	.init		= perf_kunit_init,
	.test_cases	= perf_hotplug_cases,
};

kunit_test_suite(perf_hotplug_suite);
