// SPDX-License-Identifier: GPL-2.0
#include <sys/resource.h>

#include "bench.h"
#include "load.h"

#define GROUP		100
#define LOAD_ATTR(...)	FAULTS(.read_format = FORMAT_TIMES, __VA_ARGS__)

static struct load load;
static struct {
	int fd;
	void *page;
	struct reading last;
} events[LOAD_MAX];

/* Returns whether the count has grown since the last call. */
static bool advanced(int i)
{
	__u64 before = events[i].last.count;

	if (event_read(events[i].fd, &events[i].last))
		errx(1, "%s: cannot read event %d", load.name, i);
	return events[i].last.count > before;
}

/* How many of the first @n events see a fault. One fault serves all but those of cgroups. */
static int counting(int n)
{
	int step = load.kind == CGROUPS ? 1 : n, seen = 0;
	char *page = map_pages(1);

	pin(load.cpu);
	for (int first = 0; first < n; first += step) {
		if (load.kind == CGROUPS)
			join_cgroup(first);
		for (int i = first; i < first + step; i++)
			advanced(i);
		touch_pages(page, 1);
		for (int i = first; i < first + step; i++)
			seen += advanced(i);
		drop_pages(page, 1);
	}
	if (load.kind == CGROUPS)
		leave_cgroup();
	pin(HOME_CPU);
	munmap(page, getpagesize());
	return seen;
}

/*
 * On a stock kernel, enabling an event reschedules all that run on its CPU, so one
 * at a time takes quadratic time. Enable them in groups instead. To leave them
 * alone, give each group an extra leader, and close that.
 */
static void open_in_groups(void)
{
	int leaders[LOAD_MAX / GROUP], groups = 0;

	for (int i = 0; i < load.events; i++) {
		if (i % GROUP == 0)
			leaders[groups++] = open_event(LOAD_ATTR(.disabled = 1), -1, load.cpu, -1);
		if (i % GROUP == 0 && load.kind == GROUPED)
			events[i].fd = leaders[groups - 1];
		else
			events[i].fd = open_event(LOAD_ATTR(), -1, load.cpu, leaders[groups - 1]);
		if (i % 2 && load.kind == MAPPED)
			events[i].page = map_ring(events[i].fd, 0, PROT_READ);
	}
	for (int i = 0; i < groups; i++) {
		if (ioctl(leaders[i], PERF_EVENT_IOC_ENABLE, 0))
			err(1, "enabling a group");
	}
	while (load.kind != GROUPED && groups--)
		close(leaders[groups]);
}

static void open_all(void)
{
	/* This also takes the array's own faults before there are events to slow them. */
	memset(events, 0, load.events * sizeof(*events));

	pin(load.cpu);
	if (load.kind == CGROUPS) {
		for (int i = 0; i < load.events; i++)
			events[i].fd = open_cgroup_event(LOAD_ATTR(), i, load.cpu);
	} else {
		open_in_groups();
	}
	pin(HOME_CPU);
}

static void close_all(void)
{
	pin(load.cpu);
	for (int i = load.events; i--;) {
		if (events[i].page)
			munmap(events[i].page, getpagesize());
		close(events[i].fd);
	}
	pin(HOME_CPU);
}

void load_open(const struct load *wanted)
{
	struct rlimit files = { 2 * LOAD_MAX, 2 * LOAD_MAX };

	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setrlimit");

	load = *wanted;
	open_all();
	if (counting(load.events) != load.events)
		errx(1, "%s: not all of the events count", load.name);
}

void load_renew(void)
{
	if (!load.events || counting(1))
		return;
	/* A stock kernel's events are expected to stop; on the other, do not hide it. */
	if (has_series())
		errx(1, "%s: the events have stopped", load.name);
	close_all();
	open_all();
}

void load_close(void)
{
	int stopped = load.events - counting(load.events), skewed = 0;

	for (int i = 0; i < load.events; i++)
		skewed += events[i].last.enabled != events[i].last.running;
	close_all();
	figure(stopped, "stopped_%s", load.name);
	figure(skewed, "skewed_%s", load.name);
}
