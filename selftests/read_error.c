// SPDX-License-Identifier: GPL-2.0-only
/*
 * A read that the driver cannot do fails with the driver's errno. The count
 * never jumps, and the next good read gives the true total.
 */
#include <signal.h>
#include <stdint.h>

#include <sys/prctl.h>
#include <sys/wait.h>

#include "bpf_prog.h"
#include "kselftest_harness.h"
#include "perf_test.h"
#include "test_pmu.h"
#include "worker.h"

#define PMU		TEST_PMU_PLAIN
#define GROUP_SIZE	3
#define NR_CHILDREN	3

/* The core has no use for these, so they can only be the driver's. */
#define ERR		EREMOTEIO
#define OTHER_ERR	ETIMEDOUT

static const char *missing(void)
{
	return test_pmu_present() ? NULL : TEST_PMU_MISSING;
}

/* The sum of the counts in a read of either format. */
static long long read_sum(int fd)
{
	__u64 values[1 + GROUP_SIZE], sum = 0;
	ssize_t len = read(fd, values, sizeof(values));

	if (len <= 0)
		return len ? -errno : -ENODATA;
	for (size_t i = len > sizeof(*values); i < len / sizeof(*values); i++)
		sum += values[i];
	return sum;
}

static int reset(int fd, unsigned long flags)
{
	return event_ioctl(fd, PERF_EVENT_IOC_RESET, flags);
}

/* Makes @op fail for the event @fd alone. */
static int fail_event(int fd, const char *op, int err)
{
	__u64 id;

	return event_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&id) ?:
	       test_pmu_fail_only(PMU, id, 0) ?:
	       test_pmu_fail(PMU, op, err);
}

static int open_group(int *fds, struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.read_format = PERF_FORMAT_GROUP;
	for (int i = 0; i < GROUP_SIZE; i++) {
		fds[i] = event_open(&attr, pid, cpu, i ? fds[0] : -1);
		if (fds[i] < 0)
			return fds[i];
	}
	return 0;
}

FIXTURE(reads) {
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	int counting_cpu;
	int home_cpu;
};

/* The reader's own event, or the event of a CPU that the reader is not on. */
FIXTURE_VARIANT(reads) {
	bool remote;
};

FIXTURE_VARIANT_ADD(reads, task) { .remote = false };
FIXTURE_VARIANT_ADD(reads, other_cpu) { .remote = true };

FIXTURE_SETUP(reads)
{
	SKIP_IF(return, missing());
	self->home_cpu = home_cpu();
	self->counting_cpu = variant->remote ? other_cpu(0) : self->home_cpu;
	if (self->counting_cpu < 0)
		SKIP(return, "needs two CPUs");

	self->attr = test_pmu_attr(PMU, 0);
	self->pid = variant->remote ? -1 : 0;
	self->cpu = variant->remote ? self->counting_cpu : -1;
	ASSERT_EQ(0, pin_to_cpu(self->home_cpu));
}

FIXTURE_TEARDOWN_PARENT(reads)
{
	test_pmu_repair(PMU);
}

static int open_event(FIXTURE_DATA(reads) * self)
{
	return event_open(&self->attr, self->pid, self->cpu, -1);
}

static int count(FIXTURE_DATA(reads) * self, int n)
{
	return pin_to_cpu(self->counting_cpu) ?: test_pmu_count(PMU, n) ?:
	       pin_to_cpu(self->home_cpu);
}

TEST_F(reads, single_fails_and_recovers)
{
	int fd = open_event(self), healthy = open_event(self);

	ASSERT_EQ(0, count(self, 3));
	EXPECT_EQ(3, read_sum(fd));

	ASSERT_EQ(0, fail_event(fd, TEST_PMU_READ, ERR));
	ASSERT_EQ(0, count(self, 40));
	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(43, read_sum(healthy));

	ASSERT_EQ(0, fail_event(fd, TEST_PMU_READ, OTHER_ERR));
	EXPECT_EQ(-OTHER_ERR, read_sum(fd));

	ASSERT_EQ(0, test_pmu_repair(PMU));
	ASSERT_EQ(0, count(self, 100));
	EXPECT_EQ(143, read_sum(fd));
}

