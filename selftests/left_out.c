// SPDX-License-Identifier: GPL-2.0-only
/* An event leaves out the mode that it excludes, and the kind of core that is not its PMU's. */
#include "hotplug.h"

#define FAULTS	1000

TEST(excluded_mode_is_not_counted)
{
	struct perf_event_attr attr = EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	int all, kernel;

	SKIP_IF(return, attr_missing(&attr));
	all = event_open(&attr, 0, -1, -1);
	attr.exclude_user = 1;
	kernel = event_open(&attr, 0, -1, -1);
	ASSERT_LE(0, kernel);
	ASSERT_EQ(0, make_faults(FAULTS));
	EXPECT_LE(FAULTS, event_count(all));
	EXPECT_GT(FAULTS, event_count(kernel));
}

/* With one kind of core, the same moves leave nothing out. */
TEST(only_another_kind_of_core_shows_in_the_times)
{
	int fd, cpu, n = 0, home = home_cpu();
	struct reading before, after;

	SKIP_IF(return, hw_pmu_missing());
	do {
		cpu = other_cpu(n++);
	} while (cpu >= 0 && hw_config(cpu, 0) == hw_config(home, 0));
	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");
	fd = event_open(&CYCLES_ON_ATTR(home, .exclude_kernel = 1, .read_format = FORMAT_TIMES),
			0, -1, -1);
	EXPECT_EQ(0, nr_stalled(home, &fd, 1));

	if (cpu < 0) {
		EXPECT_EQ(0, nr_stalled(other_cpu(0), &fd, 1));
		ASSERT_EQ(0, event_read(fd, &after));
		EXPECT_EQ(after.enabled, after.running);
		return;
	}

	ASSERT_EQ(0, pin_to_cpu(cpu) ?: event_read(fd, &before) ?: spin_on(cpu, 20) ?:
		     event_read(fd, &after));
	EXPECT_EQ(before.count, after.count);
	EXPECT_EQ(before.running, after.running);
	EXPECT_LT(before.enabled + 10 * MSEC, after.enabled);

	EXPECT_EQ(0, nr_stalled(home, &fd, 1));
}

TEST_HARNESS_MAIN
