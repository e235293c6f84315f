// SPDX-License-Identifier: GPL-2.0
/*
 * PEBS, LBR, IBS and Intel PT go on after hotplug and suspend, or tell their
 * owner that they have stopped.
 *
 * No guest has any of them, so THESE CASES HAVE NEVER RUN, except with the
 * sources "cycles" and "test_aux". They were written from the drivers' source.
 */
#include "hotplug.h"
#include "observe.h"
#include "source.h"

FIXTURE(event) {
	struct probe probe;
};

FIXTURE_VARIANT(event) {
	const struct source *source;
	bool task;
};

FIXTURE_VARIANT_ADD(event, cycles_on_cpu) { &cycles };
FIXTURE_VARIANT_ADD(event, cycles_on_task) { &cycles, .task = true };
FIXTURE_VARIANT_ADD(event, test_aux_on_cpu) { &test_aux };
FIXTURE_VARIANT_ADD(event, test_aux_on_task) { &test_aux, .task = true };
FIXTURE_VARIANT_ADD(event, pebs_on_cpu) { &pebs };
FIXTURE_VARIANT_ADD(event, pebs_on_task) { &pebs, .task = true };
FIXTURE_VARIANT_ADD(event, pebs_regs_on_cpu) { &pebs_regs };
FIXTURE_VARIANT_ADD(event, pebs_regs_on_task) { &pebs_regs, .task = true };
FIXTURE_VARIANT_ADD(event, lbr_on_cpu) { &lbr };
FIXTURE_VARIANT_ADD(event, lbr_on_task) { &lbr, .task = true };
FIXTURE_VARIANT_ADD(event, ibs_op_on_cpu) { &ibs_op };
FIXTURE_VARIANT_ADD(event, ibs_op_on_task) { &ibs_op, .task = true };
FIXTURE_VARIANT_ADD(event, ibs_fetch_on_cpu) { &ibs_fetch };
FIXTURE_VARIANT_ADD(event, ibs_fetch_on_task) { &ibs_fetch, .task = true };
FIXTURE_VARIANT_ADD(event, intel_pt_on_cpu) { &intel_pt };
FIXTURE_VARIANT_ADD(event, intel_pt_on_task) { &intel_pt, .task = true };

FIXTURE_SETUP(event)
{
	SKIP_IF(return, hotplug_missing(1));
	self->probe.source = variant->source;
	self->probe.task = variant->task;
}

FIXTURE_TEARDOWN(event)
{
	EXPECT_EQ(0, guard_restore());
}

/* What does not work to begin with says nothing of hotplug or sleep. */
static const char *source_missing(struct probe *probe, int cpu)
{
	static char why[128];
	const char *missing;
	int err;

	probe->cpu = cpu;
	missing = probe->source->choose(probe);
	if (missing)
		return missing;
	err = probe_open(probe);
	if (err) {
		snprintf(why, sizeof(why), "the PMU refuses such an event: %s", strerror(-err));
		return why;
	}
	return probe_works(probe, BEFORE) ? NULL : "the event does not work even before the outage";
}

static void expect_promise_kept(struct __test_metadata *_metadata, struct probe *probe,
				bool cpu_was_offline)
{
	if (cpu_was_offline && probe->source->detaches && !probe->task) {
		EXPECT_TRUE(poll_now(probe->fd) & POLLERR)
			TH_LOG("the event was detached, and its owner was not told");
		probe_close(probe);
		ASSERT_EQ(0, probe_open(probe));
	}
	EXPECT_TRUE(probe_works(probe, AFTER))
		TH_LOG("the event worked before the outage, and does not now");
}

TEST_F_TIMEOUT(event, hotplug, TIME_LIMIT)
{
	SKIP_IF(return, source_missing(&self->probe, other_cpu(0)));
	ASSERT_EQ(0, cpu_offline(self->probe.cpu));
	/* Long enough for the core to lose power, if it is going to. */
	usleep(200000);
	ASSERT_EQ(0, cpu_online(self->probe.cpu));
	expect_promise_kept(_metadata, &self->probe, true);
}

TEST_F_TIMEOUT(event, suspend_on_last_cpu, TIME_LIMIT)
{
	SKIP_IF(return, source_missing(&self->probe, other_cpu(0)) ?: suspend_missing());
	ASSERT_EQ(0, suspend_cycle());
	expect_promise_kept(_metadata, &self->probe, !suspends_to_idle());
}

/* This CPU stays online, and this task stays on it, but its registers are lost too. */
TEST_F_TIMEOUT(event, suspend_on_first_cpu, TIME_LIMIT)
{
	SKIP_IF(return, source_missing(&self->probe, home_cpu()) ?: suspend_missing());
	ASSERT_EQ(0, suspend_cycle());
	expect_promise_kept(_metadata, &self->probe, false);
}

TEST_HARNESS_MAIN
