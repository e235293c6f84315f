// SPDX-License-Identifier: GPL-2.0-only
/* A call that a uprobe does not see is not counted, and there is a way to learn of it. */
#include <fcntl.h>

#include "hotplug.h"
#include "tracing.h"

#define UPROBE_ATTR(config, path, offset)					\
	EVENT_ATTR(pmu_type("uprobe"), config, .uprobe_path = (uintptr_t)(path),	\
		   .probe_offset = (offset))

static const char *uprobe_missing(void)
{
	return pmu_type("uprobe") < 0 ? "needs CONFIG_UPROBE_EVENTS" : root_missing();
}

/* This refers to nothing, so a copy of it runs at any address. */
static int leaf(void)
{
	return 0;
}

#define LEAF_SIZE	64

/* Makes @path a new file that begins with leaf(). */
static int write_leaf(const char *path)
{
	int fd;

	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0700);
	return fd < 0 || write(fd, leaf, LEAF_SIZE) != LEAF_SIZE ? -errno : close(fd);
}

static void *map_leaf(const char *path, int flags)
{
	return mmap(NULL, LEAF_SIZE, PROT_READ | PROT_EXEC, flags, open(path, O_RDONLY), 0);
}

/* The copy at @code has a breakpoint, and @fd counts a call of it; or neither. */
static void expect_probed(struct __test_metadata *_metadata, int fd, void *code, bool probed)
{
	int mem = open("/proc/self/mem", O_RDONLY);
	int (*copy)(void) = code;
	char insn[4];

	ASSERT_NE(MAP_FAILED, code);
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	ASSERT_EQ(0, copy());
	EXPECT_EQ(probed, event_count(fd));
	ASSERT_EQ(sizeof(insn), pread(mem, insn, sizeof(insn), (uintptr_t)code));
	EXPECT_EQ(probed, !!memcmp(insn, leaf, sizeof(insn)));
	close(mem);
}

FIXTURE(breakpoint) {
	char path[PATH_MAX];
	void *code;
	int fd;
};

FIXTURE_SETUP(breakpoint)
{
	SKIP_IF(return, uprobe_missing());
	ASSERT_EQ(0, path_in_new_mount(self->path, "tmpfs", "leaf"));
	ASSERT_EQ(0, write_leaf(self->path));
	self->fd = event_open(&UPROBE_ATTR(ON_ENTRY, self->path, 0), 0, -1, -1);
	self->code = map_leaf(self->path, MAP_PRIVATE);
	expect_probed(_metadata, self->fd, self->code, true);
}

FIXTURE_TEARDOWN(breakpoint)
{
}

TEST_F(breakpoint, is_missing_from_a_dropped_page)
{
	ASSERT_EQ(0, madvise(self->code, LEAF_SIZE, MADV_DONTNEED));
	expect_probed(_metadata, self->fd, self->code, false);
}

TEST_F(breakpoint, is_missing_from_a_replaced_file)
{
	ASSERT_EQ(0, write_leaf(self->path));
	expect_probed(_metadata, self->fd, map_leaf(self->path, MAP_PRIVATE), false);
}

TEST_F(breakpoint, is_missing_from_a_shared_mapping)
{
	expect_probed(_metadata, self->fd, map_leaf(self->path, MAP_SHARED), false);
}

#define MAX_DEPTH	64

static int nest(int depth)
{
	int (*again)(int) = nest;

	/* Keeps the compiler from making a loop of it. */
	asm("" : "+r" (again));
	return depth > 1 ? again(depth - 1) + 1 : 1;
}

/* Returns how many new messages in @log say that this process has nested too deeply. */
static int complaints(int log)
{
	char line[2048], text[64];
	ssize_t len;
	int n = 0;

	snprintf(text, sizeof(text), "nestedness limit pid/tgid=%d/", getpid());
	while ((len = read(log, line, sizeof(line))) > 0)
		n += !!memmem(line, len, text, strlen(text));
	return n;
}

TEST(return_probe_that_nests_too_deeply_is_logged)
{
	int fd, log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);

	SKIP_IF(return, uprobe_missing());
	ASSERT_EQ(0, lseek(log, 0, SEEK_END));
	fd = event_open(&UPROBE_ATTR(ON_RETURN, "/proc/self/exe", file_offset((uintptr_t)nest)),
			0, -1, -1);
	for (int excess = 0; excess <= 1; excess++) {
		ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_RESET, 0));
		ASSERT_EQ(MAX_DEPTH + excess, run_on(home_cpu(), nest, MAX_DEPTH + excess));
		EXPECT_EQ(MAX_DEPTH, event_count(fd));
		EXPECT_EQ(excess, complaints(log));
	}
}

TEST_HARNESS_MAIN