TEST_F(reads, group_fails_with_any_member)
{
	int fds[GROUP_SIZE];

	ASSERT_EQ(0, open_group(fds, self->attr, self->pid, self->cpu));

	for (int bad = 0; bad < GROUP_SIZE; bad++) {
		ASSERT_EQ(0, fail_event(fds[bad], TEST_PMU_READ, ERR));
		ASSERT_EQ(0, count(self, 10));
		for (int i = 0; i < GROUP_SIZE; i++)
			EXPECT_EQ(-ERR, read_sum(fds[i]));

		ASSERT_EQ(0, test_pmu_repair(PMU));
		EXPECT_EQ((bad + 1) * 10 * GROUP_SIZE, read_sum(fds[0]));
	}
}

TEST_F(reads, group_keeps_no_stale_error)
{
	int fds[GROUP_SIZE];

	ASSERT_EQ(0, open_group(fds, self->attr, self->pid, self->cpu));
	ASSERT_EQ(0, count(self, 10));

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_READ, ERR));
	EXPECT_EQ(-ERR, read_sum(fds[0]));
	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_COMMIT, ERR));
	EXPECT_EQ(-ERR, read_sum(fds[0]));

	ASSERT_EQ(0, test_pmu_repair(PMU));
	EXPECT_EQ(10 * GROUP_SIZE, read_sum(fds[0]));
}

TEST_F(reads, group_fails_with_its_transaction)
{
	int fds[GROUP_SIZE], single = open_event(self);

	ASSERT_EQ(0, open_group(fds, self->attr, self->pid, self->cpu));
	ASSERT_EQ(0, count(self, 3));
	EXPECT_EQ(3 * GROUP_SIZE, read_sum(fds[0]));

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_COMMIT, ERR));
	ASSERT_EQ(0, count(self, 40));
	EXPECT_EQ(-ERR, read_sum(fds[0]));
	EXPECT_EQ(43, read_sum(single));

	ASSERT_EQ(0, test_pmu_repair(PMU));
	EXPECT_EQ(43 * GROUP_SIZE, read_sum(fds[0]));
}

TEST_F(reads, failed_reset_resets_nothing)
{
	int fd = open_event(self);

	ASSERT_EQ(0, count(self, 3));
	EXPECT_EQ(3, read_sum(fd));
	ASSERT_EQ(0, count(self, 40));

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_READ, ERR));
	EXPECT_EQ(-ERR, reset(fd, 0));

	ASSERT_EQ(0, test_pmu_repair(PMU));
	EXPECT_EQ(43, read_sum(fd));
	EXPECT_EQ(0, reset(fd, 0));
	EXPECT_EQ(0, read_sum(fd));
}

TEST_F(reads, failed_group_reset_resets_no_member)
{
	int fds[GROUP_SIZE];

	ASSERT_EQ(0, open_group(fds, self->attr, self->pid, self->cpu));
	ASSERT_EQ(0, count(self, 10));

	for (int bad = 0; bad < GROUP_SIZE; bad++) {
		ASSERT_EQ(0, fail_event(fds[bad], TEST_PMU_READ, ERR));
		EXPECT_EQ(-ERR, reset(fds[0], PERF_IOC_FLAG_GROUP));
		ASSERT_EQ(0, test_pmu_repair(PMU));
		EXPECT_EQ(10 * GROUP_SIZE, read_sum(fds[0]));
	}

	/* Without the flag, the other members are not involved. */
	ASSERT_EQ(0, fail_event(fds[1], TEST_PMU_READ, ERR));
	EXPECT_EQ(0, reset(fds[0], 0));
	ASSERT_EQ(0, test_pmu_repair(PMU));
	EXPECT_EQ(10 * (GROUP_SIZE - 1), read_sum(fds[0]));

	EXPECT_EQ(0, reset(fds[0], PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(0, read_sum(fds[0]));
}

TEST_F(reads, failed_start_is_reported_once)
{
	int fd = open_event(self);

	ASSERT_EQ(0, count(self, 3));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, count(self, 100));

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_START, ERR));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, test_pmu_repair(PMU));

	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(3, read_sum(fd));
	ASSERT_EQ(0, count(self, 40));
	EXPECT_EQ(43, read_sum(fd));
}

