// SPDX-License-Identifier: GPL-2.0-only
/* An event stops when its owner takes its AUX area away, and no sample is larger than the area. */
#include <sys/mman.h>

#include "hotplug.h"
#include "test_pmu.h"

#define UNITS	7

FIXTURE(area) {
	struct ring ring;
	void *area;
	int fd;
};

/* A switch would start the event of a task again, so these are a CPU's. */
static int open_aux(void)
{
	return event_open(&EVENT_ATTR(test_pmu_type(TEST_PMU_AUX), 0), -1, home_cpu(), -1);
}

static int reschedule(int fd)
{
	return event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ?:
	       event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* How many of UNITS the event counts. */
static long long counted(int fd)
{
	long long before = event_count(fd);

	return before < 0 ? before : test_pmu_count(TEST_PMU_AUX, UNITS) ?:
	       event_count(fd) - before;
}

FIXTURE_SETUP(area)
{
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	self->fd = open_aux();
	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
	self->ring.page->aux_offset = 2 * getpagesize();
	self->ring.page->aux_size = getpagesize();
	self->area = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, self->fd,
			  self->ring.page->aux_offset);
	ASSERT_NE(MAP_FAILED, self->area);
	ASSERT_EQ(0, reschedule(self->fd));
}

FIXTURE_TEARDOWN(area)
{
}

TEST_F(area, unmapping_stops_the_event_until_it_is_rescheduled)
{
	EXPECT_EQ(UNITS, counted(self->fd));
	ASSERT_EQ(0, munmap(self->area, getpagesize()));
	EXPECT_EQ(0, counted(self->fd));
	ASSERT_EQ(0, reschedule(self->fd));
	EXPECT_EQ(UNITS, counted(self->fd));
}

TEST_F(area, redirection_stops_the_event_until_it_is_rescheduled)
{
	int fd = open_aux();

	EXPECT_EQ(UNITS, counted(fd));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, self->fd));
	EXPECT_EQ(0, counted(fd));
	ASSERT_EQ(0, reschedule(fd));
	EXPECT_EQ(UNITS, counted(fd));
}

/* The size that a sample of the area of @leader has, if @size is asked for. */
static long long sampled(int leader, __u32 size)
{
	int fd = event_open(&EVENT_ATTR(test_pmu_type(TEST_PMU_AUX), 0, .sample_period = 1,
					.sample_type = PERF_SAMPLE_AUX, .aux_sample_size = size),
			    -1, home_cpu(), leader);
	struct perf_event_header *record;
	struct ring ring;

	if (ring_map(&ring, fd, 4) || reschedule(fd) || test_pmu_count(TEST_PMU_AUX, 1))
		return -errno;
	while ((record = ring_next(&ring))) {
		if (record->type == PERF_RECORD_SAMPLE)
			return *(__u64 *)(record + 1);
	}
	return -ENODATA;
}

TEST_F(area, sample_is_cut_to_the_area)
{
	long long size;

	EXPECT_EQ(64, sampled(self->fd, 64));
	size = sampled(self->fd, 2 * getpagesize());
	/* With 64 KiB pages, the limit of a record comes first. */
	EXPECT_LE(getpagesize() - 64, size);
	EXPECT_GE(getpagesize(), size);
}

TEST_HARNESS_MAIN
