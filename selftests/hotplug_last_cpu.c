// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the last CPU of an uncore PMU goes, its driver hears of that first, and
 * may unmap the registers. The core then calls it only to stop what is running.
 */
#include "hotplug.h"
#include "test_pmu.h"

#define HITS	7

FIXTURE(last_cpu) {
	int cpu;
	int late_calls;
};

FIXTURE_VARIANT(last_cpu) {
	const char *pmu;
};

FIXTURE_VARIANT_ADD(last_cpu, uncore) { TEST_PMU_UNCORE };
FIXTURE_VARIANT_ADD(last_cpu, uncore_sw) { TEST_PMU_UNCORE_SW };

static int nr_late(const char *pmu)
{
	return knob_read_int(TEST_PMU_DEBUGFS "/%s/late_calls", pmu);
}

FIXTURE_SETUP(last_cpu)
{
	SKIP_IF(return, hotplug_missing(1));
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	self->cpu = other_cpu(0);
	self->late_calls = nr_late(variant->pmu);
	ASSERT_LE(0, self->late_calls);
	ASSERT_EQ(0, knob_write("Y", TEST_PMU_DEBUGFS "/%s/last_cpu", variant->pmu));
}

FIXTURE_TEARDOWN(last_cpu)
{
	EXPECT_EQ(0, guard_restore());
}

/* The first @nr_enabled of two events are running as their CPU goes. */
static void leave_behind(struct __test_metadata *_metadata, FIXTURE_DATA(last_cpu) * self,
			 const char *pmu, int nr_enabled)
{
	struct perf_event_attr attr = test_pmu_attr(pmu, 0);
	int fds[2];

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		attr.disabled = i >= nr_enabled;
		fds[i] = event_open(&attr, -1, self->cpu, -1);
		ASSERT_LE(0, fds[i]);
	}
	ASSERT_EQ(0, test_pmu_count(pmu, HITS));
	ASSERT_EQ(0, cpu_offline(self->cpu));

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_STREQ("detached", event_fdinfo(fds[i], "state"));
		EXPECT_EQ(0, event_ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0));
		ASSERT_EQ(0, test_pmu_count(pmu, HITS));
		EXPECT_EQ(i < nr_enabled ? HITS : 0, event_count(fds[i]));
	}

	/* One is still open as the CPU returns. */
	ASSERT_EQ(0, close(fds[0]));
	ASSERT_EQ(0, cpu_online(self->cpu));
	ASSERT_EQ(0, close(fds[1]));
	EXPECT_EQ(self->late_calls, nr_late(pmu));
}

TEST_F(last_cpu, disabled_events)
{
	leave_behind(_metadata, self, variant->pmu, 0);
}

TEST_F(last_cpu, enabled_and_disabled_events)
{
	leave_behind(_metadata, self, variant->pmu, 1);
}

TEST_F(last_cpu, enabled_events)
{
	leave_behind(_metadata, self, variant->pmu, 2);
}

TEST_HARNESS_MAIN
