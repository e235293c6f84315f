// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything can be done to an event while it is dormant, and has its effect
 * when the CPU returns. A CPU that is parked part-way down still runs its
 * kernel threads and takes interrupts, but is offline as far as perf goes.
 */
#include "bpf_prog.h"
#include "dormant.h"
#include "hotplug.h"
#include "marks.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include <sys/epoll.h>
#include <sys/prctl.h>

FIXTURE(dormant) {
	int cpu;
	int hog;
	struct ring ring;
};

FIXTURE_VARIANT(dormant) {
	const char *state;
};

FIXTURE_VARIANT_ADD(dormant, offline) { .state = "offline" };
FIXTURE_VARIANT_ADD(dormant, parked) { .state = BELOW_PERF };

FIXTURE_SETUP(dormant)
{
	SKIP_IF(return, hotplug_missing(1));
	SKIP_IF(return, allow_offline_missing() ?: marks_missing());
	self->cpu = other_cpu(0);
}

FIXTURE_TEARDOWN(dormant)
{
	/* The NMI watchdog is about to want its counter back. */
	if (self->hog > 0)
		close(self->hog);
	EXPECT_EQ(0, guard_restore());
}

static int must_open(struct __test_metadata *_metadata, struct perf_event_attr attr,
		     int cpu, int group_fd)
{
	int fd;

	attr.allow_offline = 1;
	fd = event_open(&attr, -1, cpu, group_fd);
	ASSERT_LE(0, fd);
	return fd;
}

#define OPEN(attr)		must_open(_metadata, attr, self->cpu, -1)
#define JOIN(attr, leader)	must_open(_metadata, attr, self->cpu, leader)
#define IOCTL(fd, request, arg) \
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_##request, (unsigned long)(arg)))
#define LEAVE(statement)	GOTO_OR_SKIP(statement, self->cpu, variant->state)
#define COME_BACK()		ASSERT_EQ(0, cpu_goto(self->cpu, "online"))
#define MARK(n)		ASSERT_EQ(0, make_marks_on(self->cpu, n))

TEST_F(dormant, fdinfo)
{
	int on = OPEN(MARKS_ATTR()), off = OPEN(MARKS_ATTR(.disabled = 1));
	int task = event_open(&MARKS_ATTR(), 0, self->cpu, -1);

	EXPECT_STREQ("active", event_fdinfo(on, "state"));
	EXPECT_STREQ("0", event_fdinfo(on, "dormant"));

	LEAVE(return);
	EXPECT_STREQ("inactive", event_fdinfo(on, "state"));
	EXPECT_STREQ("1", event_fdinfo(on, "dormant"));
	EXPECT_STREQ("off", event_fdinfo(off, "state"));
	EXPECT_STREQ("1", event_fdinfo(off, "dormant"));
	EXPECT_STREQ("0", event_fdinfo(task, "dormant"));

	COME_BACK();
	EXPECT_STREQ("active", event_fdinfo(on, "state"));
	EXPECT_STREQ("0", event_fdinfo(on, "dormant"));
	EXPECT_STREQ("off", event_fdinfo(off, "state"));
	EXPECT_STREQ("0", event_fdinfo(off, "dormant"));
}

