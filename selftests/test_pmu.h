/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The test PMUs (CONFIG_PERF_TEST_PMU, kernel/events/tests/), as user space
 * sees them. Their events count nothing but test_pmu_count(), so counts and
 * overflows are exact. Each has a directory of controls in debugfs.
 *
 * Unless noted, a helper returns 0, or -1 with errno set.
 */
#ifndef TEST_PMU_H
#define TEST_PMU_H

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include "perf_test.h"

/* Task and CPU events, counting or sampling. It has every capability that the core offers. */
#define TEST_PMU_HOTPLUG	"test_hotplug"
/* The same with none: CPU events are detached by hotplug. */
#define TEST_PMU_PLAIN		"test_plain"
/*
 * Counting CPU events only, which see test_pmu_count() from every CPU. Those
 * opened on test_pmu_scope_cpu() move when that CPU goes offline.
 */
#define TEST_PMU_SCOPED		"test_scoped"
/*
 * Each event has an AUX area. A member on this PMU can set aux_output or
 * aux_sample_size; a software member, aux_sample_size. The core stops such an
 * event when it gets a ring buffer, so enable it after mmap().
 */
#define TEST_PMU_AUX		"test_aux"
/*
 * Counts like TEST_PMU_SCOPED, but its driver moves the events itself, unless
 * its control "last_cpu" is set. Once it has seen a CPU go, a call on that CPU
 * while no event is running there warns, and adds to "late_calls".
 */
#define TEST_PMU_UNCORE		"test_uncore"
/* The same, for a PMU that the core schedules as if it were a software one. */
#define TEST_PMU_UNCORE_SW	"test_uncore_sw"

/* Per PMU and CPU. More events multiplex, or fail if they are pinned. */
#define TEST_PMU_COUNTERS	4

/* attr.config: 0, or any of these. */
#define TEST_PMU_SIBLING	0x1	/* needs a leader: PERF_EV_CAP_SIBLING */
#define TEST_PMU_SCHED_TASK	0x2	/* asks for sched_task() callbacks */
/*
 * Also asks for callbacks. Samples wait in a per-CPU buffer until a switch, or
 * until the event leaves the PMU. PERF_SAMPLE_ADDR is the producer's thread id.
 */
#define TEST_PMU_BUFFERED	0x4
/* Each count writes TEST_PMU_TRACE_BYTE to the AUX area, which must be mapped writable. */
#define TEST_PMU_TRACE		0x8
#define TEST_PMU_TRACE_BYTE	0x5a

#define TEST_PMU_DEBUGFS	"/sys/kernel/debug/perf_test_pmu"
#define TEST_PMU_SYSFS		"/sys/bus/event_source/devices"
#define TEST_PMU_MISSING	"needs root and CONFIG_PERF_TEST_PMU"

static inline int test_pmu_open_file(const char *dir, const char *pmu,
				     const char *file, int flags)
{
	char path[128];

	snprintf(path, sizeof(path), "%s/%s/%s", dir, pmu, file);
	return open(path, flags | O_CLOEXEC);
}

static inline int test_pmu_read_file(const char *dir, const char *pmu,
				     const char *file, char *buf, size_t size)
{
	int fd = test_pmu_open_file(dir, pmu, file, O_RDONLY);
	ssize_t len;

	if (fd < 0)
		return -1;
	len = read(fd, buf, size - 1);
	close(fd);
	if (len < 0)
		return -1;
	buf[len] = '\0';
	return 0;
}

/* Write @value to one of the controls of @pmu. */
static inline int test_pmu_set(const char *pmu, const char *control,
			       unsigned long long value)
{
	int fd = test_pmu_open_file(TEST_PMU_DEBUGFS, pmu, control, O_WRONLY);
	char buf[24];
	ssize_t len;

	if (fd < 0)
		return -1;
	len = write(fd, buf, snprintf(buf, sizeof(buf), "%llu", value));
	close(fd);
	return len < 0 ? -1 : 0;
}

/* Mounts debugfs, if it is not there, where only this program sees it. */
static void __attribute__((constructor)) test_pmu_constructor(void)
{
	test_pmu_prepare();
}

static inline int test_pmu_sysfs_int(const char *pmu, const char *file)
{
	char buf[24];

	if (test_pmu_read_file(TEST_PMU_SYSFS, pmu, file, buf, sizeof(buf)))
		return -1;
	return atoi(buf);
}

/* Returns attr.type, or -1. It can change when the PMU is registered again. */
static inline int test_pmu_type(const char *pmu)
{
	return test_pmu_sysfs_int(pmu, "type");
}

/* Returns the CPU that serves TEST_PMU_SCOPED, or -1. */
static inline int test_pmu_scope_cpu(void)
{
	return test_pmu_sysfs_int(TEST_PMU_SCOPED, "cpumask");
}

/* An enabled counting event. If @pmu is not registered, it gives ENOENT. */
static inline struct perf_event_attr test_pmu_attr(const char *pmu, __u64 config)
{
	return (struct perf_event_attr){
		.type = test_pmu_type(pmu),
		.size = sizeof(struct perf_event_attr),
		.config = config,
	};
}

