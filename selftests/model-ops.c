// SPDX-License-Identifier: GPL-2.0-only
/* Random operations, limited to those that have one right result. */
#include <stdio.h>

#include "model.h"
#include "test_pmu.h"

/* From 0 to @n - 1. Not rand(), so that a seed means the same with any libc. */
static unsigned int pick(__u64 *seed, unsigned int n)
{
	*seed = *seed * 6364136223846793005ULL + 1;
	return (*seed >> 33) % n;
}

static bool percent(__u64 *seed, unsigned int chance)
{
	return pick(seed, 100) < chance;
}

static void random_spec(const struct model *m, __u64 *seed, struct event_spec *spec)
{
	int slot = pick(seed, NR_SLOTS);
	const struct event *leader = &m->events[slot];
	bool member = leader->open && percent(seed, 70);

	spec->leader = member ? slot : NO_LEADER;
	spec->target = member ? leader->spec.target : pick(seed, NR_TARGET_CPUS + 1);
	spec->pmu = m->uses & USE_TEST_PMU ? pick(seed, NR_PMUS) : PMU_MARKS;
	if (member && percent(seed, 50))
		spec->pmu = leader->spec.pmu;
	spec->period = pick(seed, 4);
	spec->disabled = percent(seed, 25);
	spec->pinned = percent(seed, member ? 3 : 60);
	spec->needs_leader = spec->pmu != PMU_MARKS && percent(seed, member ? 40 : 3);
	spec->allow_offline = (m->uses & USE_ALLOW_OFFLINE) && percent(seed, 40);
	spec->notify_state = (m->uses & USE_NOTIFY_STATE) && percent(seed, 70);
	spec->ring = percent(seed, 50);

	spec->inherit = (m->uses & USE_EXEC) && spec->target == THE_TASK &&
			(member ? leader->spec.inherit : percent(seed, 50));
	spec->cgroup = (m->uses & USE_CGROUP) && spec->target != THE_TASK &&
		       (member ? leader->spec.cgroup : percent(seed, 50));
	/* An inherited event can only be mapped if it names a CPU. */
	spec->ring &= !spec->inherit;
}

static bool can_open(const struct model *m, const struct event_spec *spec)
{
	const struct event *e;
	int counters = 0;

	/* Which of several events gets a counter depends on the time. */
	for (e = first_event(m); e; e = next_event(m, e)) {
		counters += e->spec.pmu == spec->pmu && !e->detached && !e->exited &&
			    (e->spec.target == spec->target || e->spec.target == THE_TASK ||
			     spec->target == THE_TASK);
	}
	if (spec->pmu != PMU_MARKS && counters >= TEST_PMU_COUNTERS)
		return false;
	if (spec->leader == NO_LEADER || model_open_errors(m, spec))
		return true;

	/*
	 * A group that moves to another PMU starts over from attr.disabled. When
	 * a leader runs out, its members may or may not see that last unit.
	 */
	e = &m->events[spec->leader];
	return (spec->pmu == PMU_MARKS || e->spec.pmu != PMU_MARKS) && !e->limit;
}

static bool has_members(const struct model *m, const struct event *leader)
{
	const struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e != leader && e->leader == leader)
			return true;
	}
	return false;
}

/* Members that a stopped leader sets free wait for their CPU to be rescheduled. */
static bool can_close(const struct model *m, const struct event *leader)
{
	int cpu = leader->spec.target;
	const struct event *e;

	if (model_follows_task(leader) || m->offline[cpu] || model_counting(m, leader, cpu))
		return true;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e == leader || e->leader != leader || e->state != STATE_ON)
			continue;
		if (!e->spec.needs_leader &&
		    !(e->spec.notify_state && leader->state == STATE_ERROR))
			return false;
	}
	return true;
}

static bool can_do(const struct model *m, const struct op *op)
{
	const struct event *e = &m->events[op->slot];

	switch (op->type) {
	case OP_OPEN:
		return !e->open && can_open(m, &op->spec);
	case OP_CLOSE:
		return e->open && can_close(m, e);
	case OP_REFRESH:
		return e->open && !has_members(m, e);
	case OP_ENABLE:
	case OP_DISABLE:
	case OP_READ:
		return e->open;
	case OP_WORK:
	case OP_OFFLINE:
		return !m->offline[op->cpu];
	case OP_ONLINE:
		return m->offline[op->cpu];
	case OP_TAKE_PMU:
		return (m->uses & USE_TEST_PMU) && !m->taken[op->cpu][op->pmu] &&
		       !(op->pmu == PMU_PLAIN && m->offline[op->cpu]);
	case OP_FREE_PMU:
		return m->taken[op->cpu][op->pmu];
	case OP_EXIT:
	case OP_EXEC:
	case OP_REMOVE_CGROUP:
		return true;
	}
	return false;
}

