// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The PMU's MSRs: which of them a core has, and which of their bits.
 *
 * QEMU lets every MSR that it does not know read as zero. Here one that belongs
 * to some PMU faults unless this core has it. Intel also faults on a write to a
 * reserved bit or a read-only register, whereas AMD ignores those.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu-internal.h"

#define MSR_OFFCORE_RSP0        0x1a6
#define MSR_OFFCORE_RSP1        0x1a7
#define MSR_LBR_FILTER          0x1c8
#define MSR_LBR_TOP             0x1c9
#define MSR_DEBUGCTL            0x1d9
#define MSR_METRICS             0x329
#define MSR_LOAD_LATENCY        0x3f6
#define MSR_FRONTEND            0x3f7
#define MSR_FULL_WIDTH_PMC0     0x4c1
#define MSR_DEBUG_STORE         0x600
#define MSR_LBR_FROM0           0x680
#define MSR_LBR_TO0             0x6c0
#define MSR_AMD_STATUS          0xc0000300
#define MSR_AMD_GLOBAL_CTL      0xc0000301
#define MSR_AMD_STATUS_CLEAR    0xc0000302
#define MSR_AMD_STATUS_SET      0xc0000303
#define MSR_AMD_OLD_CTL0        0xc0010000
#define MSR_AMD_OLD_CTR0        0xc0010004
#define MSR_AMD_HWCR            0xc0010015
#define MSR_AMD_PERF_CTL0       0xc0010200

#define SELECT_ANY_THREAD       BIT_ULL(21)
#define SELECT_AMD_BITS         0x30fffd7ffffULL
#define GLOBAL_METRICS          BIT_ULL(48)
#define DEBUGCTL_LBR_BTF        0x3
#define DEBUGCTL_BITS           0x7fc3
#define CAP_FULL_WIDTH          BIT(13)
#define HWCR_CONSTANT_TSC       BIT(24)

typedef enum {
    ABSENT,
    PLAIN,
    READ_ONLY,
    /* A counter at its old address takes 32 bits, and extends their sign. */
    NARROW,
    /* These read as zero, and a write changes the overflow status. */
    CLEARS,
    SETS,
} Behaviour;

typedef struct {
    Behaviour behaviour;
    /* Without one, it reads as "constant" and a write has no effect. */
    uint64_t *value;
    /* Those that are not reserved. */
    uint64_t bits;
    uint64_t constant;
} Register;

static bool belongs_to_a_pmu(uint32_t msr)
{
    switch (msr) {
    case 0xc1 ... 0xca: /* general counters */
    case 0x186 ... 0x18f: /* their selectors */
    case 0x4c1 ... 0x4ca: /* their full-width aliases */
    case 0x309 ... 0x30f: /* fixed counters */
    case 0x38d ... 0x390: /* controls and status */
    case 0x1900 ... 0x19ff: /* the counters of version 6 */
    case 0x3f1 ... 0x3f7: /* PEBS */
    case 0x560 ... 0x561: /* PT's output */
    case 0x570 ... 0x572: /* its control */
    case 0x580 ... 0x587: /* its filters */
    case 0x680 ... 0x69f: /* LBR sources */
    case 0x6c0 ... 0x6df: /* targets */
    case 0xdc0 ... 0xddf: /* information */
    case 0x1200 ... 0x121f: /* architectural LBR information */
    case 0x14ce ... 0x14cf: /* control and depth */
    case 0x1500 ... 0x151f: /* sources */
    case 0x1600 ... 0x161f: /* targets */
    case MSR_OFFCORE_RSP0 ... MSR_OFFCORE_RSP1:
    case MSR_LBR_FILTER ... MSR_LBR_TOP:
    case MSR_METRICS:
    case MSR_IA32_PERF_CAPABILITIES:
    case MSR_DEBUG_STORE:
    case 0xc000010e ... 0xc000010f: /* AMD's LBR and BRS controls */
    case 0xc0010300 ... 0xc001031f: /* their entries */
    case 0xc0010000 ... 0xc0010007: /* the first four core counters */
    case 0xc0010200 ... 0xc001024f: /* core, L3 and fabric counters */
    case 0xc0011030 ... 0xc001103d: /* IBS */
    case MSR_AMD_STATUS ... MSR_AMD_STATUS_SET:
        return true;
    }
    return false;
}

static Register only_if(bool present, Behaviour behaviour, uint64_t *value,
                        uint64_t bits)
{
    return (Register) { present ? behaviour : ABSENT, value, bits };
}

/* A register that the driver may use, and that does nothing here. */
static Register inert(X86PMU *pmu, unsigned feature)
{
    return only_if(pmu->model->has & feature, PLAIN, NULL, UINT64_MAX);
}

