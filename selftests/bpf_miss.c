// SPDX-License-Identifier: GPL-2.0-only
/* An overflow for which an event's BPF program cannot run is counted as a miss. */
#include "bpf_prog.h"
#include "hotplug.h"

/* Programs are held off while a system call copies a value, so make it large. */
static char value[1 << 16];

TEST(overflow_during_a_map_operation)
{
	__u64 deadline = now_ns() + PATIENCE;
	int fd, map, prog;

	SKIP_IF(return, root_missing() ?: bpf_missing());
	map = value_map(sizeof(value));
	prog = verdict_prog(BPF_PROG_TYPE_PERF_EVENT, 0);
	fd = event_open(&CLOCK_ATTR(.sample_period = MSEC), 0, -1, -1);
	ASSERT_EQ(0, recursion_misses(prog));
	ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_SET_BPF, prog));

	while (!recursion_misses(prog) && now_ns() < deadline) {
		for (int i = 0; i < 100; i++)
			ASSERT_EQ(0, look_up_value(map, value));
	}
	EXPECT_LT(0, recursion_misses(prog));
}

TEST_HARNESS_MAIN
