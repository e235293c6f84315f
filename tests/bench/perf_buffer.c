// SPDX-License-Identifier: GPL-2.0
/* The cost of making, polling and freeing one of libbpf's perf_buffers, and ten of them. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/filter.h>
#include <linux/kernel.h>
#include <sys/prctl.h>

#include "bench.h"
#include "meter.h"

#define MANY	10
#define ROUNDS	5
#define PAGES	8

static int maps[MANY], records;

/* Returns a map that gets a record whenever a task is renamed. */
static int attach(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL, 4, 4, GUEST_CPUS, NULL);
	const struct bpf_insn insns[] = {
		BPF_ST_MEM(BPF_DW, BPF_REG_10, -8, 0),
		BPF_LD_MAP_FD(BPF_REG_2, map),
		BPF_MOV32_IMM(BPF_REG_3, BPF_F_CURRENT_CPU),
		BPF_MOV64_REG(BPF_REG_4, BPF_REG_10),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_4, -8),
		BPF_MOV64_IMM(BPF_REG_5, 8),
		BPF_EMIT_CALL(BPF_FUNC_perf_event_output),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	int prog = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", insns,
				 ARRAY_SIZE(insns), NULL);

	if (map < 0 || prog < 0 || bpf_raw_tracepoint_open("task_rename", prog) < 0)
		err(1, "attaching a BPF program");
	return map;
}

static void on_sample(void *ctx, int cpu, void *data, __u32 size)
{
	records++;
}

static void use(int n, bool allow_offline, int cpus)
{
	struct perf_buffer_opts opts = { .sz = sizeof(opts), .allow_offline = allow_offline };
	struct perf_buffer *buffers[MANY];

	for (int i = 0; i < n; i++) {
		buffers[i] = perf_buffer__new(maps[i], PAGES, on_sample, NULL, NULL, &opts);
		if (!buffers[i])
			err(1, "perf_buffer__new");
		if (perf_buffer__buffer_cnt(buffers[i]) != cpus)
			errx(1, "a perf_buffer does not cover %d CPUs", cpus);
	}
	records = 0;
	prctl(PR_SET_NAME, "renamed");
	for (int i = 0; i < n; i++) {
		if (perf_buffer__poll(buffers[i], 1000) != 1 || records != i + 1)
			errx(1, "a record did not arrive");
		perf_buffer__free(buffers[i]);
	}
}

static void measure(const char *feature, int n, bool allow_offline, int cpus)
{
	struct meter meter = { .machine = true };
	char name[64];

	while (meter.rounds < ROUNDS) {
		settle();
		meter_start(&meter);
		use(n, allow_offline, cpus);
		meter_stop(&meter);
	}
	snprintf(name, sizeof(name), "%s_%d", feature, n * GUEST_CPUS);
	meter_report(&meter, name, 1);
}

int main(void)
{
	bool series = has_series();

	pin(HOME_CPU);
	meter_open_machine();
	for (int n = 1, attached = 0; n <= MANY; n *= 10) {
		while (attached < n)
			maps[attached++] = attach();
		measure("perf_buffer", n, false, GUEST_CPUS);
		set_online(false);
		measure("perf_buffer_offline", n, series, GUEST_CPUS - !series);
		set_online(true);
	}
	return 0;
}
