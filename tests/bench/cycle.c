// SPDX-License-Identifier: GPL-2.0
/* The cost of a hotplug cycle, on all CPUs together. */
#include "bench.h"
#include "meter.h"
#include "outage.h"

/* Noise is a large part of a cheap cycle, and new events are dear on a stock kernel. */
#define MANY_ROUNDS	31
#define SOME_ROUNDS	7
#define FEW_ROUNDS	3

/* Some noise lasts for a whole row of rounds. report.awk keeps the least of the passes. */
#define PASSES		5

static void measure(const char *name, enum load_kind kind, int cpu, int events, int rounds)
{
	measure_with_load(cycle_cpu, &(struct load){ name, kind, cpu, events }, rounds);
}

int main(void)
{
	pin(HOME_CPU);
	meter_open_machine();

	for (int pass = 0; pass < PASSES; pass++) {
		measure("cycle_0", ALONE, PLUG_CPU, 0, MANY_ROUNDS);
		measure_with_counters(cycle_cpu, "cycle_counter", PLUG_CPU, PLUG_CPU, MANY_ROUNDS);
		measure("cycle_other", ALONE, OTHER_CPU, 10000, MANY_ROUNDS);
		measure("cycle_100", ALONE, PLUG_CPU, 100, MANY_ROUNDS);
		measure("cycle_1000", ALONE, PLUG_CPU, 1000, SOME_ROUNDS);
	}
	measure("cycle_10000", ALONE, PLUG_CPU, 10000, FEW_ROUNDS);
	measure("cycle_cgroups", CGROUPS, PLUG_CPU, LOAD_CGROUPS, FEW_ROUNDS);
	return 0;
}
