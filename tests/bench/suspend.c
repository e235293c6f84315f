// SPDX-License-Identifier: GPL-2.0
/* The cost of suspend to RAM and resume, on all CPUs together. QEMU wakes the guest. */
#include "bench.h"
#include "meter.h"
#include "outage.h"

#define ROUNDS	5

static void suspend(void)
{
	set_knob("/sys/power/state", "mem");
}

int main(void)
{
	pin(HOME_CPU);
	meter_open_machine();
	set_knob("/sys/power/mem_sleep", "deep");

	measure_with_load(suspend, &(struct load){ "suspend_0", ALONE, HOME_CPU, 0 }, ROUNDS);
	measure_with_counters(suspend, "suspend_counters", 0, GUEST_CPUS - 1, ROUNDS);
	/* This is the CPU that stays online. */
	measure_with_load(suspend, &(struct load){ "suspend_10000", ALONE, HOME_CPU, 10000 },
			  ROUNDS);
	return 0;
}
