// SPDX-License-Identifier: GPL-2.0
/* The cost of an unplug that moves cstate events to the other thread of their core. */
#include <sys/resource.h>

#include "bench.h"
#include "meter.h"

#define MOST		1000
#define ROUNDS		3
#define PMU		"cstate_core"
#define C6_RESIDENCY	2

static void unplug(struct meter *meter, int events)
{
	struct perf_event_attr attr = EVENT_ATTR(pmu_type(PMU), C6_RESIDENCY,
						 .read_format = FORMAT_TIMES);
	struct reading before, after;
	int fds[MOST];

	for (int i = 0; i < events; i++)
		fds[i] = open_event(&attr, -1, PLUG_CPU, -1);
	settle();
	meter_start(meter);
	set_online(false);
	meter_stop(meter);

	for (int i = 0; i < events; i++) {
		if (event_read(fds[i], &before) || event_read(fds[i], &after) ||
		    after.running <= before.running)
			errx(1, "event %d of %d has not moved", i, events);
		close(fds[i]);
	}
	set_online(true);

	/* Let PLUG_CPU serve its core again. */
	set_knob(CPU_DIR "/cpu3/online", "0");
	set_knob(CPU_DIR "/cpu3/online", "1");
}

static void measure(const char *name, int events)
{
	struct meter meter = { .machine = true };

	while (meter.rounds < ROUNDS)
		unplug(&meter, events);
	meter_report(&meter, name, 1);
}

int main(void)
{
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * MOST, 2 * MOST }))
		err(1, "setrlimit");
	pin(HOME_CPU);
	meter_open_machine();

	measure("migrate_0", 0);
	measure("migrate_250", MOST / 4);
	measure("migrate_1000", MOST);
	return 0;
}
