// SPDX-License-Identifier: GPL-2.0
/*
 * Random operations on events. Any of them may be refused: the kernel's own
 * checks are the judge. Two threads share one table of descriptors, and their
 * process exits with whatever is still open.
 */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <linux/hw_breakpoint.h>

#include "perf_test.h"
#include "stress.h"
#include "test_pmu.h"

#define NR_SLOTS	12
#define NR_MAPS		4
#define NR_CGROUPS	3
#define OPS_PER_THREAD	150

static const char * const test_pmus[] = {
	TEST_PMU_HOTPLUG, TEST_PMU_PLAIN, TEST_PMU_SCOPED, TEST_PMU_AUX,
};

static struct slot {
	int fd;
	pid_t pid;
	int cpu;
} slots[NR_SLOTS];

static __thread struct map {
	void *addr;
	size_t size;
} maps[NR_MAPS];

static __thread pid_t last_child;
static long watched;
static int sched_switch_id;

static struct slot *any_slot(void)
{
	return &slots[below(NR_SLOTS)];
}

static const char *any_pmu(void)
{
	return test_pmus[below(ARRAY_SIZE(test_pmus))];
}

static int any_fd(void)
{
	return __atomic_load_n(&any_slot()->fd, __ATOMIC_RELAXED);
}

static const char *any_cgroup(const char *file)
{
	static __thread char path[64];

	snprintf(path, sizeof(path), CGROUP_ROOT "/%d%s", below(NR_CGROUPS), file);
	return path;
}

/* The periods are long enough that sampling leaves an emulated CPU some time. */
static struct perf_event_attr any_source(void)
{
	struct perf_event_attr attr;

	switch (below(10)) {
	case 0:
		return FAULTS_ATTR(.sample_period = 5);
	case 1:
		return EVENT_ATTR(PERF_TYPE_SOFTWARE, below(2), .sample_period = 50000000);
	case 2:
		return EVENT_ATTR(PERF_TYPE_TRACEPOINT, sched_switch_id, .sample_period = 20);
	case 3:
		return EVENT_ATTR(PERF_TYPE_BREAKPOINT, 0, .bp_type = HW_BREAKPOINT_W,
				  .bp_addr = (unsigned long)&watched, .bp_len = sizeof(watched),
				  .exclude_kernel = 1);
	case 4 ... 5:
		return CYCLES_ATTR(.sample_period = 200000000);
	default:
		attr = test_pmu_attr(any_pmu(), one_in(2) ? 0 : below(8));
		attr.sample_period = 2;
		return attr;
	}
}

static struct perf_event_attr any_attr(bool member)
{
	struct perf_event_attr attr = any_source();

	if (one_in(2))
		attr.sample_period = 0;
	attr.sample_type = PERF_SAMPLE_TID | (one_in(6) ? PERF_SAMPLE_READ : 0);
	attr.read_format = FORMAT_TIMES | (one_in(2) ? PERF_FORMAT_GROUP : 0);
	attr.wakeup_events = below(3);
	attr.disabled = one_in(3);
	attr.inherit = one_in(2);
	attr.inherit_stat = attr.inherit && one_in(4);
	attr.pinned = !member && one_in(4);
	attr.exclusive = !member && one_in(10);
	attr.enable_on_exec = one_in(8);
	attr.remove_on_exec = !attr.enable_on_exec && one_in(8);
	attr.task = one_in(6);
	attr.context_switch = one_in(12);
	attr.allow_offline = one_in(3);
	attr.notify_state = one_in(2);
	if (member && one_in(8))
		attr.aux_output = 1;
	else if (member && one_in(8))
		attr.aux_sample_size = 64;
	return attr;
}

static void replace(struct slot *slot, int fd)
{
	fd = __atomic_exchange_n(&slot->fd, fd, __ATOMIC_RELAXED);
	tally(OP_CLOSE, fd >= 0 && !close(fd));
}

static void op_close(void)
{
	replace(any_slot(), -1);
}