TEST_F(reads, failed_stop_is_reported_once)
{
	int fds[GROUP_SIZE], fd = open_event(self);

	ASSERT_EQ(0, open_group(fds, self->attr, self->pid, self->cpu));
	ASSERT_EQ(0, count(self, 3));
	EXPECT_EQ(3, read_sum(fd));
	EXPECT_EQ(3 * GROUP_SIZE, read_sum(fds[0]));

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_STOP, ERR));
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_DISABLE));
	ASSERT_EQ(0, test_pmu_repair(PMU));

	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(3, read_sum(fd));
	EXPECT_EQ(-ERR, read_sum(fds[0]));
	EXPECT_EQ(3 * GROUP_SIZE, read_sum(fds[0]));
}

TEST_F(reads, error_state_still_reads_as_nothing)
{
	struct perf_event_attr attr = self->attr;
	int hog, fd;

	/* The older of two pinned events gets the PMU. */
	attr.pinned = 1;
	attr.exclusive = 1;
	attr.disabled = 1;
	hog = event_open(&attr, -1, self->counting_cpu, -1);

	self->attr.pinned = 1;
	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_START, ERR));
	fd = open_event(self);
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));

	ASSERT_EQ(0, event_ioctl(hog, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(-ENODATA, read_sum(fd));
}

/* The leader samples the group every five counts. */
static int open_sampled_group(FIXTURE_DATA(reads) * self, int *fds, struct ring *ring)
{
	struct perf_event_attr attr = self->attr;

	attr.read_format = PERF_FORMAT_GROUP;
	attr.sample_type = PERF_SAMPLE_READ;
	attr.sample_period = 5;
	fds[0] = event_open(&attr, self->pid, self->cpu, -1);
	fds[1] = event_open(&self->attr, self->pid, self->cpu, fds[0]);
	return fds[1] < 0 ? fds[1] : ring_map(ring, fds[0], 1);
}

/* The member's count in the next sample. */
static long long next_sample(struct ring *ring)
{
	struct {
		struct perf_event_header header;
		__u64 nr, leader, member;
	} *sample;

	while ((sample = (void *)ring_next(ring))) {
		if (sample->header.type == PERF_RECORD_SAMPLE)
			return sample->member;
	}
	return -ENODATA;
}

TEST_F(reads, sample_has_last_good_count)
{
	struct ring ring;
	int fds[2];

	ASSERT_EQ(0, open_sampled_group(self, fds, &ring));
	ASSERT_EQ(0, count(self, 5));
	EXPECT_EQ(5, next_sample(&ring));

	/* A context switch or a throttle would bring the count up to date. */
	ASSERT_EQ(0, fail_event(fds[1], TEST_PMU_STOP, ERR));
	ASSERT_EQ(0, fail_event(fds[1], TEST_PMU_READ, ERR));
	ASSERT_EQ(0, count(self, 5));
	EXPECT_EQ(5, next_sample(&ring));
}

TEST_F(reads, sample_leaves_no_error)
{
	struct ring ring;
	int fds[2];

	ASSERT_EQ(0, open_sampled_group(self, fds, &ring));
	ASSERT_EQ(0, fail_event(fds[1], TEST_PMU_READ, ERR));
	ASSERT_EQ(0, count(self, 5));
	EXPECT_LE(0, next_sample(&ring));

	ASSERT_EQ(0, test_pmu_repair(PMU));
	EXPECT_EQ(5, read_sum(fds[1]));
}

TEST_F(reads, sample_takes_no_error)
{
	struct ring ring;
	int fds[2];

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_START, ERR));
	ASSERT_EQ(0, open_sampled_group(self, fds, &ring));
	ASSERT_EQ(0, test_pmu_repair(PMU));
	ASSERT_EQ(0, count(self, 5));
	EXPECT_LE(0, next_sample(&ring));

	EXPECT_EQ(-ERR, read_sum(fds[1]));
	EXPECT_LE(0, read_sum(fds[1]));
}