TEST_F(dormant, times_stand_still)
{
	int fd = OPEN(CLOCK_ATTR(.read_format = FORMAT_TIMES));
	struct reading before, after;
	__u64 start, limit;

	ASSERT_EQ(0, ring_map(&self->ring, fd, 0));
	LEAVE(return);
	ASSERT_EQ(0, event_read(fd, &before));
	EXPECT_LT(0, before.running);
	usleep(100000);

	/* Each of these brings the times of the context up to date. */
	IOCTL(fd, DISABLE, 0);
	IOCTL(fd, ENABLE, 0);
	close(OPEN(CLOCK_ATTR()));
	ASSERT_EQ(0, event_read(fd, &after));
	EXPECT_EQ(before.count, after.count);
	EXPECT_EQ(before.enabled, after.enabled);
	EXPECT_EQ(before.running, after.running);
	EXPECT_EQ(before.count, self->ring.page->offset);
	EXPECT_EQ(before.enabled, self->ring.page->time_enabled);
	EXPECT_EQ(before.running, self->ring.page->time_running);
	EXPECT_FALSE(!!self->ring.page->cap_user_time);

	/* Nor is the time away added later. The two clocks can differ a little. */
	start = now_ns();
	COME_BACK();
	ASSERT_EQ(0, event_read(fd, &after));
	limit = now_ns() - start + 20 * MSEC;
	EXPECT_LT(before.running, after.running);
	EXPECT_GT(limit, after.count - before.count);
	EXPECT_GT(limit, after.enabled - before.enabled);
	EXPECT_GT(limit, after.running - before.running);
}

TEST_F(dormant, no_poll_event_and_no_signal)
{
	int fd = OPEN(MARKS_ATTR(.sample_period = 1, .wakeup_events = 1, .pinned = 1));
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };
	const struct timespec now = {}, soon = { .tv_sec = 5 };
	int epoll = epoll_create1(0);
	sigset_t sigio;

	sigemptyset(&sigio);
	sigaddset(&sigio, SIGIO);
	ASSERT_EQ(0, sigprocmask(SIG_BLOCK, &sigio, NULL));
	ASSERT_EQ(0, ring_map(&self->ring, fd, 1));
	ASSERT_EQ(0, fcntl(fd, F_SETOWN, getpid()));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_ASYNC));
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));

	LEAVE(return);
	EXPECT_EQ(0, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(0, poll(&pollfd, 1, 0));
	COME_BACK();
	EXPECT_EQ(0, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(0, poll(&pollfd, 1, 0));
	EXPECT_EQ(-1, sigtimedwait(&sigio, NULL, &now));

	/* Both still work. */
	MARK(1);
	EXPECT_EQ(1, epoll_wait(epoll, &event, 1, 5000));
	EXPECT_EQ(EPOLLIN, (int)event.events);
	EXPECT_EQ(SIGIO, sigtimedwait(&sigio, NULL, &soon));
}

TEST_F(dormant, no_side_band_records)
{
	int fd = OPEN(MARKS_ATTR(.context_switch = 1, .watermark = 1, .wakeup_watermark = 1));
	__u64 head;

	ASSERT_EQ(0, ring_map(&self->ring, fd, 16));
	LEAVE(return);
	head = self->ring.page->data_head;
	ASSERT_LT(0, head);
	self->ring.page->data_tail = head;

	/* The CPU's own threads switch on the way, up to its last moment. */
	GOTO_OR_SKIP(return, self->cpu, BELOW_PERF);
	ASSERT_EQ(0, cpu_goto(self->cpu, "offline"));
	EXPECT_EQ(head, self->ring.page->data_head);

	COME_BACK();
	MARK(1);
	EXPECT_LT(head, self->ring.page->data_head);
}

TEST_F(dormant, enable_disable_reset_id)
{
	int enable = OPEN(MARKS_ATTR(.disabled = 1));
	int disable = OPEN(MARKS_ATTR());
	int reset = OPEN(MARKS_ATTR());
	int leader = OPEN(MARKS_ATTR(.disabled = 1));
	int member = JOIN(MARKS_ATTR(.disabled = 1), leader);
	__u64 id, dormant_id;

	IOCTL(reset, ID, &id);
	MARK(30);

	LEAVE(return);
	IOCTL(enable, ENABLE, 0);
	IOCTL(disable, DISABLE, 0);
	IOCTL(reset, RESET, 0);
	IOCTL(member, ENABLE, PERF_IOC_FLAG_GROUP);
	IOCTL(reset, ID, &dormant_id);
	EXPECT_EQ(id, dormant_id);
	EXPECT_EQ(0, event_count(reset));
	COME_BACK();

	MARK(200);
	EXPECT_EQ(200, event_count(enable));
	EXPECT_EQ(30, event_count(disable));
	EXPECT_EQ(200, event_count(reset));
	EXPECT_EQ(200, event_count(leader));
	EXPECT_EQ(200, event_count(member));
}

TEST_F(dormant, prctl)
{
	int fd = OPEN(MARKS_ATTR());

	LEAVE(return);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_DISABLE));
	COME_BACK();
	MARK(30);
	EXPECT_EQ(0, event_count(fd));

	LEAVE(return);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	COME_BACK();
	MARK(200);
	EXPECT_EQ(200, event_count(fd));
}

