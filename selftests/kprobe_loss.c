// SPDX-License-Identifier: GPL-2.0-only
/* A hit that a kprobe misses is not counted, and there is a way to learn of it. */
#include <pthread.h>

#include <sys/eventfd.h>

#include "bpf_prog.h"
#include "hotplug.h"
#include "tracing.h"

/* A function that is easy to call, and to stay in. */
#define EVENTFD_READ	"eventfd_read"
/* getpid() calls this, and so does perf for PERF_SAMPLE_TID. */
#define PID_OF_TASK	"__task_pid_nr_ns"

static int call_eventfd_read(void)
{
	int fd = eventfd(1, 0);
	eventfd_t value;

	return eventfd_read(fd, &value) ?: close(fd);
}

/* Returns a link between the kprobe event @fd and a program that passes every hit. */
static int link_to(int fd)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = verdict_prog(BPF_PROG_TYPE_KPROBE, 1);
	attr.link_create.target_fd = fd;
	attr.link_create.attach_type = BPF_PERF_EVENT;
	return sys_bpf(BPF_LINK_CREATE, &attr);
}

static long long missed(int link)
{
	/* bpf_link_info::perf_event.kprobe.missed, which the system's headers may lack. */
	struct {
		__u64 before[6], missed;
	} info;

	return object_info(link, &info, sizeof(info)) ?: (long long)info.missed;
}

TEST(hit_inside_another_kprobe_is_missed)
{
	int inner, outer, link;
	long long before;

	SKIP_IF(return, kprobe_missing(EVENTFD_READ) ?: kprobe_missing(PID_OF_TASK) ?:
		bpf_missing());
	outer = event_open(&KPROBE_ATTR(ON_ENTRY, EVENTFD_READ, .sample_period = 1,
					.sample_type = PERF_SAMPLE_TID), 0, -1, -1);
	inner = event_open(&KPROBE_ATTR(ON_ENTRY, PID_OF_TASK), 0, -1, -1);
	link = link_to(inner);
	ASSERT_EQ(0, event_ioctl(inner, PERF_EVENT_IOC_RESET, 0));
	getpid();
	EXPECT_EQ(1, event_count(inner));

	before = missed(link);
	ASSERT_EQ(0, call_eventfd_read());
	EXPECT_EQ(1, event_count(outer));
	EXPECT_EQ(1, event_count(inner));
	EXPECT_LT(before, missed(link));
}

static void *wait_at(void *gate)
{
	eventfd_t value;

	eventfd_read((intptr_t)gate, &value);
	return NULL;
}

TEST(return_probe_without_an_instance_is_missed)
{
	/* More calls than there are instances: 10, or two for each possible CPU. */
	pthread_t threads[2 * CPU_SETSIZE + 11];
	int fd, link, n, gate = eventfd(0, EFD_SEMAPHORE);
	long long before;
	cpu_set_t cpus;
	__u64 deadline;

	SKIP_IF(return, kprobe_missing(EVENTFD_READ) ?: bpf_missing());
	ASSERT_EQ(0, knob_read_cpus(&cpus, CPU_DIR "/possible"));
	n = 2 * CPU_COUNT(&cpus) + 11;
	fd = event_open(&KPROBE_ATTR(ON_RETURN, EVENTFD_READ), 0, -1, -1);
	link = link_to(fd);
	ASSERT_EQ(0, missed(link));

	for (int i = 0; i < n; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, wait_at, (void *)(intptr_t)gate));
	for (deadline = now_ns() + PATIENCE; !missed(link) && now_ns() < deadline;)
		usleep(1000);
	before = missed(link);
	EXPECT_EQ(0, call_eventfd_read());
	EXPECT_EQ(0, event_count(fd));
	EXPECT_LT(before, missed(link));

	ASSERT_EQ(0, eventfd_write(gate, n));
	for (int i = 0; i < n; i++)
		ASSERT_EQ(0, pthread_join(threads[i], NULL));
	ASSERT_EQ(0, call_eventfd_read());
	EXPECT_EQ(1, event_count(fd));
}

FIXTURE(all_kprobes) {
	char enabled[PATH_MAX];
};

FIXTURE_SETUP(all_kprobes)
{
	SKIP_IF(return, kprobe_missing(EVENTFD_READ));
	if (path_in_new_mount(self->enabled, "debugfs", "kprobes/enabled") ||
	    knob_read_int("%s", self->enabled) < 0)
		SKIP(return, "needs CONFIG_DEBUG_FS");
	ASSERT_EQ(0, guard_start());
}

FIXTURE_TEARDOWN(all_kprobes)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(all_kprobes, count_nothing_while_they_are_turned_off)
{
	int fd = event_open(&KPROBE_ATTR(ON_ENTRY, EVENTFD_READ), 0, -1, -1);

	for (int on = 0; on <= 1; on++) {
		ASSERT_EQ(0, knob_write(on ? "1" : "0", "%s", self->enabled));
		ASSERT_EQ(0, call_eventfd_read());
		EXPECT_EQ(on, event_count(fd));
		EXPECT_EQ(on, knob_read_int("%s", self->enabled));
	}
}

TEST_HARNESS_MAIN
