// SPDX-License-Identifier: GPL-2.0
/*
 * Lets an event of a test PMU lead a group whose members need an AUX area.
 * The area can be mapped but holds no trace; a snapshot is a fixed pattern.
 */

#include <linux/module.h>

#include "test_pmu.h"

static void *test_pmu_setup_aux(struct perf_event *event, void **pages,
				int nr_pages, bool overwrite)
{
	/* A revoked event no longer holds the module, but its area can stay mapped. */
	__module_get(THIS_MODULE);

	/* There is no state to keep, but NULL means failure. */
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

/* A run that ends with no room left, but has lost nothing. */
void test_pmu_aux_start(struct perf_event *event)
{
	struct perf_output_handle handle;

	if ((event->attr.config & TEST_PMU_FILL_AUX) && perf_aux_output_begin(&handle, event))
		perf_aux_output_end(&handle, handle.size);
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