TEST_F(dormant, refresh_and_period)
{
	int refresh = OPEN(MARKS_ATTR(.sample_period = 10, .disabled = 1));
	int period = OPEN(MARKS_ATTR(.sample_period = 10));
	__u64 fifty = 50, deadline;

	ASSERT_EQ(0, ring_map(&self->ring, period, 1));
	LEAVE(return);
	IOCTL(refresh, REFRESH, 3);
	IOCTL(period, PERIOD, &fifty);
	COME_BACK();

	MARK(29);
	EXPECT_STREQ("active", event_fdinfo(refresh, "state"));
	MARK(1);
	/* The last overflow leaves it to an irq_work to disable the event. */
	deadline = now_ns() + PATIENCE;
	while (strcmp("off", event_fdinfo(refresh, "state")) && now_ns() < deadline)
		usleep(1000);
	MARK(170);
	EXPECT_EQ(30, event_count(refresh));
	EXPECT_EQ(4, ring_count(&self->ring, PERF_RECORD_SAMPLE));
}

TEST_F(dormant, mmap_set_output_pause_output)
{
	int owner = OPEN(MARKS_ATTR(.sample_period = 100));
	int redirected = OPEN(MARKS_ATTR(.sample_period = 10));
	int paused = OPEN(MARKS_ATTR(.sample_period = 10));
	struct ring paused_ring;

	ASSERT_EQ(0, ring_map(&self->ring, owner, 2));
	MARK(100);

	LEAVE(return);
	ring_unmap(&self->ring);
	ASSERT_EQ(0, ring_map(&self->ring, owner, 1));
	EXPECT_EQ(100, self->ring.page->offset);
	EXPECT_FALSE(!!self->ring.page->cap_user_time);
	IOCTL(redirected, SET_OUTPUT, owner);
	ASSERT_EQ(0, ring_map(&paused_ring, paused, 1));
	IOCTL(paused, PAUSE_OUTPUT, 1);
	COME_BACK();

	MARK(200);
	EXPECT_EQ(2 + 20, ring_count(&self->ring, PERF_RECORD_SAMPLE));
	EXPECT_EQ(0, ring_count(&paused_ring, PERF_RECORD_SAMPLE));
	IOCTL(paused, PAUSE_OUTPUT, 0);
	MARK(50);
	EXPECT_EQ(5, ring_count(&paused_ring, PERF_RECORD_SAMPLE));
}

TEST_F(dormant, set_filter)
{
	int mine, nobodys, id = tracepoint_id(GETPPID_TRACEPOINT);
	char filter[32];

	SKIP_IF(return, tracepoint_missing(GETPPID_TRACEPOINT));
	mine = OPEN(EVENT_ATTR(PERF_TYPE_TRACEPOINT, id));
	nobodys = OPEN(EVENT_ATTR(PERF_TYPE_TRACEPOINT, id));

	LEAVE(return);
	snprintf(filter, sizeof(filter), "common_pid == %d", getpid());
	IOCTL(mine, SET_FILTER, filter);
	IOCTL(nobodys, SET_FILTER, "common_pid == 0");
	/* Until now, both have counted every task. */
	IOCTL(mine, RESET, 0);
	IOCTL(nobodys, RESET, 0);
	COME_BACK();

	ASSERT_EQ(0, run_on(self->cpu, call_getppid, 200));
	EXPECT_EQ(200, event_count(mine));
	EXPECT_EQ(0, event_count(nobodys));
}

