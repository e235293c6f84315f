// SPDX-License-Identifier: GPL-2.0
/* Samples and overflows that are dropped, and a watchdog that gets no counter. */
#include "compare.h"
#include "bpf_prog.h"

static char value[70000];

/* An array of one such value. */
static int large_map(void)
{
	union bpf_attr attr = { .map_type = BPF_MAP_TYPE_ARRAY, .key_size = sizeof(__u32),
				.value_size = sizeof(value), .max_entries = 1 };

	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static int attach(struct event *event, const struct bpf_insn *insns, int nr)
{
	int prog = load_prog(BPF_PROG_TYPE_PERF_EVENT, insns, nr);

	if (prog < 0 || IOCTL(event, SET_BPF, prog))
		errx(1, "the event refuses the program");
	return prog;
}

SCENARIO(oversized_sample)
{
	int fd = event_open(&BPF_OUTPUT_ATTR(.read_format = PERF_FORMAT_LOST), -1, WORK_CPU, -1);
	int events = output_map(WORK_CPU, fd), data = large_map();
	const struct bpf_insn insns[] = {
		/* bpf_perf_event_output(ctx, events, BPF_F_CURRENT_CPU, data, sizeof(value)) */
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, events },
		{ 0 },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, -1 },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_4, BPF_PSEUDO_MAP_VALUE, 0, data },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_5, 0, 0, sizeof(value) },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	struct event *trigger = ADD(NULL, WATCH, ON_TASK, NULL, .sample_period = 1);
	struct ring ring;
	__u64 values[2];

	attach(trigger, insns, ARRAY_SIZE(insns));
	if (ring_map(&ring, fd, 64) || write_watchable(1) ||
	    read(fd, values, sizeof(values)) != sizeof(values))
		errx(1, "cannot have a sample written");
	see(result(values[1]), "lost_samples");
	see(ring.page->data_head ? "written" : "empty", "ring");
}

/* Programs are held off while a system call copies a value. */
SCENARIO(bpf_busy)
{
	const struct bpf_insn insns[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	struct event *clock = ADD(NULL, CLOCK, ON_TASK, NULL, .sample_period = MS);
	struct bpf_prog_info info = {};
	union bpf_attr attr;
	__u32 key = 0;
	int prog;

	prog = attach(clock, insns, ARRAY_SIZE(insns));
	memset(&attr, 0, sizeof(attr));
	attr.map_fd = large_map();
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	for (__u64 end = now_ns() + 200 * MS; now_ns() < end;) {
		if (sys_bpf(BPF_MAP_LOOKUP_ELEM, &attr))
			errx(1, "cannot read the map");
	}

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = prog;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (sys_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr))
		errx(1, "cannot ask about the program");
	see(info.recursion_misses ? "some" : "0", "misses");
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
