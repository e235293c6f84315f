// SPDX-License-Identifier: GPL-2.0-only
/* What a BPF program keeps from an event, or cannot write to one, is lost in a way that shows. */
#include "bpf_prog.h"
#include "hotplug.h"
#include "tracing.h"

#define HITS	5

TEST(overflow_that_the_program_rejects_is_counted_but_not_sampled)
{
	struct ring ring;

	SKIP_IF(return, root_missing() ?: bpf_missing());
	for (int verdict = 1; verdict >= 0; verdict--) {
		int fd = event_open(&FAULTS_ATTR(.sample_period = 1, .disabled = 1), 0, -1, -1);
		int prog = verdict_prog(BPF_PROG_TYPE_PERF_EVENT, verdict);

		ASSERT_EQ(0, ring_map(&ring, fd, 1));
		ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_SET_BPF, prog));
		ASSERT_EQ(0, enable_for_faults(fd, HITS));
		EXPECT_EQ(HITS, event_count(fd));
		EXPECT_EQ(verdict ? HITS : 0, ring_count(&ring, PERF_RECORD_SAMPLE));
	}
}

/* Returns the id of the first program on the tracepoint of @fd, or 0 if there is none. */
static int listed_prog(int fd)
{
	union {
		struct perf_event_query_bpf query;
		__u32 room[3];
	} buf = { .query.ids_len = 1 };
	int err = event_ioctl(fd, PERF_EVENT_IOC_QUERY_BPF, (uintptr_t)&buf);

	return err && err != -ENOSPC ? err : buf.query.ids[0];
}

FIXTURE(tracepoint) {
	struct perf_event_attr attr;
	int fd;
};

FIXTURE_VARIANT(tracepoint) {
	const char *name, *number_field;
};

/* The tracepoints of single system calls have their own code to run programs. */
FIXTURE_VARIANT_ADD(tracepoint, syscall) { GETPPID_TRACEPOINT, "__syscall_nr" };
FIXTURE_VARIANT_ADD(tracepoint, ordinary) { "raw_syscalls/sys_enter", "id" };

FIXTURE_SETUP(tracepoint)
{
	char filter[32];

	SKIP_IF(return, root_missing() ?: bpf_missing() ?: tracepoint_missing(variant->name));
	self->attr = EVENT_ATTR(PERF_TYPE_TRACEPOINT, tracepoint_id(variant->name));
	self->fd = event_open(&self->attr, 0, -1, -1);
	snprintf(filter, sizeof(filter), "%s == %d", variant->number_field, __NR_getppid);
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)filter));
	if (listed_prog(self->fd) > 0)
		SKIP(return, "%s has a BPF program already", variant->name);
}

FIXTURE_TEARDOWN(tracepoint)
{
}

TEST_F(tracepoint, program_of_another_event_hides_hits_and_is_listed)
{
	struct bpf_prog_info info;

	self->attr.disabled = 1;
	for (int verdict = 0; verdict <= 1; verdict++) {
		int prog = verdict_prog(BPF_PROG_TYPE_TRACEPOINT, verdict);
		int other = event_open(&self->attr, 0, -1, -1);

		ASSERT_EQ(0, event_ioctl(other, PERF_EVENT_IOC_SET_BPF, prog));
		ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_RESET, 0));
		call_getppid(HITS);
		EXPECT_EQ(verdict ? HITS : 0, event_count(self->fd));
		ASSERT_EQ(0, object_info(prog, &info, sizeof(info)));
		EXPECT_EQ(info.id, listed_prog(self->fd));
		ASSERT_EQ(0, close(other));
		EXPECT_EQ(0, listed_prog(self->fd));
	}
}

/* The system call holds programs off while it calls this. */
#define LOOKUP	"array_map_lookup_elem"

TEST(kprobe_hit_during_a_map_operation_is_a_miss)
{
	int fd, map, prog, value;

	SKIP_IF(return, kprobe_missing(LOOKUP) ?: bpf_missing());
	map = value_map(sizeof(value));
	prog = verdict_prog(BPF_PROG_TYPE_KPROBE, 1);
	fd = event_open(&KPROBE_ATTR(ON_ENTRY, LOOKUP), 0, -1, -1);
	ASSERT_EQ(0, look_up_value(map, &value));
	EXPECT_EQ(1, event_count(fd));
	EXPECT_EQ(0, recursion_misses(prog));

	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_SET_BPF, prog));
	ASSERT_EQ(0, look_up_value(map, &value));
	EXPECT_EQ(1, event_count(fd));
	/* The lookups of other tasks add to this. */
	EXPECT_LE(1, recursion_misses(prog));
}

FIXTURE(output) {
	struct ring ring;
	int fd;
};

FIXTURE_SETUP(output)
{
	SKIP_IF(return, root_missing() ?: bpf_missing());
	self->fd = event_open(&BPF_OUTPUT_ATTR(), -1, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
}

FIXTURE_TEARDOWN(output)
{
}

static void expect_output(struct __test_metadata *_metadata, struct ring *ring, int map, int err)
{
	EXPECT_EQ(err, output_sample(map, 8));
	EXPECT_EQ(!err, ring_count(ring, PERF_RECORD_SAMPLE));
}

TEST_F(output, fails_while_the_event_is_off_its_cpu)
{
	int map = output_map(home_cpu(), self->fd);

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	expect_output(_metadata, &self->ring, map, -EOPNOTSUPP);
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0));
	expect_output(_metadata, &self->ring, map, 0);
}

/* Unlike dup(), this gives another open file. */
static int reopen_map(int map)
{
	struct bpf_map_info info;
	int err = object_info(map, &info, sizeof(info));
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_id = info.id;
	return err ?: sys_bpf(BPF_MAP_GET_FD_BY_ID, &attr);
}

TEST_F(output, fails_once_the_descriptor_that_filled_the_map_is_closed)
{
	for (int preserve = 0; preserve <= 1; preserve++) {
		int first = output_map_flags(home_cpu(), self->fd,
					     preserve ? BPF_F_PRESERVE_ELEMS : 0);
		int second = reopen_map(first);

		expect_output(_metadata, &self->ring, second, 0);
		ASSERT_EQ(0, close(first));
		expect_output(_metadata, &self->ring, second, preserve ? 0 : -ENOENT);
	}
}

TEST_HARNESS_MAIN
