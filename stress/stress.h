/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STRESS_H
#define STRESS_H

#include <stdbool.h>
#include <stdlib.h>

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define GUEST_CPUS		4

enum op {
	OP_OPEN, OP_OPEN_OFFLINE, OP_OPEN_MEMBER, OP_OPEN_CGROUP, OP_OPEN_OTHER_TASK, OP_CLOSE,
	OP_IOCTL, OP_READ, OP_POLL, OP_FDINFO, OP_SIGIO, OP_MMAP, OP_MMAP_AUX, OP_MUNMAP, OP_FORK,
	OP_EXEC, OP_EXIT, OP_MIGRATE, OP_WORK, OP_CGROUP_ENTER, OP_CGROUP_REMOVE,
	OP_PMU_UNREGISTER, OP_PMU_FAIL, OP_FAILED_ALLOCATION, NR_OPS
};

/* Shared by every process. */
struct shared {
	/* Operations that succeeded. */
	unsigned long done[NR_OPS];
	bool stop;
};

extern struct shared *shared;

static inline void tally(enum op op, bool success)
{
	if (success)
		__atomic_fetch_add(&shared->done[op], 1, __ATOMIC_RELAXED);
}

static inline bool stopping(void)
{
	return __atomic_load_n(&shared->stop, __ATOMIC_RELAXED);
}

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

/* Writes @value to @path, and returns whether that worked. */
bool put(const char *path, const char *value);

/* Runs one short-lived process after another, until told to stop. */
void worker(void);

#endif /* STRESS_H */
