// SPDX-License-Identifier: GPL-2.0
/* Open the event of a source, and give it work to see. */
#include <sys/mman.h>

#include "notify.h"
#include "source.h"

#define RING_PAGES	16
#define AUX_PAGES	64

#ifdef __x86_64__
#define MARK_REGISTER	"d"
#else
#define MARK_REGISTER	"r"
#endif

#define MARK		0x5eed0000UL

static __always_inline void spin(unsigned long mark)
{
	for (int i = 0; i < 2000; i++)
		asm volatile("" : : MARK_REGISTER(mark));
}

[[gnu::aligned(WORK_SIZE)]] static void spin_before(void)
{
	spin(MARK + BEFORE);
}

[[gnu::aligned(WORK_SIZE)]] static void spin_after(void)
{
	spin(MARK + AFTER);
}

unsigned long work_address(enum phase phase)
{
	return (unsigned long)(phase == BEFORE ? spin_before : spin_after);
}

unsigned long work_mark(enum phase phase)
{
	return MARK + phase;
}

/* Aligned too, so that its own loop is within neither of those. */
[[gnu::aligned(WORK_SIZE)]] void work(enum phase phase, int calls)
{
	void (*function)(void) = phase == BEFORE ? spin_before : spin_after;

	/* Keeps the compiler from making the call a direct one. */
	asm("" : "+r" (function));
	while (calls--)
		function();
}

static int map_aux(struct probe *probe)
{
	struct perf_event_mmap_page *page = probe->ring.page;
	void *aux;

	page->aux_offset = (1 + RING_PAGES) * getpagesize();
	page->aux_size = AUX_PAGES * getpagesize();
	aux = mmap(NULL, page->aux_size, probe->source->aux, MAP_SHARED, probe->fd,
		   page->aux_offset);
	if (aux == MAP_FAILED)
		return -errno;
	probe->aux = aux;
	return 0;
}

/* A filter's range is in registers that can be lost too. Only a task's event can name a file. */
static int filter_for_work(struct probe *probe)
{
	unsigned long before = work_address(BEFORE), after = work_address(AFTER);
	unsigned long size = labs((long)(after - before)) + WORK_SIZE;
	char filter[PATH_LEN];

	if (!probe->task || probe->source != &intel_pt ||
	    knob_read_int(PMU_DIR "/intel_pt/nr_addr_filters") < 1)
		return 0;
	snprintf(filter, sizeof(filter), "filter %#lx/%#lx@/proc/self/exe",
		 file_offset(before < after ? before : after), size);
	return event_ioctl(probe->fd, PERF_EVENT_IOC_SET_FILTER, (unsigned long)filter);
}

int probe_open(struct probe *probe)
{
	int err;

	/* An event with an AUX area cannot start before that is mapped. */
	probe->attr.disabled = 1;
	/* Only where it is needed: the others are to be like the events of today's tools. */
	probe->attr.notify_state = probe->source->detaches && !notify_state_missing();
	probe->fd = event_open(&probe->attr, probe->task ? 0 : -1,
			       probe->task ? -1 : probe->cpu, -1);
	if (probe->fd < 0)
		return probe->fd;
	err = ring_map(&probe->ring, probe->fd, RING_PAGES);
	if (!err && probe->source->aux)
		err = map_aux(probe) ?: filter_for_work(probe);
	return err ?: event_ioctl(probe->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void probe_close(struct probe *probe)
{
	if (probe->aux)
		munmap(probe->aux, probe->ring.page->aux_size);
	probe->aux = NULL;
	ring_unmap(&probe->ring);
	close(probe->fd);
}

bool probe_works(struct probe *probe, enum phase phase)
{
	bool works = !pin_to_cpu(probe->cpu) && probe->source->sees_work(probe, phase);

	return !pin_to_cpu(home_cpu()) && works;
}
