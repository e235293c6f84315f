// SPDX-License-Identifier: GPL-2.0
/* Sources that write to an AUX area: Intel PT, and the test PMU that stands in for it. */
#include <sys/mman.h>

#include "dormant.h"
#include "source.h"
#include "test_pmu.h"

#define CALLS		100

/* The low five bits of a packet that gives a target, and of one that also starts the trace. */
#define PT_TIP		0x0d
#define PT_TIP_PGE	0x11

/*
 * Stopping the event is what flushes its trace. It could also mend it, so the
 * work gets one try, and comes first.
 */
static bool flush(struct probe *probe)
{
	return !event_ioctl(probe->fd, PERF_EVENT_IOC_DISABLE, 0);
}

static bool restart(struct probe *probe)
{
	return !event_ioctl(probe->fd, PERF_EVENT_IOC_ENABLE, 0);
}

/*
 * An indirect call gives a packet with its target. The header's top three bits
 * say how much of that follows, and are 0 for none; the low 16 bits come first.
 */
static int count_calls(const unsigned char *trace, size_t size, unsigned long target)
{
	int calls = 0;

	for (size_t i = 0; i + 2 < size; i++) {
		int kind = trace[i] & 0x1f;

		calls += (kind == PT_TIP || kind == PT_TIP_PGE) && trace[i] >> 5 &&
			 (trace[i + 1] | trace[i + 2] << 8) == (target & 0xffff);
	}
	return calls;
}

/* The work takes about 35 KiB of the area, and no other task gets to write over it. */
static bool pt_sees_work(struct probe *probe, enum phase phase)
{
	bool flushed;
	int calls;

	take_precedence(true);
	work(phase, CALLS);
	flushed = flush(probe);
	take_precedence(false);

	calls = count_calls(probe->aux, probe->ring.page->aux_size, work_address(phase));
	/* The hardware drops packets when it overflows. */
	if (calls < CALLS / 2)
		ksft_print_msg("CPU %d: the trace has %d of %d calls\n", probe->cpu, calls, CALLS);
	return flushed && restart(probe) && calls >= CALLS / 2;
}

/* With no bit in its config, the event traces branches and nothing else. */
static const char *choose_pt(struct probe *probe)
{
	int type = pmu_type("intel_pt");

	probe->attr = EVENT_ATTR(type, 0, .exclude_kernel = 1, .exclude_hv = 1);
	return type < 0 ? "needs Intel PT" : NULL;
}

static bool test_aux_sees_work(struct probe *probe, enum phase phase)
{
	__u64 head = probe->ring.page->aux_head;

	return !test_pmu_count(TEST_PMU_AUX, CALLS) && flush(probe) && restart(probe) &&
	       probe->ring.page->aux_head == head + CALLS &&
	       probe->aux[head + CALLS - 1] == TEST_PMU_TRACE_BYTE;
}

static const char *choose_test_aux(struct probe *probe)
{
	if (!test_pmu_present())
		return TEST_PMU_MISSING;
	probe->attr = test_pmu_attr(TEST_PMU_AUX, TEST_PMU_TRACE);
	/* Then hotplug detaches its events, as it does PT's. */
	return knob_write("0", SURVIVE_HOTPLUG) ? "needs kernel.perf_event_survive_hotplug" : NULL;
}

/* An area that is read-only is overwritten, so what other tasks do cannot fill it and stop it. */
const struct source intel_pt = { choose_pt, pt_sees_work, PROT_READ, .detaches = true };
const struct source test_aux = {
	choose_test_aux, test_aux_sees_work, PROT_READ | PROT_WRITE, .detaches = true
};
