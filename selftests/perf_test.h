/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Helpers shared by the perf event selftests.
 *
 * A function that returns an integer gives -errno on failure. One that is
 * named *_missing() gives a reason to skip the test, or NULL. If the reason
 * begins with PROBE_FAILED, nothing is missing but something is wrong.
 *
 * The code is in lib/.
 */
#ifndef PERF_TEST_H
#define PERF_TEST_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/types.h>

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "kselftest.h"

#define PROBE_FAILED	"error: "

/* The harness's SKIP(), if @missing gives a reason. A probe that fails, fails the test. */
#define SKIP_IF(statement, missing) do {				\
	const char *__why = (missing);					\
									\
	if (!__why)							\
		break;							\
	ASSERT_NE(0, strncmp(__why, PROBE_FAILED, strlen(PROBE_FAILED))) \
		TH_LOG("%s", __why);					\
	SKIP(statement, "%s", __why);					\
} while (0)

/* Seconds for a case that is slow; enough to hibernate. "settings" allows a program more. */
#define TIME_LIMIT	240

/* Events */

#define EVENT_ATTR(_type, _config, ...)					\
	((struct perf_event_attr){ .size = sizeof(struct perf_event_attr), \
				   .type = (_type), .config = (_config), \
				   __VA_ARGS__ })

/* User-mode faults only, so that make_faults() gives exact numbers for a task. */
#define FAULTS_ATTR(...)						\
	EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,	\
		   .exclude_kernel = 1, __VA_ARGS__)
/* For a whole CPU, where other tasks fault too: counts nothing but make_marks(). */
#define MARKS_ATTR(...)							\
	EVENT_ATTR(PERF_TYPE_TRACEPOINT, mark_id(), __VA_ARGS__)
/* Whichever of the two is exact. The work is make_units(). */
#define UNITS_ATTR(whole_cpu, ...)					\
	(*((whole_cpu) ? &MARKS_ATTR(__VA_ARGS__) : &FAULTS_ATTR(__VA_ARGS__)))
/* Counts write_watchable(). */
#define WATCHPOINT_ATTR(...)						\
	EVENT_ATTR(PERF_TYPE_BREAKPOINT, 0, .bp_type = HW_BREAKPOINT_W,	\
		   .bp_addr = (unsigned long)watchable(), .bp_len = sizeof(long), \
		   .exclude_kernel = 1, __VA_ARGS__)
#define CLOCK_ATTR(...)							\
	EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, __VA_ARGS__)
#define CYCLES_ATTR(...)						\
	EVENT_ATTR(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, __VA_ARGS__)
/* For a task that is to be counted on @cpu, whichever kind of core that is. */
#define CYCLES_ON_ATTR(cpu, ...)					\
	EVENT_ATTR(PERF_TYPE_HARDWARE,					\
		   hw_config(cpu, PERF_COUNT_HW_CPU_CYCLES), __VA_ARGS__)

#define FORMAT_TIMES \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* What read() gives with FORMAT_TIMES. */
struct reading {
	__u64 count;
	__u64 enabled;
	__u64 running;
};

int event_open_flags(const struct perf_event_attr *attr, pid_t pid, int cpu,
		     int group_fd, unsigned long flags);
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
	       int group_fd);
int event_ioctl(int fd, unsigned long request, unsigned long arg);
/* The count of an event without PERF_FORMAT_GROUP; -ENODATA for 0 bytes. */
long long event_count(int fd);
/* -ENODATA unless the read is full-sized. */
int event_read(int fd, struct reading *reading);
/* The value of a field, valid until the next call; "" if there is none. */
const char *event_fdinfo(int fd, const char *field);

/* Probes */

#define PMU_DIR "/sys/bus/event_source/devices"

/* A reason that fails the test, valid until the next call. */
const char *probe_failed(const char *what, int err);
const char *root_missing(void);
/* Tries a kind of event on this task. EINVAL, for one, fails the test. */
const char *attr_missing(const struct perf_event_attr *attr);
/* Gives @why if the kernel does not know a bit that the software event @attr has. */
const char *attr_bit_missing(const struct perf_event_attr *attr, const char *why);
const char *marks_missing(void);
const char *hw_pmu_missing(void);
const char *hw_pair_missing(void);
/*
 * For a test with a pinned and exclusive event: calls guard_start(), and turns
 * off the NMI watchdog. Close that event before guard_restore(), or the watchdog
 * gets no counter.
 */
const char *whole_pmu_missing(void);
/* The part of that which needs no hardware PMU. */
const char *watchdog_off_missing(void);
int pmu_type(const char *name);
/* The name of the core PMU of an online @cpu, valid until the next call. */
const char *core_pmu(int cpu);
/* @config for PERF_TYPE_HARDWARE, on that PMU. This can take page faults. */
__u64 hw_config(int cpu, __u64 config);
/* @name is like "syscalls/sys_enter_getppid". tracefs need not be mounted. */
int tracepoint_id(const char *name);
const char *tracepoint_missing(const char *name);
int mark_id(void);
/* Takes the whole hardware PMU of @cpu, given whole_pmu_missing(). Returns an fd. */
int hog_pmu(int cpu);

/* Ring buffers */

struct ring {
	struct perf_event_mmap_page *page;
	char *data;
	size_t size;
	__u64 record[1024];
};

