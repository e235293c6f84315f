// SPDX-License-Identifier: GPL-2.0-only
/*
 * Scheduling hundreds of events for CPU hotplug takes a while. They must all
 * stop at one time and resume, and none may seem to have waited for the others.
 */
#include "dormant.h"
#include "hotplug.h"
#include "hotplug_cgroup.h"

#define NR_EVENTS	300
#define NR_FAULTS	10

FIXTURE(many) {
	int cpu;
	int fds[NR_EVENTS];
};

FIXTURE_VARIANT(many) {
	int group_size;
	bool pinned;
	const char *cgroup;
};

FIXTURE_VARIANT_ADD(many, alone) { .group_size = 1 };
FIXTURE_VARIANT_ADD(many, pinned) { .group_size = 1, .pinned = true };
FIXTURE_VARIANT_ADD(many, groups) { .group_size = 100 };
FIXTURE_VARIANT_ADD(many, root_cgroup) { .group_size = 1, .cgroup = CGROUP_ROOT };

FIXTURE_SETUP(many)
{
	SKIP_IF(return, variant->cgroup ? cgroup_hotplug_missing() : hotplug_missing(1));
	SKIP_IF(return, allow_offline_missing());
	self->cpu = other_cpu(0);

	/* Each open on an online CPU would reschedule all the others. */
	ASSERT_EQ(0, cpu_offline(self->cpu));
	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_event_attr attr = FAULTS_ATTR(.read_format = FORMAT_TIMES,
							  .allow_offline = 1);
		int place = i % variant->group_size;

		attr.pinned = variant->pinned;
		if (variant->cgroup)
			self->fds[i] = cgroup_event_open(&attr, variant->cgroup, self->cpu);
		else
			self->fds[i] = event_open(&attr, -1, self->cpu,
						  place ? self->fds[i - place] : -1);
		ASSERT_LE(0, self->fds[i]);
	}
	ASSERT_EQ(0, cpu_online(self->cpu));
}

FIXTURE_TEARDOWN(many)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(many, all_stop_and_resume_together)
{
	struct reading first, before[NR_EVENTS];
	struct ring ring;

	ASSERT_EQ(0, ring_map(&ring, self->fds[NR_EVENTS / 2], 0));
	ASSERT_EQ(0, cpu_offline(self->cpu));
	ASSERT_EQ(0, event_read(self->fds[0], &first));
	for (int i = 0; i < NR_EVENTS; i++) {
		ASSERT_STREQ("inactive", event_fdinfo(self->fds[i], "state"));
		ASSERT_EQ(0, event_read(self->fds[i], &before[i]));
		ASSERT_EQ(first.enabled, before[i].enabled);
		ASSERT_EQ(first.enabled, before[i].running);
	}
	EXPECT_EQ(first.enabled, ring.page->time_enabled);

	/* Other tasks may fault there too. */
	ASSERT_EQ(0, cpu_online(self->cpu));
	ASSERT_EQ(0, make_faults_on(self->cpu, NR_FAULTS));
	for (int i = 0; i < NR_EVENTS; i++)
		ASSERT_LE(before[i].count + NR_FAULTS, event_count(self->fds[i]));
	expect_equal_times(_metadata, self->fds, NR_EVENTS);
}

TEST_HARNESS_MAIN
