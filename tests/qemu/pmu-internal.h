/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef I386_TCG_PMU_INTERNAL_H
#define I386_TCG_PMU_INTERNAL_H

#include "pmu.h"

#define WIDTH           48
#define COUNTER_MASK    MAKE_64BIT_MASK(0, WIDTH)
#define MAX_GENERAL     8
#define MAX_FIXED       4
/* Counters are numbered as their bits in the global registers are. */
#define FIXED           32

/* What a kind of core has, besides its counters. */
enum {
    HAS_LBR = BIT(0),           /* 16 entries, not the architectural ones */
    HAS_EXTRA = BIT(1),         /* offcore response and load latency */
    HAS_FRONTEND = BIT(2),
    HAS_METRICS = BIT(3),       /* topdown */
    HAS_ANY_THREAD = BIT(4),
    HAS_DEBUG_STORE = BIT(5),   /* with neither PEBS nor BTS */
    HAS_FULL_DEBUGCTL = BIT(6),
    HAS_FREE_RUNNING = BIT(7),  /* residency and energy */
};

typedef struct {
    bool amd;
    /* Of the vendor's interface; 0 if there is no PMU. */
    int version;
    int general, fixed;
    /* In a hybrid, as CPUID gives it. */
    int core_type;
    unsigned has;
} Model;

typedef struct {
    uint64_t count[FIXED + MAX_FIXED];
    uint64_t select[MAX_GENERAL];
    uint64_t fixed_ctrl, global_ctrl, status, debugctl, debug_store;

    /* Sets of counters, derived from the registers above. */
    uint64_t in_kernel, in_user, interrupting;
    /* Overflows whose interrupt has not been raised yet. */
    uint64_t pending;
} Registers;

struct X86PMU {
    X86CPU *cpu;
    int cpu_index;
    const Model *model;
    QEMUTimer *timer;
    int64_t updated;
    bool user;
    Registers r;
};

/* To the PMU's registers, by all CPUs. It outlasts a reset. */
extern uint64_t pmu_accesses;

const Model *pmu_model_of(X86CPU *cpu);
/* Call the first before looking at a register, and the second after a write. */
void pmu_update(X86PMU *pmu);
void pmu_reprogram(X86PMU *pmu);

static inline uint64_t general_counters(const Model *model)
{
    return BIT_ULL(model->general) - 1;
}

static inline uint64_t all_counters(const Model *model)
{
    return general_counters(model) | (BIT_ULL(model->fixed) - 1) << FIXED;
}

#endif
