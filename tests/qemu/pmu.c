// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A core PMU for TCG, for testing the kernel's drivers; see docs/guests.md.
 *
 * Every event, and the TSC, ticks once per nanosecond of the virtual clock.
 * The counters are brought up to date only when something looks at them or
 * changes how they count, and a timer makes sure that an overflow is looked at.
 * Only a CPU's own thread touches its PMU, except in a reset, when all CPUs
 * are stopped.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "hw/i386/apic_internal.h"
#include "system/cpu-timers.h"
#include "system/reset.h"
#include "pmu.h"

#define WIDTH           48
#define COUNTER_MASK    MAKE_64BIT_MASK(0, WIDTH)
#define MAX_GENERAL     8
#define MAX_FIXED       4
/* Counters are numbered as their bits in the global registers are. */
#define FIXED           32

#define SELECT_USER     BIT(16)
#define SELECT_KERNEL   BIT(17)
#define SELECT_INT      BIT(20)
#define SELECT_ENABLE   BIT(22)

#define MSR_DEBUGCTL            0x1d9
#define MSR_FULL_WIDTH_PMC0     0x4c1
#define MSR_AMD_HWCR            0xc0010015
#define MSR_AMD_PERF_CTL0       0xc0010200
#define CAP_FULL_WIDTH          BIT(13)
#define HWCR_CONSTANT_TSC       BIT(24)

#define MODEL_ALDER_LAKE        0x97

/* No CPU has this leaf. It gives tests/bench/ the totals of the whole machine. */
#define LEAF_TOTALS             0x4fffffff

typedef enum { INTEL, HYBRID_CORE, HYBRID_ATOM, AMD } Kind;

static const struct {
    int general, fixed;
} counters[] = {
    [INTEL] = { 4, 3 },
    [HYBRID_CORE] = { 8, 4 },
    [HYBRID_ATOM] = { 6, 3 },
    [AMD] = { 6, 0 },
};

typedef struct {
    uint64_t count[FIXED + MAX_FIXED];
    uint64_t select[MAX_GENERAL];
    uint64_t fixed_ctrl, global_ctrl, status, debugctl;

    /* Sets of counters, derived from the registers above. */
    uint64_t in_kernel, in_user, interrupting;
    /* Overflows whose interrupt has not been raised yet. */
    uint64_t pending;
} Registers;

struct X86PMU {
    X86CPU *cpu;
    int cpu_index;
    Kind kind;
    QEMUTimer *timer;
    int64_t updated;
    bool user;
    Registers r;
};

static int64_t reset_time;
/* To the PMU's registers, by all CPUs. It outlasts a reset. */
static uint64_t accesses;