static Register counter(X86PMU *pmu, int i, Behaviour behaviour)
{
    return only_if(all_counters(pmu->model) & BIT_ULL(i), behaviour,
                   &pmu->r.count[i], COUNTER_MASK);
}

static Register selector(X86PMU *pmu, int i, uint64_t bits)
{
    return only_if(i < pmu->model->general, PLAIN, &pmu->r.select[i], bits);
}

static Register find_amd(X86PMU *pmu, uint32_t msr)
{
    uint64_t counters = all_counters(pmu->model);
    bool v2 = pmu->model->version == 2;
    int pair = (msr - MSR_AMD_PERF_CTL0) / 2;
    Registers *r = &pmu->r;

    switch (msr) {
    case MSR_AMD_PERF_CTL0 ... MSR_AMD_PERF_CTL0 + 2 * MAX_GENERAL - 1:
        return msr & 1 ? counter(pmu, pair, PLAIN)
                       : selector(pmu, pair, SELECT_AMD_BITS);
    case MSR_AMD_OLD_CTL0 ... MSR_AMD_OLD_CTL0 + 3:
        return selector(pmu, msr - MSR_AMD_OLD_CTL0, SELECT_AMD_BITS);
    case MSR_AMD_OLD_CTR0 ... MSR_AMD_OLD_CTR0 + 3:
        return counter(pmu, msr - MSR_AMD_OLD_CTR0, PLAIN);
    case MSR_AMD_STATUS:
        return only_if(v2, READ_ONLY, &r->status, 0);
    case MSR_AMD_GLOBAL_CTL:
        return only_if(v2, PLAIN, &r->global_ctrl, counters);
    case MSR_AMD_STATUS_CLEAR:
        return only_if(v2, CLEARS, NULL, counters);
    case MSR_AMD_STATUS_SET:
        return only_if(v2, SETS, NULL, counters);
    }
    return (Register) { ABSENT };
}

/* The bits of the status that are no counter's, and that can be cleared. */
static uint64_t other_status(const Model *model)
{
    return MAKE_64BIT_MASK(62, 2) | (model->version >= 3 ? BIT_ULL(61) : 0) |
           (model->version >= 4 ? MAKE_64BIT_MASK(58, 2) : 0);
}

static Register find_intel(X86PMU *pmu, uint32_t msr)
{
    const Model *model = pmu->model;
    bool any = model->has & HAS_ANY_THREAD;
    uint64_t global = all_counters(model) |
                      (model->has & HAS_METRICS ? GLOBAL_METRICS : 0);
    Registers *r = &pmu->r;

    /* Every CPU has this one, but KVM keeps none of its bits. */
    if (msr == MSR_DEBUGCTL) {
        return model->has & HAS_FULL_DEBUGCTL
               ? (Register) { PLAIN, &r->debugctl, DEBUGCTL_BITS }
               : (Register) { PLAIN, NULL, DEBUGCTL_LBR_BTF };
    }
    if (!model->version) {
        return (Register) { ABSENT };
    }

    switch (msr) {
    case MSR_P6_EVNTSEL0 ... MSR_P6_EVNTSEL0 + MAX_GENERAL - 1:
        return selector(pmu, msr - MSR_P6_EVNTSEL0,
                        UINT32_MAX & ~(any ? 0 : SELECT_ANY_THREAD));
    case MSR_P6_PERFCTR0 ... MSR_P6_PERFCTR0 + MAX_GENERAL - 1:
        return counter(pmu, msr - MSR_P6_PERFCTR0, NARROW);
    case MSR_FULL_WIDTH_PMC0 ... MSR_FULL_WIDTH_PMC0 + MAX_GENERAL - 1:
        return counter(pmu, msr - MSR_FULL_WIDTH_PMC0, PLAIN);
    case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR0 + MAX_FIXED - 1:
        return counter(pmu, FIXED + msr - MSR_CORE_PERF_FIXED_CTR0, PLAIN);
    case MSR_CORE_PERF_FIXED_CTR_CTRL:
        return (Register) { PLAIN, &r->fixed_ctrl,
                            extract64(any ? 0xffff : 0xbbbb, 0,
                                      4 * model->fixed) };
    case MSR_CORE_PERF_GLOBAL_STATUS:
        return (Register) { READ_ONLY, &r->status };
    case MSR_CORE_PERF_GLOBAL_CTRL:
        return (Register) { PLAIN, &r->global_ctrl, global };
    case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
        return (Register) { CLEARS, NULL, global | other_status(model) };
    case MSR_IA32_PERF_CAPABILITIES:
        return (Register) { READ_ONLY, .constant = CAP_FULL_WIDTH };
    case MSR_DEBUG_STORE:
        return only_if(model->has & HAS_DEBUG_STORE, PLAIN, &r->debug_store,
                       UINT64_MAX);
    case MSR_LBR_FILTER ... MSR_LBR_TOP:
    case MSR_LBR_FROM0 ... MSR_LBR_FROM0 + 15:
    case MSR_LBR_TO0 ... MSR_LBR_TO0 + 15:
        return inert(pmu, HAS_LBR);
    case MSR_OFFCORE_RSP0 ... MSR_OFFCORE_RSP1:
    case MSR_LOAD_LATENCY:
        return inert(pmu, HAS_EXTRA);
    case MSR_FRONTEND:
        return inert(pmu, HAS_FRONTEND);
    case MSR_METRICS:
        return inert(pmu, HAS_METRICS);
    }
    return (Register) { ABSENT };
}

