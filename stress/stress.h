/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STRESS_H
#define STRESS_H

#include <stdbool.h>
#include <stdlib.h>

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define NR_CPUS		4

#define OPS(X)								\
	X(open) X(open_offline) X(open_member) X(open_cgroup) X(open_other_task) \
	X(close) X(ioctl) X(read) X(poll) X(fdinfo) X(sigio) X(mmap) X(mmap_aux) \
	X(munmap) X(fork) X(exec) X(exit) X(migrate) X(work) X(cgroup_enter) \
	X(cgroup_remove) X(pmu_unregister) X(pmu_fail) X(failed_allocation)

#define OP_ENUM(name) OP_##name,
enum op { OPS(OP_ENUM) NR_OPS };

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