static int64_t now(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

uint64_t x86_pmu_tsc(void)
{
    return now() - reset_time;
}

static uint64_t general_counters(X86PMU *pmu)
{
    return BIT_ULL(counters[pmu->kind].general) - 1;
}

static uint64_t all_counters(X86PMU *pmu)
{
    return general_counters(pmu) |
           (BIT_ULL(counters[pmu->kind].fixed) - 1) << FIXED;
}

static uint64_t counting(X86PMU *pmu)
{
    return pmu->user ? pmu->r.in_user : pmu->r.in_kernel;
}

static void decode_controls(X86PMU *pmu)
{
    Registers *r = &pmu->r;

    r->in_kernel = r->in_user = r->interrupting = 0;
    for (int i = 0; i < MAX_GENERAL; i++) {
        if (r->select[i] & SELECT_ENABLE) {
            r->in_kernel |= r->select[i] & SELECT_KERNEL ? BIT_ULL(i) : 0;
            r->in_user |= r->select[i] & SELECT_USER ? BIT_ULL(i) : 0;
            r->interrupting |= r->select[i] & SELECT_INT ? BIT_ULL(i) : 0;
        }
    }
    for (int i = 0; i < MAX_FIXED; i++) {
        r->in_kernel |= extract64(r->fixed_ctrl, 4 * i, 1) << (FIXED + i);
        r->in_user |= extract64(r->fixed_ctrl, 4 * i + 1, 1) << (FIXED + i);
        r->interrupting |= extract64(r->fixed_ctrl, 4 * i + 3, 1) << (FIXED + i);
    }
    r->in_kernel &= r->global_ctrl;
    r->in_user &= r->global_ctrl;
}

/*
 * Intel masks the APIC's entry with each interrupt, and the driver may start
 * the counters before it unmasks it. A busy host can stretch those few
 * instructions beyond a whole period, so an overflow waits for the unmasking.
 */
static void raise_pending(X86PMU *pmu)
{
    uint32_t *lvt;

    if (!pmu->r.pending) {
        return;
    }

    BQL_LOCK_GUARD();
    lvt = &APIC_COMMON(pmu->cpu->apic_state)->lvt[APIC_LVT_PERFORM];
    if (!(*lvt & APIC_LVT_MASKED) && extract32(*lvt, 8, 3) == APIC_DM_NMI) {
        cpu_interrupt(CPU(pmu->cpu), CPU_INTERRUPT_NMI);
        pmu->r.pending = 0;
        *lvt |= pmu->kind == AMD ? 0 : APIC_LVT_MASKED;
    } else if (pmu->kind == AMD) {
        pmu->r.pending = 0;
    }
}

static void update(X86PMU *pmu)
{
    Registers *r = &pmu->r;
    int64_t time = now();
    uint64_t overflowed = 0;

    for (uint64_t set = counting(pmu); set; set &= set - 1) {
        int i = ctz64(set);

        r->count[i] += time - pmu->updated;
        if (r->count[i] > COUNTER_MASK) {
            r->count[i] &= COUNTER_MASK;
            overflowed |= BIT_ULL(i);
        }
    }
    pmu->updated = time;
    if (overflowed) {
        r->status |= overflowed;
        r->pending |= overflowed & r->interrupting;
        raise_pending(pmu);
    }
}

/* The timer is never put off or cancelled, since firing early does no harm. */
static void arm_timer(X86PMU *pmu)
{
    uint64_t set = counting(pmu) & pmu->r.interrupting;
    uint64_t highest = 0;

    if (!set) {
        return;
    }
    for (; set; set &= set - 1) {
        highest = MAX(highest, pmu->r.count[ctz64(set)]);
    }
    timer_mod_anticipate(pmu->timer, pmu->updated + COUNTER_MASK + 1 - highest);
}

static void timer_work(CPUState *cs, run_on_cpu_data unused)
{
    X86PMU *pmu = cpu_env(cs)->pmu;

    update(pmu);
    arm_timer(pmu);
}

static void timer_fired(void *opaque)
{
    X86PMU *pmu = opaque;
    /* The CPU may have been unplugged since. */
    CPUState *cs = qemu_get_cpu(pmu->cpu_index);

    if (cs) {
        async_run_on_cpu(cs, timer_work, RUN_ON_CPU_NULL);
    }
}

void x86_pmu_lvt_written(X86PMU *pmu)
{
    qatomic_inc(&accesses);
    raise_pending(pmu);
}

void x86_pmu_set_cpl(X86PMU *pmu, int cpl)
{
    if (pmu->user == (cpl > 0)) {
        return;
    }
    if (pmu->r.in_user == pmu->r.in_kernel) {
        pmu->user = cpl > 0;
        return;
    }
    update(pmu);
    pmu->user = cpl > 0;
    arm_timer(pmu);
}

/*
 * The free-running registers of a core or a package. Each core and package has
 * a rate or an offset of its own, so that a value from the wrong one stands out.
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
    case 0x606: /* RAPL units: energy is in 2^-26 J, so the driver polls every 160 ms */
        *val = 26 << 8;
        return true;
    case 0x611: /* energy of the package */
    case 0x639: /* of its cores */
        *val = (uint32_t)(x86_pmu_tsc() / 1000 + 1 + ((uint32_t)cpu->socket_id << 30));
        return true;
    }
    return false;
}

/*
 * Find a register that reads back what was written, and the bits that it keeps.
 * A counter that this kind of core lacks faults, as it does on hardware.
 */
