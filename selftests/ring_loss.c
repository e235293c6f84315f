// SPDX-License-Identifier: GPL-2.0-only
/* What does not fit into a ring buffer, or an AUX area, is lost in a way that shows. */
#include <sys/mman.h>

#include "bpf_prog.h"
#include "hotplug.h"
#include "test_pmu.h"

struct lost_record {
	struct perf_event_header header;
	__u64 id, lost;
};

/* Of an event that has PERF_FORMAT_LOST alone. */
static long long lost_samples(int fd)
{
	__u64 values[2];

	return read(fd, values, sizeof(values)) == sizeof(values) ? values[1] : -ENODATA;
}

/* The ring holds a record of @lost losses, a sample, and nothing else. */
static void expect_loss(struct __test_metadata *_metadata, struct ring *ring, __u64 lost)
{
	struct lost_record *record = (void *)ring_next(ring);

	ASSERT_NE(NULL, record);
	ASSERT_EQ(PERF_RECORD_LOST, record->header.type);
	EXPECT_EQ(lost, record->lost);
	EXPECT_EQ(1, ring_count(ring, PERF_RECORD_SAMPLE));
}

TEST(full_ring_counts_what_it_drops)
{
	int fd = event_open(&FAULTS_ATTR(.sample_period = 1, .sample_type = PERF_SAMPLE_IP,
					 .read_format = PERF_FORMAT_LOST, .disabled = 1),
			    0, -1, -1);
	int kept, faults = getpagesize() / 8;
	struct ring ring;

	ASSERT_EQ(0, ring_map(&ring, fd, 1));
	ASSERT_EQ(0, enable_for_faults(fd, faults));
	kept = ring_count(&ring, PERF_RECORD_SAMPLE);
	EXPECT_GT(faults, kept);
	EXPECT_EQ(faults - kept, lost_samples(fd));

	ASSERT_EQ(0, enable_for_faults(fd, 1));
	expect_loss(_metadata, &ring, faults - kept);
}

#define OVERSIZE	70000

TEST(sample_of_over_64k_is_lost_whole)
{
	int fd, events, cpu = home_cpu();
	struct ring ring;

	SKIP_IF(return, root_missing() ?: bpf_missing());
	fd = event_open(&BPF_OUTPUT_ATTR(.read_format = PERF_FORMAT_LOST), -1, cpu, -1);
	ASSERT_EQ(0, ring_map(&ring, fd, 64));
	events = output_map(cpu, fd);
	ASSERT_LE(0, events);

	EXPECT_EQ(-E2BIG, output_sample(events, OVERSIZE));
	EXPECT_EQ(1, lost_samples(fd));
	ASSERT_EQ(0, output_sample(events, 8));
	expect_loss(_metadata, &ring, 1);
}

struct aux_record {
	struct perf_event_header header;
	__u64 offset, size, flags;
};

FIXTURE(aux) {
	struct ring ring;
	unsigned char *area;
	/* The kernel leaves one byte of the area free. */
	int room;
	int fd;
};

FIXTURE_SETUP(aux)
{
	struct perf_event_attr attr;

	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	attr = test_pmu_attr(TEST_PMU_AUX, TEST_PMU_TRACE);
	attr.disabled = 1;
	self->fd = event_open(&attr, -1, home_cpu(), -1);
	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
	self->ring.page->aux_offset = 2 * getpagesize();
	self->ring.page->aux_size = getpagesize();
	self->area = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, self->fd,
			  self->ring.page->aux_offset);
	ASSERT_NE(MAP_FAILED, self->area);
	self->room = getpagesize() - 1;
}

FIXTURE_TEARDOWN(aux)
{
}

static int start_and_trace(int fd, int bytes)
{
	return event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?: test_pmu_count(TEST_PMU_AUX, bytes);
}

/* The kernel disables it from an irq_work, which need not have run yet. */
static bool stops_counting(int fd)
{
	__u64 deadline = now_ns() + PATIENCE;
	long long count;

	do {
		count = event_count(fd);
		if (count < 0 || test_pmu_count(TEST_PMU_AUX, 1))
			return false;
	} while (event_count(fd) != count && now_ns() < deadline);
	return event_count(fd) == count;
}

/* Each time that the event is rescheduled there is one more record, so add them up. */
static void expect_trace(struct __test_metadata *_metadata, struct ring *ring, __u64 size,
			 __u64 flags)
{
	struct aux_record *record, sum = {};

	while ((record = (void *)ring_next(ring))) {
		ASSERT_EQ(PERF_RECORD_AUX, record->header.type);
		sum.size += record->size;
		sum.flags |= record->flags;
	}
	EXPECT_EQ(size, sum.size);
	EXPECT_EQ(flags, sum.flags);
}

TEST_F(aux, truncated_when_it_fills_and_until_there_is_room)
{
	ASSERT_EQ(0, start_and_trace(self->fd, self->room + 1));
	EXPECT_TRUE(stops_counting(self->fd));
	expect_trace(_metadata, &self->ring, self->room, PERF_AUX_FLAG_TRUNCATED);
	for (int i = 0; i < self->room; i++)
		ASSERT_EQ(TEST_PMU_TRACE_BYTE, self->area[i]);
	EXPECT_EQ(0, self->area[self->room]);

	ASSERT_EQ(0, start_and_trace(self->fd, 0));
	EXPECT_TRUE(stops_counting(self->fd));
	expect_trace(_metadata, &self->ring, 0, PERF_AUX_FLAG_TRUNCATED);

	self->ring.page->aux_tail = self->ring.page->aux_head;
	ASSERT_EQ(0, start_and_trace(self->fd, 7));
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	expect_trace(_metadata, &self->ring, 7, 0);
}

TEST_F(aux, truncated_after_a_run_that_just_fitted)
{
	ASSERT_EQ(0, start_and_trace(self->fd, self->room));
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	expect_trace(_metadata, &self->ring, self->room, 0);

	ASSERT_EQ(0, start_and_trace(self->fd, 0));
	EXPECT_TRUE(stops_counting(self->fd));
	expect_trace(_metadata, &self->ring, 0, PERF_AUX_FLAG_TRUNCATED);
}

TEST_HARNESS_MAIN
