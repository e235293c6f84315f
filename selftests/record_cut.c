// SPDX-License-Identifier: GPL-2.0-only
/* A record shows that its call chain, user stack or path is not whole. */
#include <fcntl.h>
#include <limits.h>
#include <ucontext.h>

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <linux/mount.h>

#include "hotplug.h"

/* Programs may lack frame pointers, so this is the kernel's chain at a switch. */
#define CHAIN_ATTR(...)								\
	EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, .sample_period = 1, \
		   .sample_type = PERF_SAMPLE_CALLCHAIN, .exclude_callchain_user = 1, __VA_ARGS__)

static int nr_frames(int max_stack)
{
	int err, frames = 0, fd = event_open(&CHAIN_ATTR(.sample_max_stack = max_stack), 0, -1, -1);
	struct {
		struct perf_event_header header;
		__u64 nr, ips[];
	} *sample;
	struct ring ring;

	err = ring_map(&ring, fd, 1);
	if (err)
		return err;
	while (!(sample = (void *)ring_next(&ring)))
		usleep(1000);
	for (int i = 0; i < sample->nr; i++)
		frames += sample->ips[i] < PERF_CONTEXT_MAX;
	return frames;
}

TEST(call_chain_ends_at_its_limit)
{
	SKIP_IF(return, attr_missing(&CHAIN_ATTR()));
	EXPECT_LT(2, nr_frames(0));
	EXPECT_EQ(2, nr_frames(2));
}

#define STACK_SIZE	(128 * 1024)
#define DUMP_SIZE	4096
#define STACK_ATTR	FAULTS_ATTR(.sample_period = 1, .sample_type = PERF_SAMPLE_STACK_USER, \
				    .sample_stack_user = DUMP_SIZE, .disabled = 1)

static int stack_fd;

static void sample_a_fault(void)
{
	event_ioctl(stack_fd, PERF_EVENT_IOC_ENABLE, 0);
	make_faults(1);
	event_ioctl(stack_fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* How many bytes of a sample are valid, if it is taken near the top of @stack. */
static long long dumped(struct ring *ring, void *stack)
{
	struct {
		struct perf_event_header header;
		__u64 size, data[DUMP_SIZE / 8], dyn_size;
	} *sample;
	ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	there.uc_link = &here;
	makecontext(&there, sample_a_fault, 0);
	ring_count(ring, PERF_RECORD_SAMPLE);
	if (prefault() || swapcontext(&here, &there))
		return -errno;
	sample = (void *)ring_next(ring);
	return sample && sample->size == DUMP_SIZE ? sample->dyn_size : -ENODATA;
}

TEST(user_stack_ends_with_its_mapping)
{
	char *stack = mmap(NULL, STACK_SIZE + DUMP_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ring ring;
	long long size;

	SKIP_IF(return, attr_missing(&STACK_ATTR));
	stack_fd = event_open(&STACK_ATTR, 0, -1, -1);
	ASSERT_EQ(0, ring_map(&ring, stack_fd, 4));
	ASSERT_NE(MAP_FAILED, stack);
	EXPECT_EQ(DUMP_SIZE, dumped(&ring, stack));

	ASSERT_EQ(0, mprotect(stack + STACK_SIZE, DUMP_SIZE, PROT_NONE));
	size = dumped(&ring, stack);
	EXPECT_LT(0, size);
	EXPECT_GT(DUMP_SIZE, size);
}

/* Maps a new file in @dir, and returns the name that is recorded for it. */
static const char *recorded_name(struct ring *ring, int dir)
{
	int file = openat(dir, "file", O_CREAT | O_RDONLY, 0600);
	struct {
		struct perf_event_header header;
		__u64 ids, addr, len, pgoff;
		char name[];
	} *record;

	ring_count(ring, PERF_RECORD_MMAP);
	if (mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0) == MAP_FAILED)
		return strerror(errno);
	record = (void *)ring_next(ring);
	return record ? record->name : "no record";
}

TEST(path_that_is_too_long_is_named_so)
{
	char name[NAME_MAX + 1] = "";
	struct ring ring;
	int fs, dir, fd;

	SKIP_IF(return, root_missing() ?: attr_missing(&FAULTS_ATTR()));
	/* A mount that is attached nowhere goes away with this process. */
	fs = syscall(__NR_fsopen, "tmpfs", 0);
	if (fs < 0)
		SKIP(return, "cannot mount a tmpfs");
	ASSERT_EQ(0, syscall(__NR_fsconfig, fs, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	dir = syscall(__NR_fsmount, fs, 0, 0);
	fd = event_open(&FAULTS_ATTR(.mmap_data = 1), 0, -1, -1);
	ASSERT_EQ(0, ring_map(&ring, fd, 4));
	EXPECT_STREQ("/file", recorded_name(&ring, dir));

	memset(name, 'x', NAME_MAX);
	for (int len = 0; len < PATH_MAX; len += sizeof(name)) {
		ASSERT_EQ(0, mkdirat(dir, name, 0700));
		dir = openat(dir, name, O_RDONLY);
	}
	EXPECT_STREQ("//toolong", recorded_name(&ring, dir));
}

TEST_HARNESS_MAIN