static X86PMUResult find(X86PMU *pmu, uint32_t msr, uint64_t **reg,
                         uint64_t *mask)
{
    Registers *r = &pmu->r;
    bool select = false;
    int i;

    *mask = UINT64_MAX;
    if (pmu->kind == AMD) {
        if (msr - MSR_AMD_PERF_CTL0 >= 2 * counters[AMD].general) {
            return X86_PMU_NOT_MINE;
        }
        i = (msr - MSR_AMD_PERF_CTL0) / 2;
        select = !(msr & 1);
    } else {
        switch (msr) {
        case MSR_P6_EVNTSEL0 ... MSR_P6_EVNTSEL0 + MAX_GENERAL - 1:
            i = msr - MSR_P6_EVNTSEL0;
            select = true;
            break;
        case MSR_P6_PERFCTR0 ... MSR_P6_PERFCTR0 + MAX_GENERAL - 1:
            i = msr - MSR_P6_PERFCTR0;
            break;
        case MSR_FULL_WIDTH_PMC0 ... MSR_FULL_WIDTH_PMC0 + MAX_GENERAL - 1:
            i = msr - MSR_FULL_WIDTH_PMC0;
            break;
        case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR0 + MAX_FIXED - 1:
            i = FIXED + msr - MSR_CORE_PERF_FIXED_CTR0;
            break;
        case MSR_CORE_PERF_FIXED_CTR_CTRL:
            *reg = &r->fixed_ctrl;
            *mask = MAKE_64BIT_MASK(0, 4 * counters[pmu->kind].fixed);
            return X86_PMU_DONE;
        case MSR_CORE_PERF_GLOBAL_CTRL:
            *reg = &r->global_ctrl;
            *mask = all_counters(pmu);
            return X86_PMU_DONE;
        case MSR_DEBUGCTL:
            *reg = &r->debugctl;
            return X86_PMU_DONE;
        default:
            return X86_PMU_NOT_MINE;
        }
    }
    if (!(all_counters(pmu) & BIT_ULL(i))) {
        return X86_PMU_FAULT;
    }
    *reg = select ? &r->select[i] : &r->count[i];
    *mask = select ? UINT64_MAX : COUNTER_MASK;
    return X86_PMU_DONE;
}

/* This includes registers that the driver uses and the model ignores. */
static void count_access(X86PMU *pmu, uint32_t msr)
{
    uint64_t *reg, mask;

    switch (msr) {
    case 0x1a6 ... 0x1a7: /* offcore response */
    case 0x1c8 ... 0x1c9: /* LBR filter and top of stack */
    case 0x680 ... 0x6df: /* LBR entries */
    case 0x3f1 ... 0x3f7: /* PEBS */
    case 0x600: /* debug store */
    case MSR_CORE_PERF_GLOBAL_STATUS:
    case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
        break;
    default:
        if (find(pmu, msr, &reg, &mask) == X86_PMU_NOT_MINE) {
            return;
        }
    }
    qatomic_inc(&accesses);
}

X86PMUResult x86_pmu_rdmsr(X86PMU *pmu, uint32_t msr, uint64_t *val)
{
    uint64_t *reg, mask;
    X86PMUResult result = find(pmu, msr, &reg, &mask);

    count_access(pmu, msr);
    if (result == X86_PMU_DONE) {
        update(pmu);
        *val = *reg;
    }
    if (result != X86_PMU_NOT_MINE) {
        return result;
    }

    if (msr == MSR_IA32_TSC) {
        *val = x86_pmu_tsc();
    } else if (pmu->kind == AMD && msr == MSR_AMD_HWCR) {
        *val = HWCR_CONSTANT_TSC;
    } else if (pmu->kind == AMD) {
        return X86_PMU_NOT_MINE;
    } else if (msr == MSR_CORE_PERF_GLOBAL_STATUS) {
        update(pmu);
        *val = pmu->r.status;
    } else if (msr == MSR_IA32_PERF_CAPABILITIES) {
        *val = CAP_FULL_WIDTH;
    } else if (!read_free_running(pmu, msr, val)) {
        return X86_PMU_NOT_MINE;
    }
    return X86_PMU_DONE;
}

X86PMUResult x86_pmu_wrmsr(X86PMU *pmu, uint32_t msr, uint64_t val)
{
    uint64_t *reg, mask;
    X86PMUResult result;

    count_access(pmu, msr);
    if (pmu->kind != AMD && msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL) {
        update(pmu);
        pmu->r.status &= ~val;
        pmu->r.pending &= ~val;
        return X86_PMU_DONE;
    }

    result = find(pmu, msr, &reg, &mask);
    if (result != X86_PMU_DONE) {
        return result;
    }
    /* At its old address, a counter takes 32 bits and extends their sign. */
    if (msr - MSR_P6_PERFCTR0 < MAX_GENERAL) {
        val = (int32_t)val;
    }
    update(pmu);
    *reg = val & mask;
    decode_controls(pmu);
    arm_timer(pmu);
    return X86_PMU_DONE;
}