/* @pages is a power of two, or 0 for the user page alone. */
int ring_map(struct ring *ring, int fd, size_t pages);
void ring_unmap(struct ring *ring);
/* Consumes a record, which is valid until the next call. NULL when empty. */
struct perf_event_header *ring_next(struct ring *ring);
/* Consumes every record, and returns how many had this @type. */
int ring_count(struct ring *ring, __u32 type);

/* Workloads */

int pin_to_cpu(int cpu);
/* Keeps ordinary tasks from preempting this one and its children. Needs privilege. */
int take_precedence(bool on);
/* Calls @fn(@arg) in a child, and returns its wait status: 0 if @fn gave 0. */
int in_child(int (*fn)(int), int arg);
/* Calls @fn(@arg) on @cpu, and restores the affinity. */
int run_on(int cpu, int (*fn)(int), int arg);
/*
 * Faults in the code, data and stack of this process, so that they add nothing
 * to a count of faults, and opts out of NUMA balancing, which would. Call it
 * again after fork(), on both sides.
 */
int prefault(void);
/* Takes exactly @n user page faults, given prefault(). */
int make_faults(int n);
/* Takes exactly @n user page faults on @cpu. */
int make_faults_on(int cpu, int n);
int make_marks(int n);
int make_marks_on(int cpu, int n);

static inline int make_units(bool whole_cpu, int n)
{
	return whole_cpu ? make_marks(n) : make_faults(n);
}

/* A page at an address that other processes do not use, for a CPU's watchpoint. */
long *watchable(void);
/* Writes its first word @n times. */
int write_watchable(int n);
/* Where @addr is in the file that is mapped there, for a uprobe; 0 if none is. */
unsigned long file_offset(unsigned long addr);
/* Spins on @cpu for @ms of this thread's CPU time. */
int spin_on(int cpu, int ms);
__u64 now_ns(void);

/*
 * Knobs
 *
 * Every change made with knob_write(), and so with the CPU functions below, is
 * undone by guard_restore(). If the process that called guard_start() dies
 * first, a process outside its process group undoes it.
 *
 * Call guard_start() first in a test, before any event is open: it forks, and
 * waits until the guard of an earlier test has finished.
 */
int guard_start(void);
int guard_restore(void);
/* Makes a directory that the guard removes. */
int guard_mkdir(const char *path);
/* Has the guard restore a knob that is about to change as a side effect. */
int guard_keep(const char *path);
/* For a list like "a [b] c", gives the choice that is in brackets. */
__printf(3, 4) int knob_read(char *value, size_t size, const char *path_fmt, ...);
/* Reads a number that is not negative. */
__printf(1, 2) int knob_read_int(const char *path_fmt, ...);
/* Reads a list like "0-3,8". On failure, @set is empty. */
__printf(2, 3) int knob_read_cpus(cpu_set_t *set, const char *path_fmt, ...);
__printf(2, 3) int knob_write(const char *value, const char *path_fmt, ...);

#define NMI_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

/* CPUs */

#define CPU_DIR "/sys/devices/system/cpu"

/* The first online CPU, where a test waits while it observes another. */
int home_cpu(void);
/* The @n-th other online CPU, from the last one down; -ENODEV if too few. */
int other_cpu(int n);
/* Another online CPU that has the core PMU of home_cpu(), or -ENODEV. */
int other_cpu_like_home(void);
/* Whether @cpu is in the "online", "present" or "possible" list. */
bool cpu_is(const char *list, int cpu);
/*
 * Starts a test that needs root and other_cpu(0) to other_cpu(@n - 1) to be
 * hot-pluggable: calls guard_start(), moves to home_cpu(), calls prefault().
 */
const char *hotplug_missing(int n);
int cpu_offline(int cpu);
int cpu_online(int cpu);
int cpu_cycle(int cpu);
/* Takes offline every CPU that has the core PMU of @cpu, except home_cpu(). */
int cpu_kind_offline(int cpu);
int smt_off(void);
/* The number of a hotplug state such as "perf:online". */
int cpuhp_state(const char *name);
/*
 * Writes @state to the CPU's hotplug/target or hotplug/fail. The "online" file
 * does not follow the target: return by the way that you left.
 */
int cpuhp_write(int cpu, const char *file, int state);
/* The pid of the CPU's kernel thread with a @name such as "cpuhp". */
pid_t cpu_kthread(const char *name, int cpu);

/* System sleep: only with PERF_TEST_SLEEP=mem, idle or disk in the environment. */

const char *suspend_missing(void);
/* Sleeps in the way that the user has chosen, until an RTC alarm wakes the machine. */
int suspend_cycle(void);
/* Whether that is suspend to idle, in which every CPU and every event stays on. */
bool suspends_to_idle(void);
/* Makes it so for this process, if the user allows any kind of sleep. */
int choose_suspend_to_idle(void);

/* The test PMUs: see test_pmu.h. */

void test_pmu_prepare(void);
/*
 * If not, skip with TEST_PMU_MISSING. Loads their module if need be, until the
 * program ends, so call this before any event is open.
 */
bool test_pmu_present(void);
/* The same, for a test that needs test_pmu_stats() too. */
const char *test_pmu_stats_missing(void);

#endif /* PERF_TEST_H */