TEST_F(dormant, set_bpf_query_bpf)
{
	int output, faults, hook, prog, id = tracepoint_id(GETPPID_TRACEPOINT);
	__u32 buf[3] = {};
	struct perf_event_query_bpf *query = (void *)buf;

	SKIP_IF(return, bpf_missing());
	SKIP_IF(return, tracepoint_missing(GETPPID_TRACEPOINT));
	output = OPEN(BPF_OUTPUT_ATTR());
	/* The program tells whose each fault is. */
	faults = OPEN(FAULTS_ATTR(.sample_period = 1));
	hook = OPEN(EVENT_ATTR(PERF_TYPE_TRACEPOINT, id));
	ASSERT_EQ(0, ring_map(&self->ring, output, 1));

	LEAVE(return);
	prog = output_prog(BPF_PROG_TYPE_PERF_EVENT, self->cpu, output);
	ASSERT_LE(0, prog);
	IOCTL(faults, SET_BPF, prog);
	prog = output_prog(BPF_PROG_TYPE_TRACEPOINT, self->cpu, output);
	ASSERT_LE(0, prog);
	IOCTL(hook, SET_BPF, prog);
	query->ids_len = 1;
	IOCTL(hook, QUERY_BPF, query);
	EXPECT_EQ(1, query->prog_cnt);
	EXPECT_EQ(atoi(event_fdinfo(prog, "prog_id")), query->ids[0]);
	COME_BACK();

	ASSERT_EQ(0, make_faults_on(self->cpu, 20));
	EXPECT_EQ(20, ring_count(&self->ring, PERF_RECORD_SAMPLE));
	ASSERT_EQ(0, run_on(self->cpu, call_getppid, 30));
	EXPECT_EQ(30, ring_count(&self->ring, PERF_RECORD_SAMPLE));
}

/* Far enough apart for a watchpoint that is not exact. */
#define WATCHED(which)	(watchable() + 32 * (which))

static int write_watched(int which)
{
	__atomic_store_n(WATCHED(which), 1, __ATOMIC_RELAXED);
	return 0;
}

TEST_F(dormant, modify_attributes)
{
	struct perf_event_attr attr = WATCHPOINT_ATTR(.sample_period = 1, .disabled = 1);
	int fd;

	SKIP_IF(return, attr_missing(&attr));
	fd = OPEN(attr);

	LEAVE(return);
	attr.bp_addr = (uintptr_t)WATCHED(1);
	attr.allow_offline = 1;
	attr.disabled = 0;
	IOCTL(fd, MODIFY_ATTRIBUTES, &attr);
	COME_BACK();

	ASSERT_EQ(0, run_on(self->cpu, write_watched, 0));
	EXPECT_EQ(0, event_count(fd));
	ASSERT_EQ(0, run_on(self->cpu, write_watched, 1));
	EXPECT_EQ(1, event_count(fd));
}

TEST_F(dormant, close)
{
	struct perf_event_attr attr = MARKS_ATTR(.read_format = PERF_FORMAT_GROUP);
	int kept_leader = OPEN(attr), closed_member = JOIN(CLOCK_ATTR(), kept_leader);
	int closed_leader = OPEN(CLOCK_ATTR()), kept_member = JOIN(attr, closed_leader);
	struct group_reading group;

	LEAVE(return);
	ASSERT_EQ(2, group_read(kept_leader, &group));
	close(closed_member);
	close(closed_leader);
	COME_BACK();

	MARK(200);
	ASSERT_EQ(1, group_read(kept_leader, &group));
	EXPECT_EQ(200, group.count[0]);
	ASSERT_EQ(1, group_read(kept_member, &group));
	EXPECT_EQ(200, group.count[0]);
}

