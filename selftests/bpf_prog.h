/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF programs for the tests, without libbpf. */
#ifndef BPF_PROG_H
#define BPF_PROG_H

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <sys/syscall.h>

#include <linux/bpf.h>

#include "perf_test.h"

#define BPF_OUTPUT_ATTR(...)						\
	EVENT_ATTR(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT,	\
		   .sample_type = PERF_SAMPLE_RAW, .sample_period = 1, __VA_ARGS__)

static inline int sys_bpf(enum bpf_cmd cmd, union bpf_attr *attr)
{
	int ret = syscall(__NR_bpf, cmd, attr, sizeof(*attr));

	return ret < 0 ? -errno : ret;
}

static inline int load_prog(enum bpf_prog_type type, const struct bpf_insn *insns, int nr)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (uintptr_t)insns;
	attr.insn_cnt = nr;
	attr.license = (uintptr_t)"GPL";
	return sys_bpf(BPF_PROG_LOAD, &attr);
}

/* Returns a program that gives @verdict for this process, and 1 for the others. */
static inline int verdict_prog(enum bpf_prog_type type, int verdict)
{
	const struct bpf_insn insns[] = {
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_pid_tgid },
		{ BPF_ALU64 | BPF_RSH | BPF_K, BPF_REG_0, 0, 0, 32 },
		{ BPF_JMP | BPF_JNE | BPF_K, BPF_REG_0, 0, 2, getpid() },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, verdict },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	return load_prog(type, insns, ARRAY_SIZE(insns));
}

/* @fd is a program, a map or a link. */
static inline int object_info(int fd, void *info, size_t size)
{
	union bpf_attr attr;

	memset(info, 0, size);
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = size;
	attr.info.info = (uintptr_t)info;
	return sys_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
}

static inline long long recursion_misses(int prog)
{
	struct bpf_prog_info info;

	return object_info(prog, &info, sizeof(info)) ?: (long long)info.recursion_misses;
}

/* Returns an array of one value. */
static inline int value_map(size_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(__u32);
	attr.value_size = size;
	attr.max_entries = 1;
	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static inline int look_up_value(int map, void *value)
{
	union bpf_attr attr;
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	return sys_bpf(BPF_MAP_LOOKUP_ELEM, &attr);
}

/* Returns a perf event array that holds @event_fd in the slot of @cpu. */
static inline int output_map_flags(int cpu, int event_fd, __u32 flags)
{
	union bpf_attr attr;
	int map;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = sizeof(cpu);
	attr.value_size = sizeof(event_fd);
	attr.max_entries = cpu + 1;
	attr.map_flags = flags;
	map = sys_bpf(BPF_MAP_CREATE, &attr);
	if (map < 0)
		return map;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&cpu;
	attr.value = (uintptr_t)&event_fd;
	return sys_bpf(BPF_MAP_UPDATE_ELEM, &attr) ?: map;
}

static inline int output_map(int cpu, int event_fd)
{
	return output_map_flags(cpu, event_fd, 0);
}

/*
 * Returns a program that, each time it runs for this process on @cpu, writes one
 * sample to the BPF_OUTPUT_ATTR() event @event_fd. It drops the sample that
 * triggered it.
 */
static inline int output_prog(enum bpf_prog_type type, int cpu, int event_fd)
{
	int map = output_map(cpu, event_fd);
	const struct bpf_insn insns[] = {
		/* if (bpf_get_current_pid_tgid() >> 32 == pid) */
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_6, BPF_REG_1, 0, 0 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_pid_tgid },
		{ BPF_ALU64 | BPF_RSH | BPF_K, BPF_REG_0, 0, 0, 32 },
		{ BPF_JMP | BPF_JNE | BPF_K, BPF_REG_0, 0, 9, getpid() },
		/* bpf_perf_event_output(ctx, map, BPF_F_CURRENT_CPU, &zero, 8) */
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_6, 0, 0 },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, map },
		{ 0 },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, -1 },
		{ BPF_ST | BPF_DW | BPF_MEM, BPF_REG_10, 0, -8, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD | BPF_K, BPF_REG_4, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_5, 0, 0, 8 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		/* return 0 */
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	return map < 0 ? map : load_prog(type, insns, ARRAY_SIZE(insns));
}

/* Enables @fd, and so its program, for just @n faults. */
static inline int enable_for_faults(int fd, int n)
{
	return prefault() ?: event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?: make_faults(n) ?:
	       event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

/*
 * Has a program write one sample of @size bytes to this CPU's event in @events.
 * Returns what the program was told.
 */
static inline int output_sample(int events, int size)
{
	long long told;
	int data = value_map(size), answer = value_map(sizeof(told));
	const struct bpf_insn insns[] = {
		/* *answer = bpf_perf_event_output(ctx, events, BPF_F_CURRENT_CPU, data, size) */
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, events },
		{ 0 },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, -1 },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_4, BPF_PSEUDO_MAP_VALUE, 0, data },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_5, 0, 0, size },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, answer },
		{ 0 },
		{ BPF_STX | BPF_DW | BPF_MEM, BPF_REG_1, BPF_REG_0, 0, 0 },
		/* return 0 */
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	int prog = load_prog(BPF_PROG_TYPE_PERF_EVENT, insns, ARRAY_SIZE(insns));
	int trigger = event_open(&FAULTS_ATTR(.sample_period = 1, .disabled = 1), 0, -1, -1);

	if (prog < 0)
		return prog;
	return event_ioctl(trigger, PERF_EVENT_IOC_SET_BPF, prog) ?:
	       enable_for_faults(trigger, 1) ?: look_up_value(answer, &told) ?: told;
}

static inline const char *bpf_missing(void)
{
	union bpf_attr attr;

	/* A kernel that has bpf() finds fault with a map of no type. */
	memset(&attr, 0, sizeof(attr));
	return sys_bpf(BPF_MAP_CREATE, &attr) == -EINVAL ? NULL : "needs CONFIG_BPF_SYSCALL";
}

#endif /* BPF_PROG_H */
