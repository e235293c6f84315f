// SPDX-License-Identifier: GPL-2.0
/* How long it takes to turn a CPU off and on again. Those of tests/bench/ need the emulator. */
#include "../tests/bench/bench.h"

#define ROUNDS	5

static long timed(int (*change)(int cpu), int cpu)
{
	__u64 start = now_ns();
	int ret = change(cpu);

	if (ret)
		errx(1, "CPU %d: %s", cpu, strerror(-ret));
	return now_ns() - start;
}

int main(void)
{
	const char *missing = hotplug_missing(1);
	long down[ROUNDS], up[ROUNDS];
	int cpu = other_cpu(0);

	if (missing)
		errx(1, "%s", missing);
	for (int i = 0; i < ROUNDS; i++) {
		down[i] = timed(cpu_offline, cpu);
		up[i] = timed(cpu_online, cpu);
	}
	figure(median(down, ROUNDS), "cpu_offline");
	figure(median(up, ROUNDS), "cpu_online");
	return !!guard_restore();
}