/*
 * Add @n to every event that is on @pmu on the caller's CPU. A sampling event
 * overflows once per period, in the caller's context, with interrupts enabled
 * between overflows; the call waits out any throttling.
 */
static inline int test_pmu_count(const char *pmu, unsigned int n)
{
	return test_pmu_set(pmu, "count", n);
}

/* Revokes the events of @pmu. Does nothing if it is not registered. */
static inline int test_pmu_unregister(const char *pmu)
{
	return test_pmu_set(pmu, "registered", 0);
}

/* Does nothing if @pmu is registered, so a teardown can always call it. */
static inline int test_pmu_register(const char *pmu)
{
	return test_pmu_set(pmu, "registered", 1);
}

/* An older kernel has no revoked events. This tries, so call it before test_pmu_attr(). */
static inline const char *test_pmu_revoke_missing(void)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_PLAIN, 0);
	int err, fd = event_open(&attr, 0, -1, -1);

	if (fd < 0)
		return probe_failed("open an event on " TEST_PMU_PLAIN, fd);
	err = test_pmu_unregister(TEST_PMU_PLAIN) || test_pmu_register(TEST_PMU_PLAIN) ? -errno : 0;
	close(fd);
	if (err == -EBUSY)
		return "a PMU that has events cannot be unregistered";
	return err ? probe_failed("register " TEST_PMU_PLAIN " again", err) : NULL;
}

/* What test_pmu_fail() can break. */
#define TEST_PMU_READ		"fail_read"	/* pmu::read() */
#define TEST_PMU_START		"fail_start"	/* the read in add() and start() */
#define TEST_PMU_STOP		"fail_stop"	/* the read in del() and stop() */
#define TEST_PMU_COMMIT		"fail_commit"	/* commit_txn() of a group read */

/* Make @op fail with the positive errno @err from now on; 0 repairs it. */
static inline int test_pmu_fail(const char *pmu, const char *op, int err)
{
	return test_pmu_set(pmu, op, err);
}

/*
 * Confine failures to the event with this PERF_EVENT_IOC_ID and its inherited
 * copies, and to operations on a CPU that is running thread @tid. 0 means any.
 * A commit has no event, so only @tid applies to it.
 */
static inline int test_pmu_fail_only(const char *pmu, __u64 id, pid_t tid)
{
	if (test_pmu_set(pmu, "fail_id", id))
		return -1;
	return test_pmu_set(pmu, "fail_tid", tid);
}

/* Make each pmu::read() take a millisecond. */
static inline int test_pmu_slow(const char *pmu, bool slow)
{
	return test_pmu_set(pmu, "slow_read", slow);
}

/* Undo test_pmu_fail(), test_pmu_fail_only() and test_pmu_slow(). */
static inline int test_pmu_repair(const char *pmu)
{
	if (test_pmu_slow(pmu, false) ||
	    test_pmu_fail(pmu, TEST_PMU_READ, 0) ||
	    test_pmu_fail(pmu, TEST_PMU_START, 0) ||
	    test_pmu_fail(pmu, TEST_PMU_STOP, 0) ||
	    test_pmu_fail(pmu, TEST_PMU_COMMIT, 0))
		return -1;
	return test_pmu_fail_only(pmu, 0, 0);
}

/* Running totals for the caller's CPU, all taken at one instant. */
struct test_pmu_stats {
	unsigned long disables;		/* pmu_disable() calls */
	unsigned long enables;		/* pmu_enable() calls */
	unsigned long sched_out;	/* sched_task() calls, by direction */
	unsigned long sched_in;
	unsigned long watched_out;	/* those for test_pmu_watch()'s thread */
	unsigned long watched_in;
	unsigned long bad_calls;	/* repeated, wrong task, or PMU enabled */
	unsigned long cpu_switches;	/* this CPU's, since the open */
	unsigned long own_switches;	/* and the caller's, on any CPU */
};

static inline int test_pmu_watch(const char *pmu, pid_t tid)
{
	return test_pmu_set(pmu, "watch_tid", tid);
}

/* Returns a descriptor for test_pmu_stats(), or -1. */
static inline int test_pmu_open_stats(const char *pmu)
{
	return test_pmu_open_file(TEST_PMU_DEBUGFS, pmu, "stats", O_RDONLY);
}

static inline int test_pmu_stats(int fd, struct test_pmu_stats *s)
{
	char buf[512] = "";

	if (pread(fd, buf, sizeof(buf) - 1, 0) < 0)
		return -1;
	if (sscanf(buf, "%*s%lu %*s%lu %*s%lu %*s%lu %*s%lu %*s%lu %*s%lu %*s%lu %*s%lu",
		   &s->disables, &s->enables, &s->sched_out, &s->sched_in,
		   &s->watched_out, &s->watched_in, &s->bad_calls,
		   &s->cpu_switches, &s->own_switches) != 9) {
		errno = EPROTO;
		return -1;
	}
	return 0;
}

#endif /* TEST_PMU_H */
