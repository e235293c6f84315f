// SPDX-License-Identifier: GPL-2.0-only
/* What the documentation says that each operation does. */
#include <errno.h>
#include <poll.h>
#include <string.h>

#include "dormant.h"
#include "model.h"

static struct event *find_event(const struct model *m, int slot)
{
	for (; slot < NR_SLOTS; slot++) {
		if (m->events[slot].open)
			return (struct event *)&m->events[slot];
	}
	return NULL;
}

struct event *first_event(const struct model *m)
{
	return find_event(m, 0);
}

struct event *next_event(const struct model *m, const struct event *e)
{
	return find_event(m, e - m->events + 1);
}

unsigned int error_bit(int err)
{
	switch (err) {
	case 0:
		return 0;
	case EINVAL:
		return 0x1;
	case ENODEV:
		return 0x2;
	case EOPNOTSUPP:
		return 0x4;
	default:
		return 0x8;
	}
}

static bool attached(const struct event *e)
{
	return !e->detached && !e->exited;
}

static bool in_error(const struct event *e)
{
	return !e->exited && (e->state == STATE_ERROR || e->leader->state == STATE_ERROR);
}

static bool runs_on(const struct event *e, int cpu)
{
	return attached(e) && !e->removed && (e->spec.target == cpu || e->spec.target == THE_TASK);
}

bool model_follows_task(const struct event *e)
{
	return e->spec.target == THE_TASK || e->spec.cgroup;
}

bool model_dormant(const struct model *m, const struct event *e)
{
	return attached(e) && e->spec.target != THE_TASK && m->offline[e->spec.target];
}

/* Would @e count what the task does on @cpu? */
bool model_counting(const struct model *m, const struct event *e, int cpu)
{
	return runs_on(e, cpu) && !m->offline[cpu] && !m->taken[cpu][e->scheduled_on] &&
	       e->state == STATE_ON && e->leader->state == STATE_ON;
}

int model_poll(const struct event *e)
{
	int data = e->samples ? POLLIN : 0;

	if (e->spec.notify_state) {
		if (in_error(e) || e->detached || e->exited_in_error)
			return POLLERR | POLLHUP;
		return e->exited || e->removed ? POLLHUP : data;
	}
	if (e->exited)
		return POLLHUP;
	if (e->state == STATE_ERROR && e->spec.pinned)
		return POLLERR;
	return e->spec.ring ? data : POLLHUP;
}

long long model_read(const struct event *e)
{
	if (e->spec.notify_state)
		return in_error(e) && !e->detached && !e->removed ? -ENODATA : e->count;
	return e->state == STATE_ERROR && !e->exited ? -ENODATA : e->count;
}

const char *model_state(const struct model *m, const struct event *e)
{
	if (!attached(e))
		return e->exited ? "exit" : "detached";
	if (e->removed)
		return "exit";
	if (e->state != STATE_ON)
		return e->state == STATE_OFF ? "off" : "error";
	if (!model_follows_task(e) && model_counting(m, e, e->spec.target))
		return "active";
	return "inactive";
}

static bool group_has_plain(const struct model *m, const struct event *leader)
{
	const struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e->leader == leader && e->spec.pmu == PMU_PLAIN)
			return true;
	}
	return false;
}

static bool group_allows_offline(const struct model *m, const struct event *leader)
{
	const struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e->leader == leader && e->spec.allow_offline)
			return true;
	}
	return false;
}

