// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A core PMU for TCG, for testing the kernel's drivers; see docs/guests.md.
 * This file does the counting.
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
#include "system/reset.h"
#include "pmu-internal.h"

#define SELECT_USER     BIT(16)
#define SELECT_KERNEL   BIT(17)
#define SELECT_INT      BIT(20)
#define SELECT_ENABLE   BIT(22)

static int64_t reset_time;
uint64_t pmu_accesses;

static int64_t now(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

uint64_t x86_pmu_tsc(void)
{
    return now() - reset_time;
}

static uint64_t counting(X86PMU *pmu)
{
    if (pmu->cpu->env.in_c2) {
        return 0;
    }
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
        r->interrupting |= extract64(r->fixed_ctrl, 4 * i + 3, 1)
                           << (FIXED + i);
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
        *lvt |= pmu->model->amd ? 0 : APIC_LVT_MASKED;
    } else if (pmu->model->amd) {
        pmu->r.pending = 0;
    }
}

void pmu_update(X86PMU *pmu)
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

void pmu_reprogram(X86PMU *pmu)
{
    decode_controls(pmu);
    arm_timer(pmu);
}

static void timer_work(CPUState *cs, run_on_cpu_data unused)
{
    X86PMU *pmu = cpu_env(cs)->pmu;

    pmu_update(pmu);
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
    qatomic_inc(&pmu_accesses);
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
    pmu_update(pmu);
    pmu->user = cpl > 0;
    arm_timer(pmu);
}

/* C2 stops the core's clock, and so its counters. The TSC runs on. */
void x86_pmu_set_c2(X86PMU *pmu, bool in_c2)
{
    pmu_update(pmu);
    pmu->cpu->env.in_c2 = in_c2;
    arm_timer(pmu);
}

X86PMUResult x86_pmu_rdpmc(X86PMU *pmu, uint32_t index, uint64_t *val)
{
    bool fixed = index & BIT(30);

    qatomic_inc(&pmu_accesses);
    index &= ~BIT(30);
    if (index >= (fixed ? pmu->model->fixed : pmu->model->general)) {
        return X86_PMU_FAULT;
    }
    pmu_update(pmu);
    *val = pmu->r.count[fixed ? FIXED + index : index];
    return X86_PMU_DONE;
}

static void reset_registers(X86PMU *pmu)
{
    timer_del(pmu->timer);
    pmu->r = (Registers) { .global_ctrl = general_counters(pmu->model) };
}

/* Power-on and waking from S3. INIT, which starts an offline CPU, keeps all. */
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

    pmu->cpu = cpu;
    pmu->cpu_index = CPU(cpu)->cpu_index;
    pmu->model = pmu_model_of(cpu);
    pmu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, timer_fired, pmu);
    reset_registers(pmu);
    env->pmu = pmu;
    if (pmu->cpu_index == 0) {
        qemu_register_reset(reset_machine, NULL);
    }
}
