// SPDX-License-Identifier: GPL-2.0
/* The cost of a read(), a group read, an open and close, and a sampled page fault. */
#include "bench.h"
#include "meter.h"

#define MEMBERS	4
#define CALLS	32	/* few enough that most batches see no tick */

static int counter, group[MEMBERS];
static char *pages;

static void reads(void)
{
	for (int i = 0; i < CALLS; i++)
		read_event(counter);
}

static void group_reads(void)
{
	__u64 values[1 + MEMBERS];

	for (int i = 0; i < CALLS; i++) {
		if (read(group[0], values, sizeof(values)) != sizeof(values) || !values[MEMBERS])
			errx(1, "the group does not count");
	}
}

static void opens(void)
{
	for (int i = 0; i < CALLS; i++)
		close(open_event(CYCLES(), 0, -1, -1));
}

static void faults(void)
{
	touch_pages(pages, CALLS);
}

static void measure(const char *name, void (*batch)(void))
{
	struct meter meter = {};

	while (meter.rounds < MAX_ROUNDS) {
		drop_pages(pages, CALLS);
		meter_start(&meter);
		batch();
		meter_stop(&meter);
	}
	meter_report(&meter, name, CALLS);
}

int main(void)
{
	struct perf_event_mmap_page *ring;
	int sampler;

	pin(HOME_CPU);
	pages = map_pages(CALLS);

	counter = open_event(CYCLES(), 0, -1, -1);
	measure("read", reads);
	/* With the counter still open, no open or close patches the kernel's text. */
	measure("open_close", opens);
	close(counter);

	for (int i = 0; i < MEMBERS; i++)
		group[i] = open_event(CYCLES(.read_format = PERF_FORMAT_GROUP), 0, -1,
				      i ? group[0] : -1);
	measure("read_group", group_reads);
	for (int i = MEMBERS; i--;)
		close(group[i]);

	sampler = open_event(FAULTS(.sample_period = 1,
				    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						   PERF_SAMPLE_TIME), 0, -1, -1);
	/* A read-only ring is overwritten, so it never fills up. */
	ring = map_ring(sampler, 16, PROT_READ);
	measure("fault", faults);
	if (ring->data_head < MAX_ROUNDS * CALLS * 4 * sizeof(__u64))
		errx(1, "not every fault was sampled");
	return 0;
}