unsigned int model_open_errors(const struct model *m, const struct event_spec *spec)
{
	bool plain = spec->pmu == PMU_PLAIN, allow_offline = spec->allow_offline;
	unsigned int errors = 0;

	if (spec->leader != NO_LEADER) {
		const struct event *leader = &m->events[spec->leader];

		if (!attached(leader))
			errors |= error_bit(ENODEV);
		/* The member's cgroup is not, or need not be, the leader's any more. */
		if (leader->removed || (leader->detached && spec->cgroup))
			errors |= error_bit(EINVAL);
		if (spec->pinned || leader->leader != leader)
			errors |= error_bit(EINVAL);
		if (spec->pmu != PMU_MARKS && leader->scheduled_on != PMU_MARKS &&
		    spec->pmu != leader->scheduled_on)
			errors |= error_bit(EINVAL);
		plain |= group_has_plain(m, leader);
		allow_offline |= group_allows_offline(m, leader);
	} else if (spec->needs_leader) {
		errors |= error_bit(EINVAL);
	}

	if (spec->target == THE_TASK)
		return errors;
	if (plain && allow_offline)
		errors |= error_bit(EOPNOTSUPP);
	if (m->offline[spec->target] && !spec->allow_offline)
		errors |= error_bit(ENODEV);
	return errors;
}

/* Pinned groups fail when they are due to run on a PMU that is taken. */
static int fail_pinned(struct model *m, int cpu, bool with_task)
{
	struct event *leader, *e;
	int failed = 0;

	for (leader = first_event(m); leader; leader = next_event(m, leader)) {
		if (!runs_on(leader, cpu) || model_follows_task(leader) != with_task ||
		    !leader->spec.pinned || leader->state != STATE_ON ||
		    m->offline[cpu] || !m->taken[cpu][leader->scheduled_on])
			continue;

		leader->state = STATE_ERROR;
		strcat(leader->signals, "E");
		failed++;
		for (e = first_event(m); e; e = next_event(m, e)) {
			if (e != leader && e->leader == leader && e->spec.notify_state) {
				strcat(e->signals, "E");
				m->reached[LEADER_FAILED]++;
			}
		}
	}
	m->reached[FAILED] += failed;
	return failed;
}

static unsigned int open_event(struct model *m, struct event *e, const struct event_spec *spec)
{
	struct event *leader = spec->leader == NO_LEADER ? NULL : &m->events[spec->leader];
	unsigned int errors = model_open_errors(m, spec);

	if (errors == error_bit(EOPNOTSUPP))
		m->reached[REFUSED_UNSUPPORTED]++;
	if (errors == error_bit(ENODEV) && spec->target != THE_TASK)
		m->reached[m->offline[spec->target] ? REFUSED_OFFLINE : REFUSED_DETACHED_LEADER]++;
	if (errors)
		return errors;

	*e = (struct event){
		.open = true,
		.spec = *spec,
		.leader = leader ?: e,
		.scheduled_on = leader ? leader->scheduled_on : spec->pmu,
		.state = spec->disabled ? STATE_OFF : STATE_ON,
	};
	m->reached[OPENED_OFFLINE] += model_dormant(m, e);
	if (spec->target != THE_TASK)
		fail_pinned(m, spec->target, false);
	/* Nobody has had the chance to set O_ASYNC. */
	e->signals[0] = '\0';
	return 0;
}

static void close_event(struct model *m, struct event *closed)
{
	struct event *e;

	closed->open = false;
	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e->leader != closed)
			continue;

		e->orphan = e->spec.needs_leader;
		if (e->orphan && !e->exited) {
			if (e->spec.notify_state && !in_error(e))
				strcat(e->signals, "E");
			e->state = STATE_ERROR;
			m->reached[ORPHANED]++;
		}
		if (e->spec.notify_state && in_error(e))
			e->state = STATE_ERROR;
		e->leader = e;
		e->scheduled_on = e->spec.pmu;
	}
}

static void set_state(struct model *m, struct event *e, enum state state)
{
	if (e->state == state || e->exited)
		return;
	if (e->state == STATE_ERROR && (state == STATE_OFF || e->orphan))
		return;

	if (e->state == STATE_ERROR && attached(e) && e->spec.target != THE_TASK &&
	    !m->taken[e->spec.target][e->scheduled_on])
		m->reached[RECOVERED]++;
	m->reached[SWITCHED_WHILE_DORMANT] += model_dormant(m, e);
	e->state = state;
}

static void switch_event(struct model *m, struct event *target, const struct op *op,
			 enum state state)
{
	struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e == target || (op->whole_group && e->leader == target->leader))
			set_state(m, e, state);
	}
}

