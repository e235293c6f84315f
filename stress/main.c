// SPDX-License-Identifier: GPL-2.0
/*
 * stress SECONDS SEED
 *
 * Takes CPUs down and up, and suspends, while the workers abuse events. Witness
 * events on every CPU count a tracepoint that is filtered to this process, and
 * must be exact after each step. Reports in TAP.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "perf_test.h"
#include "stress.h"

#define NR_WORKERS	2
#define HITS		3
/* A failure in this hotplug state rolls back perf's teardown. */
#define BELOW_PERF	"smpboot/threads:online"

static const char * const op_names[NR_OPS] = {
	[OP_OPEN] = "open",
	[OP_OPEN_OFFLINE] = "open_offline",
	[OP_OPEN_MEMBER] = "open_member",
	[OP_OPEN_CGROUP] = "open_cgroup",
	[OP_OPEN_OTHER_TASK] = "open_other_task",
	[OP_CLOSE] = "close",
	[OP_IOCTL] = "ioctl",
	[OP_READ] = "read",
	[OP_POLL] = "poll",
	[OP_FDINFO] = "fdinfo",
	[OP_SIGIO] = "sigio",
	[OP_MMAP] = "mmap",
	[OP_MMAP_AUX] = "mmap_aux",
	[OP_MUNMAP] = "munmap",
	[OP_FORK] = "fork",
	[OP_EXEC] = "exec",
	[OP_EXIT] = "exit",
	[OP_MIGRATE] = "migrate",
	[OP_WORK] = "work",
	[OP_CGROUP_ENTER] = "cgroup_enter",
	[OP_CGROUP_REMOVE] = "cgroup_remove",
	[OP_PMU_UNREGISTER] = "pmu_unregister",
	[OP_PMU_FAIL] = "pmu_fail",
	[OP_FAILED_ALLOCATION] = "failed_allocation",
};

struct shared *shared;
__thread unsigned int seed;

/* On each CPU, an event with no new bit, and a cgroup event with both. */
static struct witness {
	int plain;
	int cgroup;
	long long hits;
} witnesses[GUEST_CPUS];

static unsigned long cycles, rollbacks, suspends, wrong;

bool put(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (fd >= 0)
		close(fd);
	return ok;
}

static void must(int ret, const char *what)
{
	if (ret < 0)
		ksft_exit_fail_msg("%s: %s\n", what, strerror(-ret));
}

static int open_witness(int cpu, int cgroup)
{
	struct perf_event_attr attr =
		EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id("task/task_rename"),
			   .allow_offline = cgroup >= 0, .notify_state = cgroup >= 0);
	int fd = event_open_flags(&attr, cgroup, cpu, -1, cgroup >= 0 ? PERF_FLAG_PID_CGROUP : 0);
	char filter[32];

	must(fd, "cannot open a witness");
	snprintf(filter, sizeof(filter), "common_pid == %d", getpid());
	must(event_ioctl(fd, PERF_EVENT_IOC_SET_FILTER, (unsigned long)filter), "cannot filter");
	return fd;
}

static void open_witnesses(void)
{
	int cgroup;

	mkdir(CGROUP_ROOT "/witness", 0755);
	cgroup = open(CGROUP_ROOT "/witness", O_RDONLY);
	if (!put(CGROUP_ROOT "/witness/tasks", "0"))
		err(1, "cannot enter a cgroup");
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		witnesses[cpu].plain = open_witness(cpu, -1);
		witnesses[cpu].cgroup = open_witness(cpu, cgroup);
	}
}

static int hit(int n)
{
	while (n--)
		prctl(PR_SET_NAME, "witness");
	return 0;
}