/* What the BPF program got from each of the two helpers. */
struct bpf_results {
	struct bpf_perf_event_value value;
	__s64 read_value;
	__s64 read;
};

static int map_create(enum bpf_map_type type, size_t value_size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(__u32);
	attr.value_size = value_size;
	attr.max_entries = 1;
	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static int map_access(enum bpf_cmd cmd, int map, void *value)
{
	union bpf_attr attr;
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	return sys_bpf(cmd, &attr);
}

/* A load of a map takes two instructions; the second is all zeroes. */
#define LOAD_MAP(reg, kind, fd)	{ BPF_LD | BPF_DW | BPF_IMM, reg, kind, 0, fd }
#define MOV_IMM(reg, imm)	{ BPF_ALU64 | BPF_MOV | BPF_K, reg, 0, 0, imm }
#define MOV_REG(dst, src)	{ BPF_ALU64 | BPF_MOV | BPF_X, dst, src }
#define CALL(helper)		{ BPF_JMP | BPF_CALL, 0, 0, 0, helper }
#define STORE(base, off, src)	{ BPF_STX | BPF_DW | BPF_MEM, base, src, off }

static int load_reader(int events, int results)
{
	const struct bpf_insn insns[] = {
		LOAD_MAP(BPF_REG_6, BPF_PSEUDO_MAP_VALUE, results), {},

		LOAD_MAP(BPF_REG_1, BPF_PSEUDO_MAP_FD, events), {},
		MOV_IMM(BPF_REG_2, 0),
		MOV_REG(BPF_REG_3, BPF_REG_6),
		MOV_IMM(BPF_REG_4, sizeof(struct bpf_perf_event_value)),
		CALL(BPF_FUNC_perf_event_read_value),
		STORE(BPF_REG_6, offsetof(struct bpf_results, read_value), BPF_REG_0),

		LOAD_MAP(BPF_REG_1, BPF_PSEUDO_MAP_FD, events), {},
		MOV_IMM(BPF_REG_2, 0),
		CALL(BPF_FUNC_perf_event_read),
		STORE(BPF_REG_6, offsetof(struct bpf_results, read), BPF_REG_0),

		MOV_IMM(BPF_REG_0, 0),
		{ BPF_JMP | BPF_EXIT },
	};

	return load_prog(BPF_PROG_TYPE_PERF_EVENT, insns, ARRAY_SIZE(insns));
}

/* The program runs at each overflow of an event on another test PMU. */
static int run_reader(int cpu, int results, struct bpf_results *got)
{
	return pin_to_cpu(cpu) ?: test_pmu_count(TEST_PMU_HOTPLUG, 1) ?:
	       map_access(BPF_MAP_LOOKUP_ELEM, results, got);
}

TEST_F(reads, bpf_gets_the_error)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_HOTPLUG, 0);
	int fd = open_event(self), cpu = self->counting_cpu;
	int events, results, prog, trigger;
	struct bpf_results got;

	SKIP_IF(return, bpf_missing());
	events = map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(fd));
	ASSERT_LE(0, events);
	ASSERT_EQ(0, map_access(BPF_MAP_UPDATE_ELEM, events, &fd));
	results = map_create(BPF_MAP_TYPE_ARRAY, sizeof(got));
	ASSERT_LE(0, results);
	prog = load_reader(events, results);
	ASSERT_LE(0, prog);

	attr.sample_period = 1;
	trigger = event_open(&attr, 0, -1, -1);
	ASSERT_EQ(0, event_ioctl(trigger, PERF_EVENT_IOC_SET_BPF, prog));

	ASSERT_EQ(0, count(self, 3));
	ASSERT_EQ(0, run_reader(cpu, results, &got));
	EXPECT_EQ(0, got.read_value);
	EXPECT_EQ(3, got.value.counter);
	EXPECT_EQ(3, got.read);

	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_READ, ERR));
	ASSERT_EQ(0, count(self, 40));
	ASSERT_EQ(0, run_reader(cpu, results, &got));
	EXPECT_EQ(-ERR, got.read_value);
	EXPECT_EQ(-ERR, got.read);

	ASSERT_EQ(0, test_pmu_repair(PMU));
	ASSERT_EQ(0, run_reader(cpu, results, &got));
	EXPECT_EQ(0, got.read_value);
	EXPECT_EQ(43, got.value.counter);
	EXPECT_EQ(43, got.read);
	EXPECT_EQ(43, read_sum(fd));

	/* A failed start or stop loses counts, so the program and the owner each get it once. */
	for (int stop = 0; stop < 2; stop++) {
		ASSERT_EQ(0, fail_event(fd, stop ? TEST_PMU_STOP : TEST_PMU_START, ERR));
		ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
		if (!stop)
			ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
		ASSERT_EQ(0, test_pmu_repair(PMU));
		ASSERT_EQ(0, run_reader(cpu, results, &got));
		EXPECT_EQ(-ERR, got.read_value);
		EXPECT_EQ(43, got.read);
		EXPECT_EQ(-ERR, read_sum(fd));
		EXPECT_EQ(43, read_sum(fd));
	}
}