static unsigned int enable_event(struct model *m, struct event *e, const struct op *op)
{
	if (op->type == OP_REFRESH && (!e->spec.period || e->spec.inherit))
		return error_bit(EINVAL);

	if (e->spec.notify_state) {
		if (e->detached || e->leader->orphan || e->exited_in_error ||
		    (e->removed && in_error(e))) {
			m->reached[RESTART_REFUSED]++;
			return error_bit(ENODEV);
		}
		if (e->leader->state == STATE_ERROR) {
			m->reached[RETRIED_BY_MEMBER] += e->leader != e && !op->whole_group;
			set_state(m, e->leader, STATE_ON);
		}
	}

	if (op->type == OP_REFRESH)
		e->limit += op->n;
	switch_event(m, e, op, STATE_ON);
	if (e->spec.target != THE_TASK)
		fail_pinned(m, e->spec.target, false);
	return 0;
}

static void count_one(struct model *m, struct event *e)
{
	e->count++;
	m->reached[COUNTED_AFTER_RESUME] += e->resumed;
	m->reached[COUNTED_AS_MEMBER] += e->leader != e;
	m->reached[COUNTED_IN_CGROUP] += e->spec.cgroup;
	if (!e->spec.period || e->count % e->spec.period)
		return;

	e->samples += e->spec.ring;
	if (e->limit && !--e->limit) {
		e->state = STATE_OFF;
		strcat(e->signals, "H");
		m->reached[RAN_OUT]++;
	} else {
		strcat(e->signals, "I");
		m->reached[OVERFLOWED]++;
	}
}

static void work(struct model *m, int cpu, int units)
{
	struct event *e;

	fail_pinned(m, cpu, true);
	while (units--) {
		for (e = first_event(m); e; e = next_event(m, e)) {
			if (model_counting(m, e, cpu))
				count_one(m, e);
		}
	}
}

static void take_offline(struct model *m, int cpu)
{
	struct event *e;

	m->offline[cpu] = true;
	/* The event that had taken this PMU is detached like the others. */
	m->taken[cpu][PMU_PLAIN] = false;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (!attached(e) || e->spec.target != cpu)
			continue;
		if (!group_has_plain(m, e->leader) &&
		    (!SURVIVAL_BIT || group_allows_offline(m, e->leader)))
			continue;
		if (e->spec.notify_state && !in_error(e))
			strcat(e->signals, "E");
		e->detached = true;
		m->reached[DETACHED]++;
	}

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (!e->detached)
			continue;
		e->leader = e;
		e->orphan = e->spec.needs_leader;
		if (e->orphan)
			e->state = STATE_ERROR;
	}
}

static void bring_online(struct model *m, int cpu)
{
	struct event *e;

	for (e = first_event(m); e; e = next_event(m, e))
		e->resumed |= attached(e) && e->spec.target == cpu;
	m->offline[cpu] = false;
	m->reached[FAILED_AT_RESUME] += fail_pinned(m, cpu, false);
}

/* A privileged exec() is an exit, but for the sum of an inherited event, which it cuts short. */
static void end_task(struct model *m, bool exec)
{
	struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (e->spec.target != THE_TASK || e->exited)
			continue;
		e->exited_in_error = in_error(e);
		if (exec && e->spec.inherit && !e->exited_in_error) {
			e->exited_in_error = true;
			if (e->spec.notify_state)
				strcat(e->signals, "E");
			m->reached[EXECED_WITH_INHERIT] += e->spec.notify_state;
		}
		e->exited = true;
		if (e->spec.notify_state)
			strcat(e->signals, "H");
		m->reached[EXITED] += !exec;
		m->reached[EXECED] += exec && !e->spec.inherit;
	}
}

static void remove_cgroup(struct model *m)
{
	struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		if (!e->spec.cgroup || !attached(e) || e->removed)
			continue;
		e->removed = true;
		m->reached[REMOVED]++;
		if (!e->spec.notify_state)
			continue;
		strcat(e->signals, "H");
		m->reached[REMOVED_WHILE_DORMANT] += model_dormant(m, e);
		m->reached[REMOVED_IN_ERROR] += in_error(e);
	}
}

