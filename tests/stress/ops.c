// SPDX-License-Identifier: GPL-2.0
/*
 * Random operations on events. Any of them may be refused: the kernel's own
 * checks, and those of times.c, are the judge.
 */
#include <poll.h>
#include <signal.h>
#include <string.h>

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "journal.h"
#include "ops.h"
#include "source.h"
#include "table.h"
#include "target.h"
#include "test_pmu.h"
#include "times.h"

#define RING_PAGES	3
#define AUX_PAGES	2

static const char * const cgroups[] = {
	CGROUP_ROOT, CGROUP_ROOT "/1", CGROUP_ROOT "/2", CGROUP_ROOT "/3",
};

/* Mappings that no check reads. They can outlive their descriptors. */
static __thread struct map {
	void *addr;
	size_t size;
} maps[4];

static __thread pid_t last_child;

static void choose_target(struct event *event, const struct event *leader)
{
	event->pid = -1;
	event->cpu = below(GUEST_CPUS);
	if (leader) {
		event->pid = leader->pid;
		event->cpu = leader->cpu;
		event->cgroup = leader->cgroup;
	} else if (one_in(3)) {
		event->pid = last_child && one_in(2) ? last_child : getpid();
		event->cpu = one_in(3) ? event->cpu : -1;
	} else if (one_in(3)) {
		event->cgroup = cgroups[below(ARRAY_SIZE(cgroups))];
	}
	event->cpus = event->pid == -1 ? 1 << event->cpu : 0;
}

static void op_open(struct event *other)
{
	/* An event that was opened as a member can lead once its leader is gone. */
	struct event *leader = other && one_in(other->is_member ? 16 : 3) ? other : NULL;
	struct event *event = table_new(leader);

	choose_target(event, leader);
	choose_source(event, leader);
	if (!event_start(event, leader)) {
		tally(OP_OPEN, true);
		tally(OP_OPEN_MEMBER, leader);
		tally(OP_OPEN_CGROUP, event->cgroup);
		tally(OP_OPEN_OTHER_TASK, event->pid > 0 && event->pid != getpid());
		tally(OP_OPEN_OFFLINE, absence(event->cpus));
		tally_source(event);
		table_replace(event);
	}
	table_put(event);
}

static void op_close(struct event *unused)
{
	table_replace(NULL);
}

static void op_read(struct event *event)
{
	struct observation seen;

	tally(OP_READ, !check_times(event, &seen));
}

static void op_ioctl(struct event *event)
{
	__u64 period = 100000000;
	const struct {
		const char *name;
		unsigned long request;
		unsigned long arg;
	} calls[] = {
		{ "ENABLE", PERF_EVENT_IOC_ENABLE, 0 },
		{ "ENABLE", PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP },
		{ "DISABLE", PERF_EVENT_IOC_DISABLE, below(2) },
		{ "DISABLE", PERF_EVENT_IOC_DISABLE, below(2) },
		{ "RESET", PERF_EVENT_IOC_RESET, below(2) },
		{ "REFRESH", PERF_EVENT_IOC_REFRESH, 1 + below(2) },
		{ "PERIOD", PERF_EVENT_IOC_PERIOD, (unsigned long)&period },
		{ "PAUSE_OUTPUT", PERF_EVENT_IOC_PAUSE_OUTPUT, below(2) },
		{ "SET_FILTER", PERF_EVENT_IOC_SET_FILTER, (unsigned long)"common_pid != 1" },
	}, *call = &calls[below(ARRAY_SIZE(calls))];
	bool resets = call->request == PERF_EVENT_IOC_RESET;
	int err;

	event->group->resets_begun += resets;
	err = event_ioctl(event->fd, call->request, call->arg);
	event->group->resets_ended += resets;
	event_note(event, call->name, call->arg, err);
	tally(OP_IOCTL, !err);
	if (one_in(2))
		op_read(event);
}

static void op_redirect(struct event *event)
{
	struct event *output = table_get();
	int err;

	event->shares_page = true;
	if (output)
		output->shares_page = true;
	err = event_ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, output ? output->fd : -1);
	event_note(event, "SET_OUTPUT", output ? output->serial : 0, err);
	tally(OP_IOCTL, !err);
	table_put(output);
}

static void op_poll(struct event *event)
{
	struct pollfd pfd = { .fd = event->fd, .events = POLLIN };

	tally(OP_POLL, poll(&pfd, 1, below(3)) > 0);
}

static void op_fdinfo(struct event *event)
{
	char state[8];

	tally(OP_FDINFO, !knob_read(state, sizeof(state), "/proc/self/fdinfo/%d", event->fd));
}

static void op_sigio(struct event *event)
{
	tally(OP_SIGIO, !fcntl(event->fd, F_SETOWN, getpid()) &&
	      !fcntl(event->fd, F_SETSIG, one_in(2) ? SIGIO : SIGRTMIN) &&
	      !fcntl(event->fd, F_SETFL, one_in(4) ? 0 : O_ASYNC));
}

static void unmap(struct map map)
{
	tally(OP_MUNMAP, map.addr && !munmap(map.addr, map.size));
}

