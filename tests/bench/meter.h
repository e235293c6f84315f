/* SPDX-License-Identifier: GPL-2.0 */
/* What each round of an operation costs: instructions, and accesses to PMU registers. */
#ifndef METER_H
#define METER_H

#define MAX_ROUNDS	101

struct meter {
	/*
	 * Count what all CPUs retire, for an operation that sleeps. Otherwise
	 * the clock will do, and needs no event.
	 */
	bool machine;
	int rounds;
	long instructions[MAX_ROUNDS];
	long accesses[MAX_ROUNDS];
};

/* Comes before any use of meter::machine, on HOME_CPU. */
void meter_open_machine(void);

void meter_start(struct meter *meter);
void meter_stop(struct meter *meter);
/* Prints the figures @name and @name_pmu, for rounds of @ops operations each. */
void meter_report(struct meter *meter, const char *name, int ops);

#endif