static void check_witness(int cpu)
{
	struct witness *witness = &witnesses[cpu];
	struct pollfd pfd = { .fd = witness->cgroup, .events = POLLIN };
	long long plain, cgroup;

	if (cpu_is("online", cpu)) {
		must(run_on(cpu, hit, HITS), "cannot run on a CPU");
		witness->hits += HITS;
	}
	plain = event_count(witness->plain);
	cgroup = event_count(witness->cgroup);
	poll(&pfd, 1, 0);
	if ((plain != witness->hits || cgroup != witness->hits || pfd.revents) && !wrong++)
		ksft_print_msg("CPU %d, cycle %lu: %lld hits, counted %lld and %lld, poll %#x\n",
			       cpu, cycles, witness->hits, plain, cgroup, pfd.revents);
}

static void step(bool can_suspend)
{
	int cpu = 1 + below(GUEST_CPUS - 1);

	if (can_suspend && one_in(20)) {
		int ret = suspend_cycle();

		/* A task that is slow to freeze makes the kernel give up. */
		if (ret != -EBUSY)
			must(ret, "cannot suspend");
		suspends += !ret;
		for (cpu = 0; cpu < GUEST_CPUS; cpu++)
			check_witness(cpu);
		return;
	}

	if (!cpu_is("online", cpu)) {
		must(cpu_online(cpu), "cannot bring a CPU online");
		cycles++;
	} else if (one_in(12)) {
		must(cpuhp_write(cpu, "fail", cpuhp_state(BELOW_PERF)), "cannot arm a failure");
		rollbacks += cpu_offline(cpu) < 0;
	} else {
		must(cpu_offline(cpu), "cannot take a CPU offline");
	}
	check_witness(cpu);
}

static void start_workers(pid_t *workers)
{
	for (int i = 0; i < NR_WORKERS; i++) {
		seed = rand_r(&seed) + 1;
		workers[i] = fork();
		if (workers[i] < 0)
			err(1, "fork");
		if (!workers[i]) {
			seed = ~seed;
			worker();
			_exit(0);
		}
	}
}

static bool stop_workers(const pid_t *workers)
{
	int status, finished = 0;

	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < NR_WORKERS; i++)
		finished += waitpid(workers[i], &status, 0) > 0 && !status;
	return finished == NR_WORKERS;
}

int main(int argc, char **argv)
{
	bool can_suspend = !suspend_missing();
	pid_t workers[NR_WORKERS];
	__u64 end, report = 0;
	long long hits = 0;

	if (argc != 3)
		errx(1, "usage: stress SECONDS SEED");
	end = now_ns() + atoi(argv[1]) * 1000000000ULL;
	seed = strtoul(argv[2], NULL, 10);

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED || mount("none", CGROUP_ROOT, "cgroup", 0, "perf_event"))
		err(1, "cannot set up");
#ifdef __x86_64__
	if (!can_suspend)
		errx(1, "%s", suspend_missing());
#endif
	ksft_print_header();
	ksft_set_plan(4 + can_suspend + NR_OPS);
	must(guard_start(), "cannot start the guard");
	start_workers(workers);
	open_witnesses();
	setpriority(PRIO_PROCESS, 0, -10);

	while (now_ns() < end && !stopping()) {
		step(can_suspend);
		if (now_ns() > report) {
			ksft_print_msg("%lu cycles, %lu suspends, %lu events so far\n",
				       cycles, suspends, shared->done[OP_OPEN]);
			report = now_ns() + 20000000000ULL;
		}
	}

	ksft_test_result(stop_workers(workers), "workers_finish\n");
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		if (!cpu_is("online", cpu))
			must(cpu_online(cpu), "cannot bring a CPU online");
		check_witness(cpu);
		hits += witnesses[cpu].hits;
	}
	ksft_test_result(!wrong, "total witness_hits %lld\n", hits);
	/* A run in which something never happened has not tested it. */
	ksft_test_result(cycles, "total hotplug_cycles %lu\n", cycles);
	ksft_test_result(rollbacks, "total rollbacks %lu\n", rollbacks);
	if (can_suspend)
		ksft_test_result(suspends, "total suspends %lu\n", suspends);
	for (int op = 0; op < NR_OPS; op++)
		ksft_test_result(shared->done[op], "total %s %lu\n", op_names[op],
				 shared->done[op]);
	ksft_finished();
}