static const struct {
	const char *name;
	unsigned int weight;
	unsigned int needs;
} op_types[] = {
	[OP_OPEN]	= { "open", 90 },
	[OP_CLOSE]	= { "close", 18 },
	[OP_ENABLE]	= { "enable", 24 },
	[OP_DISABLE]	= { "disable", 8 },
	[OP_REFRESH]	= { "refresh", 10 },
	[OP_READ]	= { "read", 20 },
	[OP_WORK]	= { "work", 24 },
	[OP_OFFLINE]	= { "offline", 3 },
	[OP_ONLINE]	= { "online", 9 },
	[OP_TAKE_PMU]	= { "take", 8 },
	[OP_FREE_PMU]	= { "free", 14 },
	[OP_EXIT]	= { "exit", 1 },
	[OP_EXEC]	= { "privileged exec", 4, USE_EXEC },
	[OP_REMOVE_CGROUP] = { "remove the cgroup", 5, USE_CGROUP },
};

static unsigned int weight(const struct model *m, enum op_type type)
{
	return op_types[type].needs & ~m->uses ? 0 : op_types[type].weight;
}

static enum op_type random_type(const struct model *m, __u64 *seed)
{
	unsigned int total = 0, ticket;
	enum op_type type;

	for (type = 0; type < ARRAY_SIZE(op_types); type++)
		total += weight(m, type);
	ticket = pick(seed, total);
	for (type = 0; ticket >= weight(m, type); type++)
		ticket -= weight(m, type);
	return type;
}

struct op random_op(const struct model *m, __u64 *seed)
{
	struct op op;

	do {
		op.type = random_type(m, seed);
		op.slot = pick(seed, NR_SLOTS);
		op.cpu = pick(seed, NR_TARGET_CPUS);
		op.n = 1 + pick(seed, op.type == OP_REFRESH ? 2 : MAX_UNITS);
		op.pmu = percent(seed, 60) ? PMU_HOTPLUG : PMU_PLAIN;
		op.whole_group = op.type != OP_REFRESH && percent(seed, 20);
		random_spec(m, seed, &op.spec);
	} while (!can_do(m, &op));
	return op;
}

void print_op(const struct op *op)
{
	static const char *const pmus[] = { "marks", TEST_PMU_HOTPLUG, TEST_PMU_PLAIN };
	static const char *const targets[] = { "CPU A", "CPU B", "the task" };
	const struct event_spec *spec = &op->spec;

	printf("%s", op_types[op->type].name);
	switch (op->type) {
	case OP_OPEN:
		printf(" e%d: %s on %s, period %d%s%s%s%s%s%s%s%s", op->slot,
		       pmus[spec->pmu], targets[spec->target], spec->period,
		       spec->disabled ? ", disabled" : "",
		       spec->pinned ? ", pinned" : "",
		       spec->needs_leader ? ", needs a leader" : "",
		       spec->allow_offline ? ", allow_offline" : "",
		       spec->notify_state ? ", notify_state" : "",
		       spec->ring ? ", ring" : "",
		       spec->inherit ? ", inherit" : "",
		       spec->cgroup ? ", cgroup" : "");
		if (spec->leader != NO_LEADER)
			printf(", leader e%d", spec->leader);
		break;
	case OP_CLOSE:
	case OP_READ:
		printf(" e%d", op->slot);
		break;
	case OP_ENABLE:
	case OP_DISABLE:
		printf(" e%d%s", op->slot, op->whole_group ? " and its group" : "");
		break;
	case OP_REFRESH:
		printf(" e%d by %d", op->slot, op->n);
		break;
	case OP_WORK:
		printf(" %d on %s", op->n, targets[op->cpu]);
		break;
	case OP_OFFLINE:
	case OP_ONLINE:
		printf(" %s", targets[op->cpu]);
		break;
	case OP_TAKE_PMU:
	case OP_FREE_PMU:
		printf(" %s on %s", pmus[op->pmu], targets[op->cpu]);
		break;
	case OP_EXIT:
	case OP_EXEC:
	case OP_REMOVE_CGROUP:
		break;
	}
	printf("\n");
}
