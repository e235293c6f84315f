// SPDX-License-Identifier: GPL-2.0-or-later
/* The kinds of core, and how CPUID describes each. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "pmu-internal.h"

#define MODEL_ICE_LAKE_X        0x6a
#define MODEL_ALDER_LAKE        0x97

#define LEAF_AMD_PERFMON        0x80000022
/* No CPU has this leaf. It gives tests/bench/ the whole machine's totals. */
#define LEAF_TOTALS             0x4fffffff

#define BARE_METAL \
    (HAS_EXTRA | HAS_ANY_THREAD | HAS_FULL_DEBUGCTL | HAS_FREE_RUNNING)

static const Model ivy_bridge = {
    .version = 3, .general = 4, .fixed = 3, .has = BARE_METAL | HAS_LBR,
};
static const Model big_core = {
    .version = 5, .general = 8, .fixed = 4, .core_type = 0x40,
    .has = BARE_METAL | HAS_FRONTEND | HAS_METRICS,
};
static const Model small_core = {
    .version = 5, .general = 6, .fixed = 3, .core_type = 0x20,
    .has = BARE_METAL,
};
/* KVM offers no more than version 2 and three fixed counters. */
static const Model ice_lake_vm = {
    .version = 2, .general = 8, .fixed = 3, .has = HAS_DEBUG_STORE,
};
static const Model amd_v1 = { .amd = true, .version = 1, .general = 6 };
static const Model amd_v2 = { .amd = true, .version = 2, .general = 6 };
static const Model no_pmu;

const Model *pmu_model_of(X86CPU *cpu)
{
    CPUX86State *env = &cpu->env;

    if (!cpu->enable_pmu) {
        return &no_pmu;
    }
    if (!IS_INTEL_CPU(env)) {
        return env->cpuid_xlevel >= LEAF_AMD_PERFMON ? &amd_v2 : &amd_v1;
    }
    switch (extract32(env->cpuid_version, 16, 4) << 4 |
            extract32(env->cpuid_version, 4, 4)) {
    case MODEL_ALDER_LAKE:
        return CPU(cpu)->cpu_index < 2 ? &big_core : &small_core;
    case MODEL_ICE_LAKE_X:
        return &ice_lake_vm;
    default:
        return &ivy_bridge;
    }
}

static void intel_cpuid(const Model *model, uint32_t leaf, uint32_t subleaf,
                        uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
                        uint32_t *edx)
{
    bool hybrid = model->core_type;
    /* A hybrid reports the counters that both kinds of core have. */
    const Model *common = hybrid ? &small_core : model;

    switch (leaf) {
    case 1:
        *ecx |= model->version ? CPUID_EXT_PDCM : 0;
        if (model->has & HAS_DEBUG_STORE) {
            *ecx |= CPUID_EXT_DTES64;
            *edx |= CPUID_DTS;
        }
        break;
    case 7:
        *edx |= hybrid && !subleaf ? BIT(15) : 0;
        break;
    case 0xa:
        if (model->version) {
            /* The last field is the number of architectural events. */
            *eax = model->version | common->general << 8 | WIDTH << 16 |
                   7 << 24;
            *ebx = 0;
            *ecx = model->version >= 5 ? BIT(common->fixed) - 1 : 0;
            *edx = common->fixed | WIDTH << 5;
        }
        break;
    case 0x15: /* The TSC runs at the rate of the APIC's timer. */
        *eax = *ebx = 1;
        *ecx = NANOSECONDS_PER_SECOND;
        break;
    case 0x16: /* in MHz */
        *eax = *ebx = 1000;
        break;
    case 0x1a:
        *eax = hybrid ? model->core_type << 24 | 1 : 0;
        break;
    }
}

/* Add to what QEMU reports for the leaf. */
void x86_pmu_cpuid(X86PMU *pmu, uint32_t leaf, uint32_t subleaf,
                   uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    const Model *model = pmu->model;

    if (leaf == LEAF_TOTALS) {
        /* Unlike the clock, the raw count stands still while the CPUs idle. */
        uint64_t retired = icount_enabled() ? icount_get_raw() : 0;
        uint64_t total = subleaf ? qatomic_read(&pmu_accesses) : retired;

        *eax = total;
        *edx = total >> 32;
    } else if (leaf == 0x80000007) {
        *edx |= CPUID_APM_INVTSC;
    } else if (!model->amd) {
        intel_cpuid(model, leaf, subleaf, eax, ebx, ecx, edx);
    } else if (leaf == 0x80000001) {
        *ecx |= CPUID_EXT3_PERFCORE;
    } else if (leaf == LEAF_AMD_PERFMON && model->version == 2) {
        *eax = CPUID_8000_0022_EAX_PERFMON_V2;
        *ebx = model->general;
    }
}

/* Add to IA32_MISC_ENABLE. Without this bit, a debug store implies BTS. */
uint64_t x86_pmu_misc_enable(X86PMU *pmu)
{
    return pmu->model->has & HAS_DEBUG_STORE ? BIT(11) : 0;
}
