// SPDX-License-Identifier: GPL-2.0
/*
 * The longest stretch with interrupts off in the thread that runs a CPU's
 * hotplug callbacks, perf's among them, on the way down and on the way up.
 *
 * A counter samples the thread's own cycles. It cannot interrupt while
 * interrupts are off, so the widest gap between two samples exceeds the longest
 * stretch by about a period at most. It follows a task, so it outlives the cycle
 * on a stock kernel too. A timer would not do: a CPU that has just started has
 * no high-resolution timers until its first tick.
 */
#include "bench.h"
#include "load.h"

#define PERIOD		2000
#define MANY_ROUNDS	31
#define FEW_ROUNDS	3
#define RING_PAGES	2048

struct sample {
	struct perf_event_header header;
	__u64 cycles;
};

static long widest_gap(pid_t thread, void (*action)(void))
{
	int fd = open_event(CYCLES(.sample_period = PERIOD, .sample_type = PERF_SAMPLE_READ),
			    thread, -1, -1);
	struct perf_event_mmap_page *ring = map_ring(fd, RING_PAGES, PROT_READ | PROT_WRITE);
	struct sample *samples = (void *)ring + ring->data_offset;
	long total, last = 0, widest = 0;
	size_t n;

	action();
	total = read_event(fd);

	n = ring->data_head / sizeof(*samples);
	if (!n || ring->data_head > ring->data_size / 2)
		errx(1, "the sampler wrote %zu samples", n);

	for (size_t i = 0; i <= n; i++) {
		long time = i < n ? (long)samples[i].cycles : total;

		if (i < n && samples[i].header.type != PERF_RECORD_SAMPLE)
			errx(1, "the sampler was throttled");
		if (time - last > widest)
			widest = time - last;
		last = time;
	}
	munmap(ring, ring->data_offset + ring->data_size);
	close(fd);
	return widest;
}

static void go_down(void)
{
	set_online(false);
}

static void come_up(void)
{
	set_online(true);
}

static void reopen_one(void)
{
	close(open_event(FAULTS(), -1, PLUG_CPU, -1));
}

/* Take the least: a gap grows whenever QEMU runs another CPU in the middle of it. */
static void measure(pid_t thread, const char *name, enum load_kind kind, int events, int rounds)
{
	long down[MANY_ROUNDS], up[MANY_ROUNDS];

	load_open(&(struct load){ name, kind, PLUG_CPU, events });
	for (int i = 0; i < rounds; i++) {
		load_renew();
		settle();
		down[i] = widest_gap(thread, go_down);
		settle();
		up[i] = widest_gap(thread, come_up);
	}
	load_close();
	figure(least(down, rounds), "%s_down", name);
	figure(least(up, rounds), "%s_up", name);
}

/* A stock kernel's events are dead on the way up. This is what the last to be replaced costs. */
static void measure_reopening(const char *name, int events)
{
	long gaps[FEW_ROUNDS];

	load_open(&(struct load){ name, ALONE, PLUG_CPU, events });
	pin(PLUG_CPU);
	for (int i = 0; i < FEW_ROUNDS; i++) {
		settle();
		gaps[i] = widest_gap(0, reopen_one);
	}
	load_close();
	figure(least(gaps, FEW_ROUNDS), "%s", name);
}

int main(void)
{
	pid_t thread = cpu_kthread("cpuhp", PLUG_CPU);

	if (thread < 0)
		errx(1, "CPU %d has no hotplug thread", PLUG_CPU);
	pin(HOME_CPU);
	set_knob("/proc/sys/kernel/perf_event_max_sample_rate", "1000000");
	set_knob("/proc/sys/kernel/perf_cpu_time_max_percent", "0");

	measure(thread, "irqoff_0", ALONE, 0, MANY_ROUNDS);
	measure(thread, "irqoff_10000", ALONE, LOAD_MAX, FEW_ROUNDS);
	measure(thread, "irqoff_grouped", GROUPED, LOAD_MAX, FEW_ROUNDS);
	measure(thread, "irqoff_mapped", MAPPED, LOAD_MAX, FEW_ROUNDS);
	measure(thread, "irqoff_cgroups", CGROUPS, LOAD_CGROUPS, FEW_ROUNDS);
	measure_reopening("irqoff_reopen", LOAD_MAX);
	return 0;
}