static void op_open(void)
{
	struct slot target = { .fd = -1, .pid = -1, .cpu = below(GUEST_CPUS) };
	struct slot *slot = any_slot();
	struct perf_event_attr attr;
	int fd, cgroup = -1;

	if (one_in(2)) {
		/* The other thread may be changing it, which is one more race. */
		target = *any_slot();
	} else if (one_in(2)) {
		target.pid = one_in(3) ? last_child : getpid();
		target.cpu = one_in(3) ? target.cpu : -1;
	}
	if (target.pid == -1 && one_in(4))
		cgroup = open(any_cgroup(""), O_RDONLY | O_CLOEXEC);

	attr = any_attr(target.fd >= 0);
	fd = event_open_flags(&attr, cgroup >= 0 ? cgroup : target.pid, target.cpu, target.fd,
			      cgroup >= 0 ? PERF_FLAG_PID_CGROUP : 0);
	if (cgroup >= 0)
		close(cgroup);
	if (fd < 0)
		return;

	tally(OP_OPEN, true);
	tally(OP_OPEN_MEMBER, target.fd >= 0);
	tally(OP_OPEN_CGROUP, cgroup >= 0);
	tally(OP_OPEN_OTHER_TASK, target.pid > 0 && target.pid != getpid());
	tally(OP_OPEN_OFFLINE, target.pid == -1 && !cpu_is("online", target.cpu));
	slot->pid = target.pid;
	slot->cpu = target.cpu;
	replace(slot, fd);
}

static void op_ioctl(void)
{
	__u64 period = 100000000;
	const unsigned long calls[][2] = {
		{ PERF_EVENT_IOC_ENABLE, 0 },
		{ PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP },
		{ PERF_EVENT_IOC_DISABLE, below(2) },
		{ PERF_EVENT_IOC_RESET, below(2) },
		{ PERF_EVENT_IOC_REFRESH, 1 + below(2) },
		{ PERF_EVENT_IOC_PERIOD, (unsigned long)&period },
		{ PERF_EVENT_IOC_SET_OUTPUT, any_fd() },
		{ PERF_EVENT_IOC_PAUSE_OUTPUT, below(2) },
		{ PERF_EVENT_IOC_SET_FILTER, (unsigned long)"common_pid != 1" },
	};
	const unsigned long *call = calls[below(ARRAY_SIZE(calls))];

	tally(OP_IOCTL, !event_ioctl(any_fd(), call[0], call[1]));
}

static void op_read(void)
{
	__u64 values[64];

	tally(OP_READ, read(any_fd(), values, sizeof(values)) > 0);
}

static void op_poll(void)
{
	struct pollfd pfd = { .fd = any_fd(), .events = POLLIN };

	tally(OP_POLL, poll(&pfd, 1, below(20)) > 0);
}

static void op_fdinfo(void)
{
	char state[8];

	tally(OP_FDINFO, !knob_read(state, sizeof(state), "/proc/self/fdinfo/%d", any_fd()));
}

static void op_sigio(void)
{
	int fd = any_fd();

	tally(OP_SIGIO, !fcntl(fd, F_SETOWN, getpid()) &&
	      !fcntl(fd, F_SETSIG, one_in(2) ? SIGIO : SIGRTMIN) &&
	      !fcntl(fd, F_SETFL, one_in(4) ? 0 : O_ASYNC));
}

static void op_munmap(void)
{
	struct map *map = &maps[below(NR_MAPS)];

	tally(OP_MUNMAP, map->addr && !munmap(map->addr, map->size));
	map->addr = NULL;
}

static void *map_pages(int fd, int pages, int offset)
{
	size_t size = pages * getpagesize();
	void *addr = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  offset * getpagesize());

	if (addr == MAP_FAILED)
		return NULL;
	/* With no room to remember it, it stays mapped until the exit. */
	maps[below(NR_MAPS)] = (struct map){ addr, size };
	return addr;
}

static void op_mmap(void)
{
	int fd = any_fd();
	struct perf_event_mmap_page *page = map_pages(fd, 3, 0);

	if (!page)
		return;
	tally(OP_MMAP, true);
	page->aux_offset = 3 * getpagesize();
	page->aux_size = 2 * getpagesize();
	tally(OP_MMAP_AUX, map_pages(fd, 2, 3));
}

static void op_migrate(void)
{
	tally(OP_MIGRATE, !pin_to_cpu(below(GUEST_CPUS)));
}

static void op_work(void)
{
	__atomic_store_n(&watched, 1, __ATOMIC_RELAXED);
	tally(OP_WORK, !make_faults(5) && !test_pmu_count(any_pmu(), 2));
}

static void op_fork(void)
{
	bool execs = one_in(4);
	/* Not fork(): the other thread may hold a lock of the C library. */
	pid_t pid = syscall(__NR_clone, SIGCHLD, 0, 0, 0, 0);

	if (!pid) {
		op_migrate();
		op_work();
		usleep(below(200000));
		if (execs) {
			/* A successful exec cannot come back to be counted. */
			tally(OP_EXEC, true);
			execl("/bin/true", "true", NULL);
			__atomic_fetch_sub(&shared->done[OP_EXEC], 1, __ATOMIC_RELAXED);
		}
		_exit(0);
	}
	tally(OP_FORK, pid > 0);
	if (pid > 0)
		last_child = pid;
}

