/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of the documented lifetime of perf events (model-abi.c), and a source
 * of random operations on it (model-ops.c). Neither touches an event;
 * model.c runs the operations and compares.
 */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>

#include <linux/types.h>

#define NR_SLOTS	10
#define NR_TARGET_CPUS	2
#define THE_TASK	NR_TARGET_CPUS	/* as a target, in place of a CPU */
#define NO_LEADER	(-1)
#define MAX_UNITS	4

/* What a run may use. */
#define USE_ALLOW_OFFLINE	0x1
#define USE_NOTIFY_STATE	0x2
#define USE_TEST_PMU		0x4
#define USE_EXEC		0x8
#define USE_CGROUP		0x10

/* Marks, and the test PMUs that do and do not support dormancy. */
enum pmu { PMU_MARKS, PMU_HOTPLUG, PMU_PLAIN, NR_PMUS };

struct event_spec {
	enum pmu pmu;
	int target;
	int leader;		/* a slot */
	int period;
	bool disabled;
	bool pinned;
	bool needs_leader;
	bool allow_offline;
	bool notify_state;
	bool ring;
	bool inherit;		/* though the task never forks */
	bool cgroup;		/* the one that the task works in */
};

enum op_type {
	OP_OPEN,
	OP_CLOSE,
	OP_ENABLE,
	OP_DISABLE,
	OP_REFRESH,
	OP_READ,
	OP_WORK,		/* the task does @n units on every PMU of @cpu */
	OP_OFFLINE,
	OP_ONLINE,
	OP_TAKE_PMU,		/* an exclusive event that outranks all others */
	OP_FREE_PMU,
	OP_EXIT,		/* and a new task takes its place */
	OP_EXEC,		/* a privileged one; the same */
	OP_REMOVE_CGROUP,	/* and a new cgroup takes its name */
};

struct op {
	enum op_type type;
	int slot;
	int cpu;
	int n;
	enum pmu pmu;
	bool whole_group;
	struct event_spec spec;
};

enum state { STATE_OFF, STATE_ON, STATE_ERROR };

struct event {
	bool open;
	struct event_spec spec;
	struct event *leader;	/* itself, if it is no member */
	enum pmu scheduled_on;	/* a software member follows its leader */
	enum state state;
	bool detached;
	bool exited;
	bool exited_in_error;
	bool removed;		/* its cgroup was, while it was attached */
	bool orphan;
	bool resumed;
	long long count;
	int limit;

	/* Caused by the last operation. Signals are spelt as in observe.h. */
	int samples;
	char signals[MAX_UNITS + 2];
};

/* Kinds of outcome, each of which a run has to reach. */
enum outcome {
	OPENED_OFFLINE,
	REFUSED_OFFLINE,
	REFUSED_UNSUPPORTED,
	REFUSED_DETACHED_LEADER,
	SWITCHED_WHILE_DORMANT,
	COUNTED_AFTER_RESUME,
	COUNTED_AS_MEMBER,
	OVERFLOWED,
	RAN_OUT,
	FAILED,
	FAILED_AT_RESUME,
	LEADER_FAILED,
	RECOVERED,
	RETRIED_BY_MEMBER,
	ORPHANED,
	DETACHED,
	RESTART_REFUSED,
	EXITED,
	EXECED,
	EXECED_WITH_INHERIT,
	COUNTED_IN_CGROUP,
	REMOVED,
	REMOVED_WHILE_DORMANT,
	REMOVED_IN_ERROR,
	NR_OUTCOMES
};

struct model {
	unsigned int uses;
	struct event events[NR_SLOTS];
	bool offline[NR_TARGET_CPUS];
	bool taken[NR_TARGET_CPUS][NR_PMUS];
	unsigned int reached[NR_OUTCOMES];
};

/* model-abi.c */

/* The open events, by slot; then NULL. */
struct event *first_event(const struct model *m);
struct event *next_event(const struct model *m, const struct event *e);

/* Where several errnos apply, the kernel may pick any: errors are a set of these. */
unsigned int error_bit(int err);
unsigned int model_open_errors(const struct model *m, const struct event_spec *spec);
unsigned int model_apply(struct model *m, const struct op *op);
bool model_dormant(const struct model *m, const struct event *e);
/* Whether it is off the PMU while the task sleeps. */
bool model_follows_task(const struct event *e);
bool model_counting(const struct model *m, const struct event *e, int cpu);
int model_poll(const struct event *e);
/* The count, or -ENODATA for a read of 0 bytes. */
long long model_read(const struct event *e);
/* As fdinfo has it while the task sleeps. */
const char *model_state(const struct model *m, const struct event *e);
/* The name of an outcome that the run could have reached and has not, or NULL. */
const char *model_unreached(const struct model *m);

/* model-ops.c */
struct op random_op(const struct model *m, __u64 *seed);
void print_op(const struct op *op);

#endif /* MODEL_H */
