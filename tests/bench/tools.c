// SPDX-License-Identifier: GPL-2.0
/* The cost of whole runs of perf, with few events or threads and with ten times as many. */
#include <pthread.h>
#include <stdarg.h>

#include "bench.h"
#include "meter.h"

#define FEW		20
#define MANY		(10 * FEW)
#define ROUNDS		2
#define INTERVALS	10
#define EXPEDITED	"/sys/kernel/rcu_expedited"

#define OUTPUT		"/tmp/output"
#define STAT		"stat -x,"
#define RECORD		"record -B -N -c 10 -o /tmp/perf.data"
#define WORKLOAD	"sleep 0.2"
/* A line of STAT whose count is not zero. */
#define COUNTED		"(^|,)[1-9][0-9]*,,"

#define PERF		"/opt/perf/perf"

static __printf(1, 2) void shell(const char *format, ...)
{
	char command[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	if (system(command)) {
		if (system("tail " OUTPUT))
			warnx("there is no output");
		errx(1, "this failed: %.200s", command);
	}
}

static void expect(int lines, const char *pattern)
{
	shell("[ $(grep -cE '%s' " OUTPUT ") = %d ]", pattern, lines);
}

/* Runs "perf @command @target -e @event,... @end", with @events of them. */
static void measure(const char *feature, int size, const char *command, const char *target,
		    const char *event, int events, const char *end)
{
	struct meter meter = { .machine = true };
	char name[64], list[MANY * 16], *next = list;

	for (int i = 0; i < events; i++)
		next += sprintf(next, ",%s", event);
	while (meter.rounds < ROUNDS) {
		settle();
		meter_start(&meter);
		shell("exec " PERF " %s %s -e %s %s >" OUTPUT " 2>&1", command, target, list + 1,
		      end);
		meter_stop(&meter);
	}
	expect(0, "not supported|stopped");
	snprintf(name, sizeof(name), "%s_%d", feature, size);
	meter_report(&meter, name, 1);
}

static void counts(const char *feature, int size, const char *target, int events)
{
	measure(feature, size, STAT, target, "faults", events, WORKLOAD);
	expect(events, COUNTED);
}

static void intervals(const char *feature, const char *target, const char *event, int events)
{
	char end[64];

	snprintf(end, sizeof(end), "-I 100 --interval-count %d", INTERVALS);
	measure(feature, events, STAT, target, event, events, end);
	expect(events * INTERVALS, COUNTED);
}

static void samples(const char *feature, int size, const char *target, int events)
{
	measure(feature, size, RECORD, target, "faults", events, WORKLOAD);
	shell(PERF " report --stats -i /tmp/perf.data >" OUTPUT " 2>&1");
	/* One line for each event, and one for the total. */
	expect(events + 1, " SAMPLE events: +[1-9]");
}

/* The elapsed time includes grace periods, so they have to be the usual ones. */
static void tracepoints(void)
{
	int expedited = knob_read_int(EXPEDITED);
	struct meter meter = { .machine = true };
	__u64 start;

	set_knob(EXPEDITED, "0");
	settle();
	start = now_ns();
	meter_start(&meter);
	shell("exec " PERF " " STAT " -e 'syscalls:*' true >" OUTPUT " 2>&1");
	meter_stop(&meter);
	figure(now_ns() - start, "syscalls");
	meter_report(&meter, "syscalls_work", 1);
	set_knob(EXPEDITED, expedited ? "1" : "0");
	expect(1, "^1,,syscalls:sys_enter_exit_group,");
	expect(0, "<not ");
}

/* Gives every event something to count in every interval. */
static void *tick(void *unused)
{
	pin(OTHER_CPU);
	while (!make_faults(1))
		usleep(10000);
	errx(1, "cannot take a fault");
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void add_thread(void *(*fn)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, fn, NULL))
		errx(1, "cannot create a thread");
}

int main(void)
{
	const char *offline = has_series() ? "-a --allow-offline" : "-a";
	char self[32];

	pin(HOME_CPU);
	meter_open_machine();
	tracepoints();

	add_thread(tick);
	for (int n = FEW; n <= MANY; n *= 10) {
		counts("stat", n, "-a", n);
		intervals("interval", "-a", "faults", n);
		intervals("interval_pinned", "-a", "faults:D", n);
		samples("record", n, "-a", n);

		set_online(false);
		counts("stat_offline", n, offline, n);
		intervals("interval_offline", offline, "faults", n);
		samples("record_offline", n, offline, n);
		set_online(true);
	}

	snprintf(self, sizeof(self), "-p %d", getpid());
	for (int n = FEW, threads = 2; n <= MANY; n *= 10) {
		for (; threads < n; threads++)
			add_thread(idle);
		counts("stat_threads", n, self, 1);
		samples("record_threads", n, self, 1);
	}
	return 0;
}
