// SPDX-License-Identifier: GPL-2.0-only
/* Map a ring buffer and consume its records. */
#include <sys/mman.h>

#include "internal.h"

int ring_map(struct ring *ring, int fd, size_t pages)
{
	size_t page_size = getpagesize();
	/* An older kernel maps on demand, and a test could count those faults. */
	char *base = mmap(NULL, (pages + 1) * page_size, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_POPULATE, fd, 0);

	if (base == MAP_FAILED)
		return -errno;
	ring->page = (void *)base;
	ring->data = base + page_size;
	ring->size = pages * page_size;
	/* Take the write fault of the user page now, not during a count. */
	__atomic_fetch_add(&ring->page->data_tail, 0, __ATOMIC_RELAXED);
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, ring->size + getpagesize());
	ring->page = NULL;
}

struct perf_event_header *ring_next(struct ring *ring)
{
	__u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	__u64 tail = ring->page->data_tail;
	struct perf_event_header *header;
	size_t i;

	if (head == tail)
		return NULL;

	header = (void *)(ring->data + tail % ring->size);
	for (i = 0; i < header->size && i < sizeof(ring->record); i += 8)
		memcpy(&ring->record[i / 8], ring->data + (tail + i) % ring->size, 8);
	__atomic_store_n(&ring->page->data_tail, tail + header->size, __ATOMIC_RELEASE);
	return (void *)ring->record;
}

int ring_count(struct ring *ring, __u32 type)
{
	struct perf_event_header *header;
	int n = 0;

	while ((header = ring_next(ring)))
		n += header->type == type;
	return n;
}
