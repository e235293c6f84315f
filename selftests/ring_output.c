// SPDX-License-Identifier: GPL-2.0-only
/* An event counts on when its owner takes its output away. Only a pause is a loss. */
#include <sys/mman.h>

#include "hotplug.h"

#define FAULTS	10

/* Each sample has the count, so it tells which fault it is for. */
#define NUMBERED_ATTR	FAULTS_ATTR(.sample_period = 1, .sample_type = PERF_SAMPLE_READ, \
				    .read_format = PERF_FORMAT_LOST, .disabled = 1)

struct totals {
	__u64 count, lost;
};

struct numbered_sample {
	struct perf_event_header header;
	struct totals totals;
};

FIXTURE(output) {
	struct totals totals;
	struct ring ring;
	int fd;
};

FIXTURE_SETUP(output)
{
	SKIP_IF(return, attr_missing(&NUMBERED_ATTR));
	self->fd = event_open(&NUMBERED_ATTR, 0, -1, -1);
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(output)
{
}

/* Enables the event for just @n faults, all of which it must count. */
static void take_faults(struct __test_metadata *_metadata, FIXTURE_DATA(output) * self, int n)
{
	__u64 before = self->totals.count;

	ASSERT_EQ(0, prefault() ?: event_ioctl(self->fd, PERF_EVENT_IOC_ENABLE, 0) ?:
		     make_faults(n) ?: event_ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(sizeof(self->totals), read(self->fd, &self->totals, sizeof(self->totals)));
	EXPECT_EQ(before + n, self->totals.count);
}

/* New samples arrive, and nothing tells of earlier ones. */
static void expect_output(struct __test_metadata *_metadata, FIXTURE_DATA(output) * self)
{
	take_faults(_metadata, self, FAULTS);
	EXPECT_EQ(0, self->totals.lost);
	EXPECT_EQ(FAULTS * sizeof(struct numbered_sample), self->ring.page->data_head);
	EXPECT_EQ(FAULTS, ring_count(&self->ring, PERF_RECORD_SAMPLE));
}

TEST_F(output, pause_is_counted_as_lost)
{
	struct {
		struct perf_event_header header;
		__u64 id, lost;
	} *record;

	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
	expect_output(_metadata, self);

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	take_faults(_metadata, self, FAULTS);
	EXPECT_EQ(FAULTS, self->totals.lost);
	EXPECT_EQ(NULL, ring_next(&self->ring));

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	take_faults(_metadata, self, 1);
	record = (void *)ring_next(&self->ring);
	ASSERT_NE(NULL, record);
	ASSERT_EQ(PERF_RECORD_LOST, record->header.type);
	EXPECT_EQ(FAULTS, record->lost);
	EXPECT_EQ(1, ring_count(&self->ring, PERF_RECORD_SAMPLE));
}

TEST_F(output, read_only_ring_overwrites_and_loses_nothing)
{
	int size = getpagesize(), fit = size / sizeof(struct numbered_sample);
	struct perf_event_mmap_page *page = mmap(NULL, 2 * size, PROT_READ, MAP_SHARED,
						 self->fd, 0);
	__u64 *words = (void *)page + size, head;

	ASSERT_NE(MAP_FAILED, page);
	take_faults(_metadata, self, fit + FAULTS);
	head = page->data_head;
	EXPECT_EQ(0, self->totals.lost);
	EXPECT_EQ((fit + FAULTS) * sizeof(struct numbered_sample), head);
	/* The last sample lies where the first ones were. */
	EXPECT_EQ(fit + FAULTS, words[(head - sizeof(struct totals)) % size / sizeof(*words)]);

	ASSERT_EQ(0, munmap(page, 2 * size));
	ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
	take_faults(_metadata, self, fit + FAULTS);
	EXPECT_LE(FAULTS, self->totals.lost);
}

TEST_F(output, no_ring_is_no_loss)
{
	/* It has had no ring in the first round, and has had one unmapped in the second. */
	for (int round = 0; round < 2; round++) {
		take_faults(_metadata, self, FAULTS);
		ASSERT_EQ(0, ring_map(&self->ring, self->fd, 1));
		expect_output(_metadata, self);
		ring_unmap(&self->ring);
	}
}

TEST_F(output, redirection_ends_when_the_ring_is_unmapped)
{
	int owner = event_open(&FAULTS_ATTR(.disabled = 1), 0, -1, -1);

	ASSERT_EQ(0, ring_map(&self->ring, owner, 1));
	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_SET_OUTPUT, owner));
	expect_output(_metadata, self);

	ring_unmap(&self->ring);
	ASSERT_EQ(0, ring_map(&self->ring, owner, 1));
	take_faults(_metadata, self, FAULTS);
	EXPECT_EQ(NULL, ring_next(&self->ring));

	ASSERT_EQ(0, event_ioctl(self->fd, PERF_EVENT_IOC_SET_OUTPUT, owner));
	expect_output(_metadata, self);
}

TEST_HARNESS_MAIN