static void op_cgroup(void)
{
	if (one_in(2)) {
		tally(OP_CGROUP_REMOVE, !rmdir(any_cgroup("")));
		mkdir(any_cgroup(""), 0755);
	} else {
		tally(OP_CGROUP_ENTER, put(one_in(2) ? any_cgroup("/tasks") : CGROUP_ROOT "/tasks",
					   "0"));
	}
}

static void op_pmu(void)
{
	static const char * const failures[] = {
		TEST_PMU_READ, TEST_PMU_START, TEST_PMU_STOP, TEST_PMU_COMMIT,
	};
	const char *failure = failures[below(ARRAY_SIZE(failures))];
	const char *pmu = any_pmu();

	if (one_in(2))
		tally(OP_PMU_FAIL, !test_pmu_fail(pmu, failure, one_in(4) ? EIO : 0));
	else if (one_in(3))
		tally(OP_PMU_UNREGISTER, test_pmu_type(pmu) >= 0 && !test_pmu_unregister(pmu));
	test_pmu_register(pmu);
}

static const struct {
	void (*run)(void);
	int weight;
} ops[] = {
	{ op_open, 30 }, { op_close, 6 }, { op_ioctl, 16 }, { op_read, 7 }, { op_poll, 3 },
	{ op_fdinfo, 1 }, { op_sigio, 4 }, { op_mmap, 7 }, { op_munmap, 3 }, { op_migrate, 5 },
	{ op_work, 8 }, { op_fork, 3 }, { op_cgroup, 4 }, { op_pmu, 3 },
};

static void any_op(void)
{
	int i, total = 0;

	for (i = 0; i < ARRAY_SIZE(ops); i++)
		total += ops[i].weight;
	total = below(total);
	for (i = 0; total >= ops[i].weight; i++)
		total -= ops[i].weight;
	ops[i].run();
}

/* Has the kernel fail the @n-th allocation of an operation. */
static void any_op_failing(int fail_nth, int n)
{
	char left[16] = "";
	sigset_t all, old;

	/* A failure to fault in the stack for a signal would kill the process. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	dprintf(fail_nth, "%d", n);
	any_op();
	tally(OP_FAILED_ALLOCATION, pread(fail_nth, left, sizeof(left) - 1, 0) > 0 && !atoi(left));
	dprintf(fail_nth, "0");
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void *run_ops(void *arg)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	/* Above the events' numbers, where a stale one cannot reach it. */
	int fail_nth = fcntl(fd, F_DUPFD_CLOEXEC, 100);

	if (fail_nth < 0)
		err(1, "fail-nth");
	close(fd);

	seed = (unsigned long)arg;
	for (int i = 0; i < OPS_PER_THREAD && !stopping(); i++) {
		if (one_in(6))
			any_op_failing(fail_nth, 1 + below(one_in(2) ? 6 : 40));
		else
			any_op();
	}
	return NULL;
}

static void on_signal(int signal)
{
}

static void process(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	pthread_t other;

	sigaction(SIGIO, &action, NULL);
	sigaction(SIGRTMIN, &action, NULL);
	signal(SIGCHLD, SIG_IGN);
	for (int i = 0; i < NR_SLOTS; i++)
		slots[i] = (struct slot){ .fd = -1, .pid = -1, .cpu = i % GUEST_CPUS };

	if (pthread_create(&other, NULL, run_ops, (void *)(long)rand_r(&seed)))
		errx(1, "pthread_create() failed");
	run_ops((void *)(long)rand_r(&seed));
	_exit(0);
}

void worker(void)
{
	int status;

	sched_switch_id = tracepoint_id("sched/sched_switch");
	if (sched_switch_id < 0)
		errx(1, "no sched_switch tracepoint");

	while (!stopping()) {
		pid_t pid;

		seed = rand_r(&seed) + 1;
		pid = fork();
		if (!pid)
			process();
		if (pid < 0 || waitpid(pid, &status, 0) < 0)
			err(1, "cannot run a process");
		if (status) {
			shared->stop = true;
			errx(1, "a process ended with status %#x", status);
		}
		tally(OP_EXIT, true);
	}
}
