// SPDX-License-Identifier: GPL-2.0-only
/* An overflow for which an event's BPF program cannot run is counted as a miss. */
#include "bpf_prog.h"
#include "hotplug.h"

static long long misses(int prog)
{
	struct bpf_prog_info info = {};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = prog;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	return sys_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) ?: (long long)info.recursion_misses;
}

/* Programs are held off while a system call copies a value, so make it large. */
static char value[1 << 16];

static int look_up(int map)
{
	union bpf_attr attr;
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	return sys_bpf(BPF_MAP_LOOKUP_ELEM, &attr);
}

TEST(overflow_during_a_map_operation)
{
	union bpf_attr attr = { .map_type = BPF_MAP_TYPE_ARRAY, .key_size = sizeof(__u32),
				.value_size = sizeof(value), .max_entries = 1 };
	const struct bpf_insn insns[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	__u64 deadline = now_ns() + PATIENCE;
	int fd, map, prog;

	SKIP_IF(return, root_missing() ?: bpf_missing());
	map = sys_bpf(BPF_MAP_CREATE, &attr);
	prog = load_prog(BPF_PROG_TYPE_PERF_EVENT, insns, ARRAY_SIZE(insns));
	fd = event_open(&CLOCK_ATTR(.sample_period = MSEC), 0, -1, -1);
	ASSERT_EQ(0, misses(prog));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_SET_BPF, prog));

	while (!misses(prog) && now_ns() < deadline) {
		for (int i = 0; i < 100; i++)
			ASSERT_EQ(0, look_up(map));
	}
	EXPECT_LT(0, misses(prog));
}

TEST_HARNESS_MAIN