/* This also counts the access. */
static X86PMUResult find(X86PMU *pmu, uint32_t msr, Register *reg)
{
    *reg = pmu->model->amd ? find_amd(pmu, msr) : find_intel(pmu, msr);
    if (reg->behaviour == ABSENT && !belongs_to_a_pmu(msr)) {
        return X86_PMU_NOT_MINE;
    }
    qatomic_inc(&pmu_accesses);
    return reg->behaviour == ABSENT ? X86_PMU_FAULT : X86_PMU_DONE;
}

/*
 * The free-running registers of a core or a package. Each core and package has
 * a rate or an offset of its own, so that a value from the wrong one stands
 * out.
 */
static bool read_free_running(X86PMU *pmu, uint32_t msr, uint64_t *val)
{
    X86CPU *cpu = pmu->cpu;
    int core = pmu->cpu_index / cpu->env.topo_info.threads_per_core;

    switch (msr) {
    case 0x3fc ... 0x3fe: /* residency in core C3, C6 and C7 */
    case 0x660: /* C1 */
        *val = x86_pmu_tsc() / (2 + core);
        return true;
    case 0x3f8 ... 0x3fa: /* residency in package C3, C6 and C7 */
    case 0x60d: /* C2 */
    case 0x630 ... 0x632: /* C8 to C10 */
        *val = x86_pmu_tsc() / (4 + cpu->socket_id);
        return true;
    case 0x606: /* RAPL units: with 2^-26 J the driver polls every 160 ms */
        *val = 26 << 8;
        return true;
    case 0x611: /* energy of the package */
    case 0x639: /* of its cores */
        *val = (uint32_t)(x86_pmu_tsc() / 1000 + 1 +
                          ((uint32_t)cpu->socket_id << 30));
        return true;
    }
    return false;
}

X86PMUResult x86_pmu_rdmsr(X86PMU *pmu, uint32_t msr, uint64_t *val)
{
    Register reg;
    X86PMUResult result = find(pmu, msr, &reg);

    if (result == X86_PMU_DONE) {
        pmu_update(pmu);
        *val = reg.value ? *reg.value : reg.constant;
    }
    if (result != X86_PMU_NOT_MINE) {
        return result;
    }

    if (msr == MSR_IA32_TSC) {
        *val = x86_pmu_tsc();
    } else if (pmu->model->amd && msr == MSR_AMD_HWCR) {
        *val = HWCR_CONSTANT_TSC;
    } else if (!(pmu->model->has & HAS_FREE_RUNNING) ||
               !read_free_running(pmu, msr, val)) {
        return X86_PMU_NOT_MINE;
    }
    return X86_PMU_DONE;
}

X86PMUResult x86_pmu_wrmsr(X86PMU *pmu, uint32_t msr, uint64_t val)
{
    Register reg;
    X86PMUResult result = find(pmu, msr, &reg);

    if (result != X86_PMU_DONE) {
        return result;
    }
    if (reg.behaviour == NARROW) {
        val = (int32_t)val & reg.bits;
    }
    if (!pmu->model->amd && (reg.behaviour == READ_ONLY || val & ~reg.bits)) {
        return X86_PMU_FAULT;
    }
    val &= reg.bits;

    pmu_update(pmu);
    if (reg.behaviour == CLEARS) {
        pmu->r.status &= ~val;
        pmu->r.pending &= ~val;
    } else if (reg.behaviour == SETS) {
        pmu->r.status |= val;
    } else if (reg.behaviour != READ_ONLY && reg.value) {
        *reg.value = val;
        pmu_reprogram(pmu);
    }
    return X86_PMU_DONE;
}