X86PMUResult x86_pmu_rdpmc(X86PMU *pmu, uint32_t index, uint64_t *val)
{
    bool fixed = index & BIT(30);

    qatomic_inc(&accesses);
    index &= ~BIT(30);
    if (index >= (fixed ? counters[pmu->kind].fixed : counters[pmu->kind].general)) {
        return X86_PMU_FAULT;
    }
    update(pmu);
    *val = pmu->r.count[fixed ? FIXED + index : index];
    return X86_PMU_DONE;
}

/* Add to what QEMU reports for the leaf. */
void x86_pmu_cpuid(X86PMU *pmu, uint32_t leaf, uint32_t subleaf,
                   uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    bool hybrid = pmu->kind == HYBRID_CORE || pmu->kind == HYBRID_ATOM;
    /* A hybrid reports the counters that both kinds of core have. */
    Kind common = hybrid ? HYBRID_ATOM : pmu->kind;

    if (leaf == LEAF_TOTALS) {
        /* Unlike the clock, the raw count stands still while the CPUs are idle. */
        uint64_t retired = icount_enabled() ? icount_get_raw() : 0;
        uint64_t total = subleaf ? qatomic_read(&accesses) : retired;

        *eax = total;
        *edx = total >> 32;
    }
    if (leaf == 0x80000007) {
        *edx |= CPUID_APM_INVTSC;
    }
    if (pmu->kind == AMD) {
        *ecx |= leaf == 0x80000001 ? CPUID_EXT3_PERFCORE : 0;
        return;
    }

    switch (leaf) {
    case 1:
        *ecx |= CPUID_EXT_PDCM;
        break;
    case 7:
        *edx |= hybrid && !subleaf ? BIT(15) : 0;
        break;
    case 0xa: /* the version, the general counters, and 7 architectural events */
        *eax = (hybrid ? 5 : 3) | counters[common].general << 8 | WIDTH << 16 | 7 << 24;
        *ebx = 0;
        *ecx = hybrid ? BIT(counters[common].fixed) - 1 : 0;
        *edx = counters[common].fixed | WIDTH << 5;
        break;
    case 0x15: /* The TSC runs at the rate of the APIC's timer. */
        *eax = *ebx = 1;
        *ecx = NANOSECONDS_PER_SECOND;
        break;
    case 0x16: /* in MHz */
        *eax = *ebx = 1000;
        break;
    case 0x1a:
        *eax = !hybrid ? 0 : (pmu->kind == HYBRID_CORE ? 0x40 : 0x20) << 24 | 1;
        break;
    }
}

static void reset_registers(X86PMU *pmu)
{
    timer_del(pmu->timer);
    pmu->r = (Registers) { .global_ctrl = general_counters(pmu) };
}

/* Power-on and waking from S3. INIT, which starts an offline CPU, keeps it all. */
static void reset_machine(void *unused)
{
    CPUState *cs;

    reset_time = now();
    CPU_FOREACH(cs) {
        reset_registers(cpu_env(cs)->pmu);
    }
}

void x86_pmu_realize(X86CPU *cpu)
{
    CPUX86State *env = &cpu->env;
    X86PMU *pmu = g_new0(X86PMU, 1);
    int model = extract32(env->cpuid_version, 16, 4) << 4 |
                extract32(env->cpuid_version, 4, 4);

    pmu->cpu = cpu;
    pmu->cpu_index = CPU(cpu)->cpu_index;
    if (!IS_INTEL_CPU(env)) {
        pmu->kind = AMD;
    } else if (model == MODEL_ALDER_LAKE) {
        pmu->kind = pmu->cpu_index < 2 ? HYBRID_CORE : HYBRID_ATOM;
    } else {
        pmu->kind = INTEL;
    }
    pmu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, timer_fired, pmu);
    reset_registers(pmu);
    env->pmu = pmu;
    if (pmu->cpu_index == 0) {
        qemu_register_reset(reset_machine, NULL);
    }
}
