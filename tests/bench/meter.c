// SPDX-License-Identifier: GPL-2.0
#include "bench.h"
#include "meter.h"

#ifdef __x86_64__
#include <cpuid.h>

#define LEAF_TOTALS	0x4fffffff	/* see tests/qemu/pmu.c */

static long total(int subleaf)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(LEAF_TOTALS, subleaf, eax, ebx, ecx, edx);
	return (long)edx << 32 | eax;
}

static long retired(void)
{
	return total(0);
}

static long accesses(void)
{
	return total(1);
}
#else
/* QEMU's "instructions" event counts for the whole machine. */
static long retired(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open_event(&EVENT_ATTR(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
				-1, HOME_CPU, -1);
	return read_event(fd);
}

static long accesses(void)
{
	return 0;
}
#endif

void meter_open_machine(void)
{
	long span = 10000000, start, end;

	retired();
	settle();
	start = retired();
	usleep(span / 1000);
	if (retired() - start > span / 10)
		errx(1, "the instruction counter includes idle time");

	pin(OTHER_CPU);
	start = retired();
	for (end = now_ns() + span; now_ns() < end;)
		;
	if (labs(retired() - start - span) > span / 10)
		errx(1, "the instruction counter does not follow the other CPUs");
	pin(HOME_CPU);
}

static long instructions(struct meter *meter)
{
	return meter->machine ? retired() : (long)now_ns();
}

void meter_start(struct meter *meter)
{
	meter->accesses[meter->rounds] = -accesses();
	meter->instructions[meter->rounds] = -instructions(meter);
}

void meter_stop(struct meter *meter)
{
	meter->instructions[meter->rounds] += instructions(meter);
	meter->accesses[meter->rounds++] += accesses();
}

/*
 * Most short rounds see no tick. All long ones do, and the cheapest is the one
 * with the least of ticks and spinning in it.
 */
void meter_report(struct meter *meter, const char *name, int ops)
{
	long (*pick)(long *values, int n) = meter->machine ? least : median;

	figure((double)pick(meter->instructions, meter->rounds) / ops, "%s", name);
	figure((double)median(meter->accesses, meter->rounds) / ops, "%s_pmu", name);
}