TEST_F(reads, bpf_map_takes_no_error)
{
	int fd, events = map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(fd));

	SKIP_IF(return, bpf_missing());
	ASSERT_LE(0, events);
	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_START, ERR));
	fd = open_event(self);
	ASSERT_EQ(0, test_pmu_repair(PMU));

	/* The map tries the event out, if it is local. */
	ASSERT_EQ(0, pin_to_cpu(self->counting_cpu));
	ASSERT_EQ(0, map_access(BPF_MAP_UPDATE_ELEM, events, &fd));
	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(0, read_sum(fd));
}

/*
 * Only a copy that is running is read from the driver, and the one task that
 * is sure to be running is the reader. So the children read, on request.
 */
enum request { COUNT_TEN, READ, RESET, MOVE, SPIN, EXIT };

struct child {
	pid_t pid;
	int requests;
	int replies;
};

static void serve(int requests, int replies, int fd)
{
	enum request request;

	while (read(requests, &request, sizeof(request)) > 0 && request != EXIT) {
		long long reply = 0;

		if (request == COUNT_TEN)
			reply = test_pmu_count(PMU, 10);
		else if (request == READ)
			reply = read_sum(fd);
		else if (request == RESET)
			reply = reset(fd, PERF_IOC_FLAG_GROUP);
		else if (request == MOVE)
			reply = pin_to_cpu(other_cpu(0));

		if (write(replies, &reply, sizeof(reply)) < 0)
			break;
		while (request == SPIN)
			getppid();
	}
	_exit(0);
}

static int start_child(struct child *child, int fd)
{
	int requests[2], replies[2];
	pid_t pid;

	if (pipe(requests) || pipe(replies))
		return -errno;

	pid = fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		serve(requests[0], replies[1], fd);
	}

	close(requests[0]);
	close(replies[1]);
	child->pid = pid;
	child->requests = requests[1];
	child->replies = replies[0];
	return pid < 0 ? -errno : 0;
}

static long long ask(struct child *child, enum request request)
{
	long long reply;

	if (write(child->requests, &request, sizeof(request)) < 0)
		return -errno;
	if (request == EXIT)
		return waitpid(child->pid, NULL, 0) < 0 ? -errno : 0;
	return read(child->replies, &reply, sizeof(reply)) > 0 ? reply : -EPIPE;
}

FIXTURE(inherited) {
	struct child children[NR_CHILDREN];
	int fds[GROUP_SIZE];
};

FIXTURE_VARIANT(inherited) {
	int nr_events;
};

