// SPDX-License-Identifier: GPL-2.0
/*
 * Lets an event of a test PMU lead a group whose members need an AUX area.
 * A trace is one byte for each count; a snapshot is a fixed pattern.
 */

#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "../internal.h"
#include "test_pmu.h"

static void *test_pmu_setup_aux(struct perf_event *event, void **pages,
				int nr_pages, bool overwrite)
{
	/* A revoked event no longer holds the module, but its area can stay mapped. */
	__module_get(THIS_MODULE);

	return pages;
}

static void test_pmu_free_aux(void *aux)
{
	module_put(THIS_MODULE);
}

static long test_pmu_snapshot_aux(struct perf_event *event,
				  struct perf_output_handle *handle,
				  unsigned long size)
{
	const u8 pattern = 0xa5;

	for (unsigned long i = 0; i < size; i++)
		perf_output_put(handle, pattern);

	return size;
}

static int test_pmu_aux_output_match(struct perf_event *aux_event)
{
	return aux_event->pmu->setup_aux == test_pmu_setup_aux;
}

/* A CPU traces for one event at a time. Accessed with interrupts disabled. */
struct test_pmu_trace {
	struct perf_output_handle	handle;
	void				**pages;
	unsigned long			size;
};

static DEFINE_PER_CPU(struct test_pmu_trace, test_pmu_trace);

void test_pmu_aux_start(struct perf_event *event)
{
	struct test_pmu_trace *trace = this_cpu_ptr(&test_pmu_trace);

	if (!(event->attr.config & TEST_PMU_TRACE) || trace->handle.event)
		return;

	trace->size = 0;
	trace->pages = perf_aux_output_begin(&trace->handle, event);
}

void test_pmu_aux_stop(struct perf_event *event)
{
	struct test_pmu_trace *trace = this_cpu_ptr(&test_pmu_trace);

	if (trace->handle.event == event)
		perf_aux_output_end(&trace->handle, trace->size);
}

/* Only a byte that does not fit is a loss, so a run can end with the area just full. */
void test_pmu_aux_step(struct test_pmu *tp)
{
	struct test_pmu_trace *trace = this_cpu_ptr(&test_pmu_trace);
	struct perf_output_handle *handle = &trace->handle;
	unsigned long offset;
	u8 *page;

	if (!handle->event || to_test_pmu(handle->event->pmu) != tp)
		return;

	if (trace->size == handle->size) {
		perf_aux_output_flag(handle, PERF_AUX_FLAG_TRUNCATED);
		perf_aux_output_end(handle, trace->size);
		return;
	}

	offset = (handle->head + trace->size++) % perf_aux_size(handle->rb);
	page = trace->pages[offset / PAGE_SIZE];
	page[offset % PAGE_SIZE] = TEST_PMU_TRACE_BYTE;
}

void test_pmu_aux_setup(struct pmu *pmu)
{
	if (!(pmu->capabilities & PERF_PMU_CAP_AUX_OUTPUT))
		return;

	pmu->setup_aux		= test_pmu_setup_aux;
	pmu->free_aux		= test_pmu_free_aux;
	pmu->snapshot_aux	= test_pmu_snapshot_aux;
	pmu->aux_output_match	= test_pmu_aux_output_match;
}
