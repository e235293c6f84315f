// SPDX-License-Identifier: GPL-2.0
/* What all processes of the stress test have in common: see shared.h. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <sys/mman.h>

#include "shared.h"

static const struct {
	const char *name;
	bool x86_only;
} totals[NR_TOTALS] = {
	[HOTPLUG_CYCLE] = { "hotplug_cycles" },
	[SUSPEND_CYCLE] = { "cycles_in_suspends", true },
	[ROLLBACK] = { "rollbacks" },
	[SUSPEND] = { "suspends", true },
	[OP_OPEN] = { "open" },
	[OP_OPEN_OFFLINE] = { "open_offline" },
	[OP_OPEN_MEMBER] = { "open_member" },
	[OP_OPEN_CGROUP] = { "open_cgroup" },
	[OP_OPEN_OTHER_TASK] = { "open_other_task" },
	[OP_OPEN_MSR] = { "open_msr", true },
	[OP_OPEN_CSTATE] = { "open_cstate", true },
	[OP_CLOSE] = { "close" },
	[OP_IOCTL] = { "ioctl" },
	[OP_READ] = { "read" },
	[OP_POLL] = { "poll" },
	[OP_FDINFO] = { "fdinfo" },
	[OP_SIGIO] = { "sigio" },
	[OP_MMAP] = { "mmap" },
	[OP_MMAP_AUX] = { "mmap_aux" },
	[OP_MUNMAP] = { "munmap" },
	[OP_FORK] = { "fork" },
	[OP_EXEC] = { "exec" },
	[OP_EXEC_PRIVILEGED] = { "exec_privileged" },
	[OP_EXIT] = { "exit" },
	[OP_MIGRATE] = { "migrate" },
	[OP_WORK] = { "work" },
	[OP_CGROUP_ENTER] = { "cgroup_enter" },
	[OP_CGROUP_REMOVE] = { "cgroup_remove" },
	[OP_PMU_UNREGISTER] = { "pmu_unregister" },
	[OP_PMU_FAIL] = { "pmu_fail" },
	[OP_FAILED_ALLOCATION] = { "failed_allocation" },
	[WITNESS_HEALTHY] = { "witness_healthy" },
	[WITNESS_EXACT] = { "witness_exact" },
	[WITNESS_GOES_ON] = { "witness_goes_on" },
	[WITNESS_NO_JUMP] = { "witness_no_jump" },
	[WITNESS_NO_LOSS] = { "witness_no_loss" },
	[COUNT_MONOTONIC] = { "count_monotonic" },
	[TIMES_MONOTONIC] = { "times_monotonic" },
	[TIMES_BOUNDED] = { "times_bounded" },
	[TIMES_ORDERED] = { "times_ordered" },
	[TIMES_EQUAL] = { "times_equal" },
	[TIMES_STILL] = { "times_still" },
	[PAGE_DORMANT] = { "page_dormant" },
	[PAGE_LIVE] = { "page_live" },
	[EXEC_REPORTED] = { "exec_reported" },
	[CGROUP_REPORTED] = { "cgroup_reported" },
};

static struct {
	atomic_ulong done[NR_TOTALS];
	atomic_ulong violations[NR_TOTALS];
	/* How often each CPU has gone or come back: odd while it is away. */
	atomic_ulong moves[GUEST_CPUS];
	atomic_bool stop;
} *shared;

__thread unsigned int seed;

void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

void shared_init(void)
{
	shared = map_shared(sizeof(*shared));
}

void tally(enum total total, bool success)
{
	if (success)
		shared->done[total]++;
}

void untally(enum total total)
{
	shared->done[total]--;
}

unsigned long tallied(enum total total)
{
	return shared->done[total];
}

unsigned long tally_violation(enum total check)
{
	return shared->violations[check]++;
}

unsigned long violations(enum total check)
{
	return shared->violations[check];
}

const char *total_name(enum total total)
{
	return totals[total].name;
}

bool total_applies(enum total total)
{
	if (total == OP_OPEN_CSTATE)
		return ON_INTEL;
	return ON_X86 || !totals[total].x86_only;
}

void set_stopping(bool stop)
{
	shared->stop = stop;
}

bool stopping(void)
{
	return shared->stop;
}

void set_away(int cpu, bool away)
{
	if (shared->moves[cpu] % 2 != away)
		shared->moves[cpu]++;
}

unsigned long absence(unsigned int cpus)
{
	unsigned long sum = 0;

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		unsigned long moves = shared->moves[cpu];

		if (!(cpus & 1 << cpu))
			continue;
		if (moves % 2 == 0)
			return 0;
		sum += moves;
	}
	return sum;
}

bool put(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (fd >= 0)
		close(fd);
	return ok;
}

int must(int ret, const char *what)
{
	if (ret < 0)
		ksft_exit_fail_msg("%s: %s\n", what, strerror(-ret));
	return ret;
}
