/* SPDX-License-Identifier: GPL-2.0 */
/* What all processes of the stress test have in common. */
#ifndef STRESS_SHARED_H
#define STRESS_SHARED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "perf_test.h"

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define GUEST_CPUS	4

/* Every x86 can suspend and has the msr PMU; only Intel's have the cstate PMUs. */
#ifdef __x86_64__
#define ON_X86		true
#define ON_INTEL	(!!__builtin_cpu_is("intel"))
#else
#define ON_X86		false
#define ON_INTEL	false
#endif

/* What a run must have done at least once: operations, and then checks. */
enum total {
	HOTPLUG_CYCLE, SUSPEND_CYCLE, ROLLBACK, SUSPEND,
	OP_OPEN, OP_OPEN_OFFLINE, OP_OPEN_MEMBER, OP_OPEN_CGROUP, OP_OPEN_OTHER_TASK,
	OP_OPEN_MSR, OP_OPEN_CSTATE, OP_CLOSE, OP_IOCTL, OP_READ, OP_POLL, OP_FDINFO, OP_SIGIO,
	OP_MMAP, OP_MMAP_AUX, OP_MUNMAP, OP_FORK, OP_EXEC, OP_EXEC_PRIVILEGED, OP_EXIT,
	OP_MIGRATE, OP_WORK,
	OP_CGROUP_ENTER, OP_CGROUP_REMOVE, OP_PMU_UNREGISTER, OP_PMU_FAIL, OP_FAILED_ALLOCATION,
	WITNESS_HEALTHY, WITNESS_EXACT, WITNESS_GOES_ON, WITNESS_NO_JUMP, WITNESS_NO_LOSS,
	COUNT_MONOTONIC, TIMES_MONOTONIC, TIMES_BOUNDED, TIMES_ORDERED, TIMES_EQUAL,
	TIMES_STILL, PAGE_DORMANT, PAGE_LIVE, EXEC_REPORTED, CGROUP_REPORTED, NR_TOTALS
};

/* Before the first fork(). */
void shared_init(void);

void tally(enum total total, bool success);
/* For an operation that cannot come back to be counted when it succeeds. */
void untally(enum total total);
unsigned long tallied(enum total total);
/* Counts a check that failed, and returns how many of its kind had before. */
unsigned long tally_violation(enum total check);
unsigned long violations(enum total check);
const char *total_name(enum total total);
/* Whether this machine has it. */
bool total_applies(enum total total);

void set_stopping(bool stop);
bool stopping(void);

/* Set after a CPU has gone offline, and cleared before it comes back. */
void set_away(int cpu, bool away);
/*
 * 0 unless every CPU in the mask @cpus is away. Two calls give the same number
 * only if none of them has been back in between.
 */
unsigned long absence(unsigned int cpus);

/* Each thread has its own sequence. */
extern __thread unsigned int seed;

static inline int below(int n)
{
	return (rand_r(&seed) >> 4) % n;
}

static inline bool one_in(int n)
{
	return !below(n);
}

/* Zeroed memory that stays shared across fork(). */
void *map_shared(size_t size);
/* Writes @value to @path, and returns whether that worked. */
bool put(const char *path, const char *value);
/* Ends the run if @ret is -errno, and otherwise returns it. */
int must(int ret, const char *what);

#endif /* STRESS_SHARED_H */
