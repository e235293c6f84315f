// SPDX-License-Identifier: GPL-2.0
/* The cost of changing one event beside many, and of many events from open to close. */
#include "bench.h"
#include "load.h"
#include "meter.h"

#define MEMBERS	4

static int alone, group[MEMBERS];

static void control(int fd, unsigned long request)
{
	if (ioctl(fd, request, 0))
		err(1, "ioctl");
}

static void toggle(int fd)
{
	control(fd, PERF_EVENT_IOC_ENABLE);
	control(fd, PERF_EVENT_IOC_DISABLE);
}

static void toggle_alone(void)
{
	toggle(alone);
}

static void toggle_group(void)
{
	toggle(group[0]);
}

static void open_close(void)
{
	close(open_event(FAULTS(), -1, HOME_CPU, -1));
}

static void measure(const char *name, int events, void (*operation)(void))
{
	struct meter meter = {};
	char title[32];

	while (meter.rounds < MAX_ROUNDS) {
		meter_start(&meter);
		operation();
		meter_stop(&meter);
	}
	snprintf(title, sizeof(title), "%s_%d", name, events);
	meter_report(&meter, title, 1);
}

/* An enable that did nothing would be cheap. */
static void close_counting(int leader, int fd)
{
	char *page = map_pages(1);
	long before = read_event(fd);

	control(leader, PERF_EVENT_IOC_ENABLE);
	touch_pages(page, 1);
	if (read_event(fd) <= before)
		errx(1, "an event that was enabled does not count");
	close(fd);
}

static void measure_beside(int events)
{
	load_open(&(struct load){ "many", ALONE, HOME_CPU, events });
	alone = open_event(FAULTS(.disabled = 1), -1, HOME_CPU, -1);
	for (int i = 0; i < MEMBERS; i++)
		group[i] = open_event(FAULTS(.disabled = !i), -1, HOME_CPU, i ? group[0] : -1);

	measure("toggle", events, toggle_alone);
	measure("toggle_group", events, toggle_group);
	measure("reopen", events, open_close);

	close_counting(alone, alone);
	for (int i = MEMBERS; i--;)
		close_counting(group[0], group[i]);
	load_close();
}

static void measure_lifetime(int events)
{
	static int fds[LOAD_MAX];
	char *page = map_pages(1), title[32];
	struct meter meter = {};

	/* Leave out patching the kernel's text, and growing the table of descriptors. */
	int keeper = open_event(FAULTS(.disabled = 1), -1, HOME_CPU, -1);

	close(dup2(keeper, LOAD_MAX + 100));
	memset(fds, 0, sizeof(fds));

	meter_start(&meter);
	for (int i = 0; i < events; i++)
		fds[i] = open_event(FAULTS(.disabled = 1), -1, HOME_CPU, -1);
	for (int i = 0; i < events; i++)
		control(fds[i], PERF_EVENT_IOC_ENABLE);
	touch_pages(page, 1);
	for (int i = 0; i < events; i++) {
		if (!read_event(fds[i]))
			errx(1, "event %d of %d does not count", i, events);
	}
	for (int i = 0; i < events; i++)
		close(fds[i]);
	meter_stop(&meter);

	close(keeper);
	settle();
	snprintf(title, sizeof(title), "lifetime_%d", events);
	meter_report(&meter, title, 1);
}

int main(void)
{
	pin(HOME_CPU);
	measure_beside(LOAD_FEW);
	measure_beside(LOAD_MANY);
	measure_lifetime(LOAD_MAX / 10);
	/* That takes a stock kernel minutes. */
	if (has_series())
		measure_lifetime(LOAD_MAX);
	return 0;
}
