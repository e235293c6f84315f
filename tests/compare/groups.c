// SPDX-License-Identifier: GPL-2.0
/* Groups, cgroups, and the competition for counters. */
#include "compare.h"

#define HERE	ON_CPU(WORK_CPU)

static void group_life(struct place place)
{
	struct event *leader = ADD("leader", CYCLE, place, NULL, .disabled = 1,
				   .read_format = PERF_FORMAT_GROUP);
	struct event *faults = ADD("faults", FAULT, place, leader);

	ADD("marks", MARK, place, leader, .disabled = 1);
	look("opened");
	IOCTL(leader, ENABLE, 0);
	look("leader_enabled");
	IOCTL(leader, ENABLE, PERF_IOC_FLAG_GROUP);
	IOCTL(faults, DISABLE, 0);
	look("one_disabled");
	IOCTL(faults, RESET, PERF_IOC_FLAG_GROUP);
	drop(leader);
	look("leader_closed");
}

SCENARIO(cpu_group)
{
	group_life(HERE);
}

SCENARIO(task_group)
{
	group_life(ON_TASK);
}

SCENARIO(refusals)
{
	struct event *leader = ADD(NULL, CYCLE, ON_TASK, NULL, .inherit = 1);

	ADD("other_place", FAULT, HERE, leader, .inherit = 1);
	ADD("not_inherited", FAULT, ON_TASK, leader);
	ADD("pinned_member", FAULT, ON_TASK, leader, .inherit = 1, .pinned = 1);
	ADD("second_pmu", ENERGY, HERE, ADD(NULL, CYCLE, HERE, NULL));
	ADD("no_such_cpu", FAULT, ON_CPU(GUEST_CPUS), NULL);
	ADD("no_place", FAULT, ON_CPU(-1), NULL);
	ADD("package_of_task", ENERGY, ON_TASK, NULL);
	look("open");
	see(result(IOCTL(leader, REFRESH, 1)), "refresh_inherited");
	see(result(IOCTL(leader, PERIOD, (long)&(__u64){ 1 })), "period_of_counter");
}

SCENARIO(stopped_leader)
{
	for (int i = 0; i < 2; i++) {
		struct event *leader = ADD(NULL, i ? CYCLE : FAULT, HERE, NULL, .disabled = 1);

		ADD("enabled", FAULT, HERE, leader);
		ADD("disabled", FAULT, HERE, leader, .disabled = 1);
		usleep(10000);
		look(i ? "hardware_open" : "software_open");
		drop(leader);
		look(i ? "hardware_closed" : "software_closed");
		drop_all();
	}
}

SCENARIO(join)
{
	struct event *leader = ADD("enabled_leader", FAULT, HERE, NULL, .disabled = 1);

	IOCTL(leader, ENABLE, 0);
	ADD(NULL, CYCLE, HERE, leader);
	leader = ADD("disabled_leader", FAULT, HERE, NULL);
	IOCTL(leader, DISABLE, 0);
	ADD(NULL, CYCLE, HERE, leader);
	ADD("member_of_clock", FAULT, HERE, ADD(NULL, CLOCK, HERE, NULL));
	look("joined");
}

SCENARIO(cgroup)
{
	struct event *leader;

	join_cgroup(CGROUP);
	usleep(10000);
	leader = ADD("cycles", CYCLE, IN_CGROUP(WORK_CPU), NULL);
	ADD("marks", MARK, IN_CGROUP(WORK_CPU), leader);
	ADD("faults", FAULT, IN_CGROUP(WORK_CPU), NULL);
	look("opened");
	look("inside");
	look_at("child", work_in_child);
	look_on("other_cpu", FIRST_THREAD);
	leave_cgroup();
	look("outside");
	join_cgroup(CGROUP);
	look("back");
	ADD(NULL, CYCLE, ON_TASK, NULL, .pinned = 1);
	look("beside_pinned");
}

static void see_shares(struct event **events, int n)
{
	struct reading r;

	for (int i = 0; i < n; i++) {
		long running, rate;

		if (event_read(events[i]->fd, &r))
			errx(1, "cannot read a multiplexed event");
		running = 100 * r.running / r.enabled;
		rate = r.running ? 100 * r.count / r.running : 0;
		see_within(running, running - 10, running + 10, "%d/percent_running", i);
		see_within(rate, rate - 5, rate + 5, "%d/cycles_in_100ns", i);
	}
}

SCENARIO(multiplex)
{
	struct event *events[16] = {};
	int n = free_counters(WORK_CPU) + 2;

	for (int i = 0; i < n; i++)
		events[i] = ADD(NULL, CYCLE, HERE, NULL);
	ADD(NULL, FAULT, HERE, events[0]);
	usleep(1000000);
	see_shares(events, n);
}

static void spin_for_rotations(void)
{
	spin(40 * MS);
}

SCENARIO(group_too_big)
{
	int room = free_counters(WORK_CPU);
	struct event *leader = ADD("big", CYCLE, ON_TASK_AT(WORK_CPU), NULL, .disabled = 1);

	while (room--)
		ADD(NULL, CYCLE, ON_TASK_AT(WORK_CPU), leader);
	IOCTL(leader, ENABLE, 0);
	ADD("small", CYCLE, ON_TASK, NULL);
	look_at("rotating", spin_for_rotations);
}

SCENARIO(pinned)
{
	struct event *first = ADD("first", CYCLE, HERE, NULL, .pinned = 1), *last;

	for (int n = free_counters(WORK_CPU); n > 0; n--)
		ADD(NULL, CYCLE, HERE, NULL, .pinned = 1);
	ADD("flexible", CYCLE, HERE, NULL);
	last = ADD("last", CYCLE, HERE, NULL, .pinned = 1, .disabled = 1);
	with_signals(with_ring(last, 1));
	ADD("member", FAULT, HERE, last);
	IOCTL(last, ENABLE, 0);
	look("full");
	drop(first);
	IOCTL(last, ENABLE, 0);
	look("room");
}

SCENARIO(refused_change)
{
	struct event *on = ADD("on", WATCH, ON_TASK, NULL, .disabled = 1);
	struct event *off = ADD("off", WATCH, ON_TASK, NULL);
	struct perf_event_attr attr = EVENT_ATTR(PERF_TYPE_BREAKPOINT, 0);

	IOCTL(on, ENABLE, 0);
	IOCTL(off, DISABLE, 0);
	see(result(IOCTL(on, MODIFY_ATTRIBUTES, (unsigned long)&attr)), "on");
	see(result(IOCTL(off, MODIFY_ATTRIBUTES, (unsigned long)&attr)), "off");
	look("after");
}