unsigned int model_apply(struct model *m, const struct op *op)
{
	struct event *e;

	for (e = first_event(m); e; e = next_event(m, e)) {
		e->samples = 0;
		e->signals[0] = '\0';
	}

	e = &m->events[op->slot];
	switch (op->type) {
	case OP_OPEN:
		return open_event(m, e, &op->spec);
	case OP_CLOSE:
		close_event(m, e);
		break;
	case OP_ENABLE:
	case OP_REFRESH:
		return enable_event(m, e, op);
	case OP_DISABLE:
		switch_event(m, e, op, STATE_OFF);
		break;
	case OP_READ:
		break;
	case OP_WORK:
		work(m, op->cpu, op->n);
		break;
	case OP_OFFLINE:
		take_offline(m, op->cpu);
		break;
	case OP_ONLINE:
		bring_online(m, op->cpu);
		break;
	case OP_TAKE_PMU:
	case OP_FREE_PMU:
		m->taken[op->cpu][op->pmu] = op->type == OP_TAKE_PMU;
		fail_pinned(m, op->cpu, false);
		break;
	case OP_EXIT:
	case OP_EXEC:
		end_task(m, op->type == OP_EXEC);
		break;
	case OP_REMOVE_CGROUP:
		remove_cgroup(m);
		break;
	}
	return 0;
}

const char *model_unreached(const struct model *m)
{
	static const struct {
		const char *name;
		unsigned int needs;
	} outcomes[NR_OUTCOMES] = {
		[OPENED_OFFLINE] = { "opened offline", USE_ALLOW_OFFLINE },
		[REFUSED_OFFLINE] = { "refused offline" },
		[REFUSED_UNSUPPORTED] = { "refused unsupported",
					  USE_TEST_PMU | USE_ALLOW_OFFLINE },
		[REFUSED_DETACHED_LEADER] = { "refused detached leader", USE_TEST_PMU },
		[SWITCHED_WHILE_DORMANT] = { "switched while dormant" },
		[COUNTED_AFTER_RESUME] = { "counted after resume" },
		[COUNTED_AS_MEMBER] = { "counted as member" },
		[OVERFLOWED] = { "overflowed" },
		[RAN_OUT] = { "ran out" },
		[FAILED] = { "failed", USE_TEST_PMU },
		[FAILED_AT_RESUME] = { "failed at resume", USE_TEST_PMU },
		[LEADER_FAILED] = { "leader failed", USE_TEST_PMU | USE_NOTIFY_STATE },
		[RECOVERED] = { "recovered", USE_TEST_PMU },
		[RETRIED_BY_MEMBER] = { "retried by member", USE_TEST_PMU | USE_NOTIFY_STATE },
		[ORPHANED] = { "orphaned", USE_TEST_PMU },
		[DETACHED] = { "detached", USE_TEST_PMU },
		[RESTART_REFUSED] = { "restart refused", USE_TEST_PMU | USE_NOTIFY_STATE },
		[EXITED] = { "exited" },
		[EXECED] = { "execed", USE_EXEC },
		[EXECED_WITH_INHERIT] = { "execed with inherit", USE_EXEC | USE_NOTIFY_STATE },
		[COUNTED_IN_CGROUP] = { "counted in cgroup", USE_CGROUP },
		[REMOVED] = { "removed", USE_CGROUP },
		[REMOVED_WHILE_DORMANT] = { "removed while dormant",
					    USE_CGROUP | USE_NOTIFY_STATE },
		[REMOVED_IN_ERROR] = { "removed in error",
				       USE_CGROUP | USE_TEST_PMU | USE_NOTIFY_STATE },
	};
	int i;

	for (i = 0; i < NR_OUTCOMES; i++) {
		if (!m->reached[i] && !(outcomes[i].needs & ~m->uses))
			return outcomes[i].name;
	}
	return NULL;
}
