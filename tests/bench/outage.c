// SPDX-License-Identifier: GPL-2.0
#include "bench.h"
#include "meter.h"
#include "outage.h"

void measure_with_load(void (*outage)(void), const struct load *load, int rounds)
{
	struct meter meter = { .machine = true };

	load_open(load);
	while (meter.rounds < rounds) {
		load_renew();
		settle();
		meter_start(&meter);
		outage();
		meter_stop(&meter);
	}
	load_close();
	meter_report(&meter, load->name, 1);
}

void measure_with_counters(void (*outage)(void), const char *name, int first, int last, int rounds)
{
	/* With this one open, no reopening has to reserve the PMU. */
	int keeper = open_event(CYCLES(.disabled = 1), -1, HOME_CPU, -1), fds[GUEST_CPUS];
	struct meter meter = { .machine = true };
	bool reopen = !has_series();

	for (int cpu = first; cpu <= last; cpu++)
		fds[cpu] = open_event(CYCLES(), -1, cpu, -1);
	while (meter.rounds < rounds) {
		settle();
		meter_start(&meter);
		outage();
		for (int cpu = first; reopen && cpu <= last; cpu++) {
			close(fds[cpu]);
			fds[cpu] = open_event(CYCLES(), -1, cpu, -1);
		}
		meter_stop(&meter);
	}
	for (int cpu = first; cpu <= last; cpu++) {
		long before = read_event(fds[cpu]);

		if (read_event(fds[cpu]) <= before)
			errx(1, "%s: the counter of CPU %d has stopped", name, cpu);
		close(fds[cpu]);
	}
	close(keeper);
	meter_report(&meter, name, 1);
}
