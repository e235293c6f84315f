// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "bench.h"

bool has_series(void)
{
	int fd = event_open(FAULTS(.allow_offline = 1, .disabled = 1), -1, OTHER_CPU, -1);

	if (fd == -EINVAL)
		return false;
	if (fd < 0)
		errx(1, "probing for allow_offline: %s", strerror(-fd));
	close(fd);
	return true;
}

int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	int fd = event_open(attr, pid, cpu, group);

	if (fd < 0)
		errx(1, "opening event %u:%llu: %s", attr->type, attr->config, strerror(-fd));
	return fd;
}

long read_event(int fd)
{
	long count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "reading an event");
	return count;
}

struct perf_event_mmap_page *map_ring(int fd, int pages, int prot)
{
	void *ring = mmap(NULL, (pages + 1) * getpagesize(), prot, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		err(1, "mapping a ring buffer");
	return ring;
}

void pin(int cpu)
{
	if (pin_to_cpu(cpu))
		err(1, "moving to CPU %d", cpu);
}

void set_knob(const char *path, const char *value)
{
	if (write_file(path, value))
		errx(1, "cannot write %s", path);
}

void set_online(bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", PLUG_CPU);
	set_knob(path, online ? "1" : "0");
}

void cycle_cpu(void)
{
	set_online(false);
	set_online(true);
}

/* The guest is deterministic: with one delay, every round would meet the tick alike. */
void settle(void)
{
	usleep(500000 + rand() % 10000);
}

char *map_pages(int n)
{
	char *pages = mmap(NULL, n * getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

/* A read maps the zero page. No fault is cheaper, so none hides less of perf. */
void touch_pages(const char *pages, int n)
{
	int size = getpagesize();

	for (int i = 0; i < n; i++)
		__atomic_load_n(&pages[i * size], __ATOMIC_RELAXED);
}

void drop_pages(char *pages, int n)
{
	if (madvise(pages, n * getpagesize(), MADV_DONTNEED))
		err(1, "madvise");
}

static int compare(const void *a, const void *b)
{
	long x = *(const long *)a, y = *(const long *)b;

	return (x > y) - (x < y);
}

long median(long *values, int n)
{
	qsort(values, n, sizeof(*values), compare);
	return values[n / 2];
}

long least(long *values, int n)
{
	qsort(values, n, sizeof(*values), compare);
	return values[0];
}

void figure(double value, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	printf("@@ result ");
	vprintf(name, args);
	printf(" %.2f\n", value);
	fflush(stdout);
	va_end(args);
}