FIXTURE_VARIANT_ADD(inherited, single) { .nr_events = 1 };
FIXTURE_VARIANT_ADD(inherited, group) { .nr_events = GROUP_SIZE };

/* Each test starts with a count of ten in each child. */
FIXTURE_SETUP(inherited)
{
	struct perf_event_attr attr;

	SKIP_IF(return, missing());
	ASSERT_EQ(0, pin_to_cpu(home_cpu()));

	attr = test_pmu_attr(PMU, 0);
	attr.inherit = 1;
	if (variant->nr_events == 1)
		self->fds[0] = event_open(&attr, 0, -1, -1);
	else
		ASSERT_EQ(0, open_group(self->fds, attr, 0, -1));

	for (int i = 0; i < NR_CHILDREN; i++) {
		ASSERT_EQ(0, start_child(&self->children[i], self->fds[0]));
		ASSERT_EQ(0, ask(&self->children[i], COUNT_TEN));
	}
	ASSERT_EQ(NR_CHILDREN * 10 * variant->nr_events, read_sum(self->fds[0]));
}

FIXTURE_TEARDOWN_PARENT(inherited)
{
	test_pmu_repair(PMU);
}

static int fail_child(struct child *child, const char *op)
{
	return test_pmu_fail_only(PMU, 0, child->pid) ?: test_pmu_fail(PMU, op, ERR);
}

TEST_F(inherited, any_child_fails_the_read)
{
	for (int i = 0; i < NR_CHILDREN; i++) {
		struct child *child = &self->children[i];

		ASSERT_EQ(0, fail_child(child, TEST_PMU_READ));
		ASSERT_EQ(0, ask(child, COUNT_TEN));
		EXPECT_EQ(-ERR, ask(child, READ));

		ASSERT_EQ(0, test_pmu_repair(PMU));
		EXPECT_EQ((NR_CHILDREN + i + 1) * 10 * variant->nr_events,
			  ask(child, READ));
	}
}

