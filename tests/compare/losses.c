// SPDX-License-Identifier: GPL-2.0
/* Samples and overflows that are dropped, and a watchdog that gets no counter. */
#include "compare.h"
#include "bpf_prog.h"

static char value[70000];

SCENARIO(oversized_sample)
{
	int fd = event_open(&BPF_OUTPUT_ATTR(.read_format = PERF_FORMAT_LOST), -1, WORK_CPU, -1);
	struct ring ring;
	__u64 values[2];

	if (ring_map(&ring, fd, 64))
		errx(1, "cannot map the event");
	see(result(output_sample(output_map(WORK_CPU, fd), sizeof(value))), "told");
	if (read(fd, values, sizeof(values)) != sizeof(values))
		errx(1, "cannot read the event");
	see(result(values[1]), "lost_samples");
	see(ring.page->data_head ? "written" : "empty", "ring");
}

/* Programs are held off while a system call copies a value. */
SCENARIO(bpf_busy)
{
	struct event *clock = ADD(NULL, CLOCK, ON_TASK, NULL, .sample_period = MS);
	int prog = verdict_prog(BPF_PROG_TYPE_PERF_EVENT, 0), map = value_map(sizeof(value));

	if (prog < 0 || IOCTL(clock, SET_BPF, prog))
		errx(1, "the event refuses the program");
	for (__u64 end = now_ns() + 200 * MS; now_ns() < end;) {
		if (look_up_value(map, value))
			errx(1, "cannot read the map");
	}
	see(recursion_misses(prog) > 0 ? "some" : "0", "misses");
}

SCENARIO(starved_watchdog)
{
	int log, warnings = 0;
	char line[2048];
	ssize_t len;

	if (!has_watchdog())
		return;
	log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	if (log < 0 || lseek(log, 0, SEEK_END) < 0)
		err(1, "/dev/kmsg");
	set_knob(NMI_WATCHDOG, "0");
	for (int n = free_counters(FIRST_THREAD); n; n--)
		ADD(NULL, CYCLE, ON_CPU(FIRST_THREAD), NULL, .pinned = 1);
	set_knob(NMI_WATCHDOG, "1");
	while ((len = read(log, line, sizeof(line) - 1)) > 0) {
		line[len] = '\0';
		warnings += !!strstr(line, "No counter is free");
	}
	see(result(warnings), "warnings");

	set_knob(NMI_WATCHDOG, "0");
	drop_all();
	set_knob(NMI_WATCHDOG, "1");
}