TEST_F(dormant, close_the_last_event)
{
	int fd = OPEN(MARKS_ATTR());

	LEAVE(return);
	close(fd);
	COME_BACK();

	fd = OPEN(MARKS_ATTR());
	MARK(200);
	EXPECT_EQ(200, event_count(fd));
}

/* Switching to a task that has events schedules in those of the CPU too. */
TEST_F(dormant, kernel_threads_do_not_wake_it)
{
	static const char * const names[] = { "cpuhp", "ksoftirqd" };
	struct perf_event_attr attr = CLOCK_ATTR(.read_format = FORMAT_TIMES);
	int i, fd = OPEN(attr), thread[ARRAY_SIZE(names)];
	struct reading before, after;

	LEAVE(return);
	ASSERT_EQ(0, event_read(fd, &before));
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		pid_t pid = cpu_kthread(names[i], self->cpu);

		if (pid < 0)
			SKIP(return, "kernel threads are not visible");
		/* A pinned event makes the switch reschedule the CPU's events. */
		thread[i] = event_open(&CLOCK_ATTR(.pinned = 1), pid, -1, -1);
		ASSERT_LE(0, thread[i]);
	}

	/* Both threads run when the CPU passes BELOW_PERF. */
	GOTO_OR_SKIP(return, self->cpu, BELOW_PERF);
	ASSERT_EQ(0, cpu_goto(self->cpu, "sched:waitempty"));
	for (i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_LT(0, event_count(thread[i]));
	EXPECT_STREQ("inactive", event_fdinfo(fd, "state"));
	ASSERT_EQ(0, event_read(fd, &after));
	EXPECT_EQ(before.count, after.count);
	EXPECT_EQ(before.enabled, after.enabled);

	COME_BACK();
	EXPECT_EQ(0, nr_stalled(self->cpu, &fd, 1));
}

TEST_F(dormant, software_group_gets_a_hardware_member)
{
	struct group_reading group;
	int leader;

	SKIP_IF(return, hw_pmu_missing());
	leader = OPEN(MARKS_ATTR(.read_format = PERF_FORMAT_GROUP));
	JOIN(MARKS_ATTR(), leader);

	LEAVE(return);
	JOIN(CYCLES_ATTR(), leader);
	ASSERT_EQ(3, group_read(leader, &group));
	EXPECT_EQ(0, group.count[2]);
	COME_BACK();

	MARK(200);
	ASSERT_EQ(3, group_read(leader, &group));
	EXPECT_EQ(200, group.count[0]);
	EXPECT_EQ(200, group.count[1]);
	EXPECT_LT(0, group.count[2]);
}

TEST_F(dormant, pinned_event_competes_at_resume)
{
	struct perf_event_attr attr = CYCLES_ATTR(.pinned = 1, .read_format = FORMAT_TIMES);
	int fd;

	SKIP_IF(return, whole_pmu_missing());
	fd = hog_pmu(self->cpu);
	if (fd == -EBUSY)
		SKIP(return, "the PMU has another pinned user");
	ASSERT_LE(0, fd);
	close(fd);
	self->hog = OPEN(CYCLES_ATTR(.pinned = 1, .exclusive = 1, .disabled = 1));
	fd = OPEN(attr);

	LEAVE(return);
	IOCTL(self->hog, ENABLE, 0);
	EXPECT_LE(0, event_count(fd));
	COME_BACK();

	/* The older event goes first. */
	EXPECT_STREQ("active", event_fdinfo(self->hog, "state"));
	EXPECT_STREQ("error", event_fdinfo(fd, "state"));
	EXPECT_EQ(-ENODATA, event_count(fd));

	/* The error can be cleared while dormant, too. */
	LEAVE(return);
	close(self->hog);
	self->hog = -1;
	IOCTL(fd, ENABLE, 0);
	COME_BACK();
	EXPECT_EQ(0, nr_stalled(self->cpu, &fd, 1));
}

TEST_HARNESS_MAIN