/* Takes the place of an older mapping, which is unmapped. */
static void keep_map(void *addr, int pages)
{
	struct map *map = &maps[below(ARRAY_SIZE(maps))];

	unmap(*map);
	*map = (struct map){ addr, pages * getpagesize() };
}

/* Makes @page the one that the checks read, and returns the one that was. */
static void *swap_page(struct event *event, void *page)
{
	void *old;

	pthread_mutex_lock(&event->lock);
	old = event->page;
	event->page = page;
	pthread_mutex_unlock(&event->lock);
	return old;
}

static void *map_pages(struct event *event, int pages, int offset)
{
	void *addr = mmap(NULL, pages * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			  event->fd, offset * getpagesize());

	event_note(event, "mmap", offset, addr == MAP_FAILED ? -errno : 0);
	return addr == MAP_FAILED ? NULL : addr;
}

static void op_mmap(struct event *event)
{
	struct perf_event_mmap_page *page = map_pages(event, RING_PAGES, 0);
	void *aux;

	if (!page)
		return;
	tally(OP_MMAP, true);
	if (!strcmp(event->name, TEST_PMU_AUX) || one_in(16)) {
		page->aux_offset = RING_PAGES * getpagesize();
		page->aux_size = AUX_PAGES * getpagesize();
		aux = map_pages(event, AUX_PAGES, RING_PAGES);
		tally(OP_MMAP_AUX, aux);
		keep_map(aux, AUX_PAGES);
	}
	keep_map(one_in(4) ? page : swap_page(event, page), RING_PAGES);
	op_read(event);
}

static void op_munmap(struct event *event)
{
	unmap((struct map){ swap_page(event, NULL), RING_PAGES * getpagesize() });
}

static void op_migrate(struct event *unused)
{
	tally(OP_MIGRATE, !pin_to_cpu(below(GUEST_CPUS)));
}

static void op_work(struct event *unused)
{
	tally(OP_WORK, feed_sources());
}

static void op_fork(struct event *unused)
{
	bool execs = one_in(2), privileged = execs && one_in(2);
	/* Not fork(): the other thread may hold a lock of the C library. */
	pid_t pid = syscall(__NR_clone, SIGCHLD, 0, 0, 0, 0);

	if (!pid) {
		op_migrate(NULL);
		op_work(NULL);
		usleep(below(50000));
		if (privileged) {
			tally(OP_EXEC_PRIVILEGED, true);
			exec_privileged();
			untally(OP_EXEC_PRIVILEGED);
		} else if (execs) {
			tally(OP_EXEC, true);
			execl("/bin/true", "true", NULL);
			untally(OP_EXEC);
		}
		_exit(0);
	}
	journal_add(0, 0, "fork", execs + privileged, pid);
	tally(OP_FORK, pid > 0);
	if (pid > 0)
		last_child = pid;
}

static void op_cgroup(struct event *unused)
{
	int i = below(ARRAY_SIZE(cgroups));
	char tasks[64];
	bool ok;

	if (i && one_in(2)) {
		ok = !rmdir(cgroups[i]);
		mkdir(cgroups[i], 0755);
		journal_add(0, 0, "replace cgroup", i, ok);
		tally(OP_CGROUP_REMOVE, ok);
	} else {
		snprintf(tasks, sizeof(tasks), "%s/tasks", cgroups[i]);
		ok = put(tasks, "0");
		journal_add(0, 0, "enter cgroup", i, ok);
		tally(OP_CGROUP_ENTER, ok);
	}
}

static void op_pmu(struct event *unused)
{
	static const char * const failures[] = {
		TEST_PMU_READ, TEST_PMU_START, TEST_PMU_STOP, TEST_PMU_COMMIT,
	};
	const char *failure = failures[below(ARRAY_SIZE(failures))];
	const char *pmu = any_test_pmu();

	if (one_in(3)) {
		tally(OP_PMU_UNREGISTER, test_pmu_type(pmu) >= 0 && !test_pmu_unregister(pmu));
		journal_add(0, 0, pmu, 0, 0);
	} else {
		tally(OP_PMU_FAIL, !test_pmu_fail(pmu, failure, one_in(4) ? EIO : 0));
	}
	revive_test_pmu(pmu);
}

/* The first weight is that of set_open_weight(). */
static struct {
	void (*run)(struct event *event);
	int weight;
	bool needs_event;
} ops[] = {
	{ op_open }, { op_close, 4 }, { op_migrate, 6 }, { op_work, 10 }, { op_fork, 2 },
	{ op_cgroup, 5 }, { op_pmu, 2 },
	{ op_read, 100, true }, { op_ioctl, 60, true }, { op_redirect, 4, true },
	{ op_poll, 4, true }, { op_fdinfo, 2, true }, { op_sigio, 10, true },
	{ op_mmap, 14, true }, { op_munmap, 10, true },
};

void set_open_weight(int weight)
{
	ops[0].weight = weight;
}

void any_op(void)
{
	struct event *event = table_get();
	int i, total = 0;

	for (i = 0; i < ARRAY_SIZE(ops); i++)
		total += ops[i].weight;
	total = below(total);
	for (i = 0; total >= ops[i].weight; i++)
		total -= ops[i].weight;
	if (event || !ops[i].needs_event)
		ops[i].run(event);
	table_put(event);
}
