// SPDX-License-Identifier: GPL-2.0
/* Sources that write samples: an ordinary counter, PEBS, LBR and IBS. */
#include "source.h"

#define CYCLES_PERIOD	4000000
/* A multiple of 16, which fits the 20 bits that every IBS has. */
#define IBS_PERIOD	0x80000

#define GOOD_SAMPLES	20
#define MOST_SAMPLES	200
#define WAIT_NS		3000000000ULL

#ifdef __x86_64__
#define IS_INTEL	__builtin_cpu_is("intel")
#define MARK_REG_MASK	0x8	/* the bit of PERF_REG_X86_DX */
#else
#define IS_INTEL	false
#define MARK_REG_MASK	0
#endif

/* The fields that follow the IP, for a source that has one of these. */
struct sample {
	struct perf_event_header header;
	__u64 ip;
	union {
		struct {
			__u64 nr;
			struct perf_branch_entry entry[];
		} branches;
		struct {
			__u64 abi;
			__u64 mark;
		} regs;
	};
};

static bool in_work(__u64 address, enum phase phase)
{
	return address - work_address(phase) < WORK_SIZE;
}

static bool has_work_branch(const struct sample *sample, enum phase phase)
{
	for (__u64 i = 0; i < sample->branches.nr; i++) {
		if (in_work(sample->branches.entry[i].from, phase) &&
		    in_work(sample->branches.entry[i].to, phase))
			return true;
	}
	return false;
}

/* Whether it is of the work, and has all that the source should give. */
static bool is_good(const struct probe *probe, const struct sample *sample, enum phase phase)
{
	bool exact = probe->attr.precise_ip || probe->attr.type != PERF_TYPE_HARDWARE;

	if (!in_work(sample->ip, phase))
		return false;
	if (exact && !(sample->header.misc & PERF_RECORD_MISC_EXACT_IP))
		return false;
	if (probe->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		return has_work_branch(sample, phase);
	if (probe->attr.sample_type & PERF_SAMPLE_REGS_INTR)
		return sample->regs.abi && sample->regs.mark == work_mark(phase);
	return true;
}

static bool samples_work(struct probe *probe, enum phase phase)
{
	__u64 deadline = now_ns() + WAIT_NS;
	int samples = 0, good = 0;
	struct sample *sample;

	/* PEBS keeps its records in a buffer of its own, which a read empties. */
	event_count(probe->fd);
	ring_count(&probe->ring, PERF_RECORD_SAMPLE);
	while (good < GOOD_SAMPLES && samples < MOST_SAMPLES && now_ns() < deadline) {
		work(phase, 5000);
		event_count(probe->fd);
		while ((sample = (void *)ring_next(&probe->ring))) {
			if (sample->header.type != PERF_RECORD_SAMPLE)
				continue;
			samples++;
			good += is_good(probe, sample, phase);
		}
	}
	if (good < GOOD_SAMPLES)
		ksft_print_msg("CPU %d: %d samples, of which %d show the work\n",
			       probe->cpu, samples, good);
	return good >= GOOD_SAMPLES;
}

static const char *choose_core(struct probe *probe)
{
	probe->attr = CYCLES_ON_ATTR(probe->cpu, .exclude_kernel = 1, .exclude_hv = 1,
				     .sample_period = CYCLES_PERIOD, .sample_type = PERF_SAMPLE_IP);
	return hw_pmu_missing();
}

static void add_register(struct probe *probe)
{
	probe->attr.sample_regs_intr = MARK_REG_MASK;
	if (MARK_REG_MASK)
		probe->attr.sample_type |= PERF_SAMPLE_REGS_INTR;
}

static const char *choose_cycles(struct probe *probe)
{
	const char *missing = choose_core(probe);

	add_register(probe);
	return missing;
}

/* AMD hands a precise event to IBS, and Arm ignores the field. At 1, the IP is not exact. */
static const char *choose_pebs(struct probe *probe)
{
	const char *missing = choose_core(probe);

	probe->attr.precise_ip = 2;
	return IS_INTEL ? missing : "needs Intel's PEBS";
}

/* Since Ice Lake, a record has registers only if MSR_PEBS_DATA_CFG, which is cached, says so. */
static const char *choose_pebs_regs(struct probe *probe)
{
	const char *missing = choose_pebs(probe);

	add_register(probe);
	return missing;
}

/* Intel's LBR, AMD's LbrExtV2 or Arm's BRBE. AMD's BRS refuses a cycles event. */
static const char *choose_lbr(struct probe *probe)
{
	const char *missing = choose_core(probe);

	probe->attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	probe->attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	if (knob_read_int(PMU_DIR "/%s/caps/branches", core_pmu(probe->cpu)) < 1)
		return "needs a PMU that records branches";
	return missing;
}

/* Most IBS hardware refuses every exclude bit. */
static const char *choose_ibs(struct probe *probe)
{
	int type = pmu_type(probe->source == &ibs_op ? "ibs_op" : "ibs_fetch");

	probe->attr = EVENT_ATTR(type, 0, .sample_period = IBS_PERIOD,
				 .sample_type = PERF_SAMPLE_IP);
	return type < 0 ? "needs AMD's IBS" : NULL;
}

const struct source cycles = { choose_cycles, samples_work };
const struct source pebs = { choose_pebs, samples_work };
const struct source pebs_regs = { choose_pebs_regs, samples_work };
const struct source lbr = { choose_lbr, samples_work };
const struct source ibs_op = { choose_ibs, samples_work };
const struct source ibs_fetch = { choose_ibs, samples_work };
