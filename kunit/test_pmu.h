/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The test PMUs. tools/testing/selftests/perf_events/test_pmu.h describes
 * their controls, and repeats the constants that user space needs.
 */
#ifndef _KERNEL_EVENTS_TEST_PMU_H
#define _KERNEL_EVENTS_TEST_PMU_H

#include <linux/perf_event.h>

#define TEST_PMU_COUNTERS	4

/* attr.config */
#define TEST_PMU_SIBLING	BIT_ULL(0)
#define TEST_PMU_SCHED_TASK	BIT_ULL(1)
#define TEST_PMU_BUFFERED	BIT_ULL(2)
#define TEST_PMU_TRACE		BIT_ULL(3)
#define TEST_PMU_CONFIG_MASK	GENMASK_ULL(3, 0)

#define TEST_PMU_TRACE_BYTE	0x5a

enum test_pmu_id {
	TEST_PMU_HOTPLUG,
	TEST_PMU_PLAIN,
	TEST_PMU_SCOPED,
	TEST_PMU_AUX,
	TEST_PMU_UNCORE,
	TEST_PMU_UNCORE_SW,
	NR_TEST_PMUS
};

/* The occasions on which the driver asks its hardware for a value. */
enum test_pmu_op {
	TEST_PMU_READ,
	TEST_PMU_START,
	TEST_PMU_STOP,
	TEST_PMU_COMMIT,
	NR_TEST_PMU_OPS
};

/**
 * struct test_pmu - the hardware, which outlives any registration
 * @name:         in sysfs and debugfs
 * @capabilities: for pmu::capabilities
 * @scope:        for pmu::scope
 * @id:           index in test_pmus[]
 * @pmu:          NULL while not registered
 * @nr_events:    events that were initialized and are not yet destroyed
 * @last_cpu:     a CPU that goes offline has no other to hand its events to
 * @late_calls:   calls that test_pmu_check_call() has warned of
 */
struct test_pmu {
	const char		*name;
	int			capabilities;
	unsigned int		scope;
	enum test_pmu_id	id;
	struct pmu		*pmu;
	atomic_t		nr_events;
	bool			last_cpu;
	atomic_t		late_calls;
};

extern struct test_pmu test_pmus[NR_TEST_PMUS];

struct dentry;

/* test_pmu.c */
struct test_pmu *to_test_pmu(struct pmu *pmu);
int test_pmu_register(struct test_pmu *tp);
int test_pmu_unregister(struct test_pmu *tp);
bool test_pmu_step(struct test_pmu *tp);
struct pt_regs *test_pmu_regs(struct pt_regs *scratch);
void test_pmu_check_call(struct pmu *pmu);

/* test_pmu_aux.c */
void test_pmu_aux_start(struct perf_event *event);
void test_pmu_aux_stop(struct perf_event *event);
void test_pmu_aux_step(struct test_pmu *tp);
void test_pmu_aux_setup(struct pmu *pmu);

/* test_pmu_fail.c */
void test_pmu_fail(struct test_pmu *tp, enum test_pmu_op op, unsigned int err);
bool test_pmu_read_fails(struct perf_event *event, enum test_pmu_op op);
void test_pmu_fail_setup(struct pmu *pmu);
void test_pmu_fail_debugfs(struct test_pmu *tp, struct dentry *dir);

/* test_pmu_sched.c */
void test_pmu_sched_init(struct perf_event *event);
void test_pmu_sched_add(struct perf_event *event);
void test_pmu_sched_del(struct perf_event *event);
bool test_pmu_buffer_sample(struct perf_event *event);
void test_pmu_sched_setup(struct pmu *pmu);
void test_pmu_sched_debugfs(struct test_pmu *tp, struct dentry *dir);

#endif /* _KERNEL_EVENTS_TEST_PMU_H */