TEST_F(inherited, any_child_fails_the_reset)
{
	for (int i = 0; i < NR_CHILDREN; i++) {
		struct child *child = &self->children[i];

		ASSERT_EQ(0, fail_child(child, TEST_PMU_READ));
		EXPECT_EQ(-ERR, ask(child, RESET));

		ASSERT_EQ(0, test_pmu_repair(PMU));
		EXPECT_EQ(NR_CHILDREN * 10 * variant->nr_events, read_sum(self->fds[0]));
	}

	EXPECT_EQ(0, reset(self->fds[0], PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(0, read_sum(self->fds[0]));
}

TEST_F(inherited, child_on_another_cpu_fails_the_read)
{
	struct child *child = &self->children[1];

	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");

	ASSERT_EQ(0, ask(child, MOVE));

	/* Should the child be preempted just then, it is its stop that fails. */
	ASSERT_EQ(0, fail_child(child, TEST_PMU_READ));
	ASSERT_EQ(0, fail_child(child, TEST_PMU_STOP));
	ASSERT_EQ(0, ask(child, SPIN));
	EXPECT_EQ(-ERR, read_sum(self->fds[0]));
}

TEST_F(inherited, failure_outlives_the_child)
{
	struct child *child = &self->children[1];

	ASSERT_EQ(0, fail_child(child, TEST_PMU_STOP));
	ASSERT_EQ(0, ask(child, EXIT));

	EXPECT_EQ(-ERR, read_sum(self->fds[0]));
	EXPECT_EQ(NR_CHILDREN * 10 * variant->nr_events, read_sum(self->fds[0]));
}

TEST_F(inherited, one_read_reports_for_all_copies)
{
	int fd = self->fds[0];

	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");

	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(0, test_pmu_fail(PMU, TEST_PMU_START, ERR));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < NR_CHILDREN; i++)
		ASSERT_EQ(0, ask(&self->children[i], MOVE));
	ASSERT_EQ(0, test_pmu_repair(PMU));

	EXPECT_EQ(-ERR, read_sum(fd));
	EXPECT_EQ(NR_CHILDREN * 10 * variant->nr_events, read_sum(fd));
}

/* This PMU can stay on through a swap of two contexts, which then leaves its counts behind. */
FIXTURE(inherit_stat) {
};

FIXTURE_SETUP(inherit_stat)
{
	SKIP_IF(return, missing());
	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
	take_precedence(true);
}

FIXTURE_TEARDOWN_PARENT(inherit_stat)
{
	test_pmu_repair(TEST_PMU_HOTPLUG);
}

static int count_hotplug(int n)
{
	return test_pmu_count(TEST_PMU_HOTPLUG, n);
}

TEST_F(inherit_stat, failed_read_gives_no_count_to_another_task)
{
	struct perf_event_attr attr = test_pmu_attr(TEST_PMU_HOTPLUG, 0);
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
		__u64 count;
	} *record;
	struct worker worker;
	struct ring ring;
	int fd;

	attr.inherit = 1;
	attr.inherit_stat = 1;
	fd = event_open(&attr, 0, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&ring, fd, 1));
	ASSERT_EQ(0, worker_start(&worker, NULL));

	ASSERT_EQ(0, test_pmu_fail(TEST_PMU_HOTPLUG, TEST_PMU_READ, ERR));
	for (int i = 0; i < 5; i++) {
		ASSERT_EQ(0, count_hotplug(100));
		ASSERT_EQ(0, worker_call(&worker, count_hotplug, 1));
	}
	ASSERT_EQ(0, test_pmu_repair(TEST_PMU_HOTPLUG));

	/* After one more swap, the worker would leave with the original, and no record. */
	ASSERT_LE(0, event_open(&FAULTS_ATTR(.disabled = 1), 0, -1, -1));
	ASSERT_EQ(0, worker_kill(&worker));
	record = (void *)ring_next(&ring);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(worker.pid, record->pid);
	EXPECT_EQ(5, record->count);
	EXPECT_EQ(505, read_sum(fd));
}

FIXTURE(sampling_parent) {
};

FIXTURE_SETUP(sampling_parent)
{
	SKIP_IF(return, missing());
	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");
	ASSERT_EQ(0, pin_to_cpu(home_cpu()));
}

FIXTURE_TEARDOWN_PARENT(sampling_parent)
{
	test_pmu_repair(PMU);
}

/* Reads are so slow that the parent is nearly always in one when the child exits. */
TEST_F(sampling_parent, hides_no_error_of_an_exiting_child)
{
	struct perf_event_attr attr = test_pmu_attr(PMU, 0);
	struct perf_event_attr sampler = attr;
	int leader, fd, cpu = other_cpu(0);
	struct ring ring;

	attr.inherit = 1;
	sampler.inherit = 1;
	sampler.sample_period = 1;
	sampler.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	sampler.read_format = PERF_FORMAT_GROUP;
	leader = event_open(&sampler, 0, home_cpu(), -1);
	fd = event_open(&attr, 0, home_cpu(), leader);
	ASSERT_LE(0, fd);
	ASSERT_EQ(0, ring_map(&ring, leader, 4));
	ASSERT_EQ(0, test_pmu_slow(PMU, true));

	for (int round = 0; round < 10; round++) {
		pid_t pid = fork();

		/* The copy fails as it leaves the only CPU where it counts. */
		if (!pid)
			_exit(test_pmu_fail_only(PMU, 0, getpid()) ||
			      test_pmu_fail(PMU, TEST_PMU_STOP, ERR) ||
			      pin_to_cpu(cpu) || usleep(10000));
		ASSERT_LT(0, pid);
		do {
			ASSERT_EQ(0, test_pmu_count(PMU, 20));
			ASSERT_LT(0, ring_count(&ring, PERF_RECORD_SAMPLE));
		} while (!waitpid(pid, NULL, WNOHANG));

		EXPECT_EQ(-ERR, read_sum(fd));
	}
}

TEST_HARNESS_MAIN
