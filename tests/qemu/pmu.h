/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef I386_TCG_PMU_H
#define I386_TCG_PMU_H

typedef enum {
    X86_PMU_NOT_MINE,
    X86_PMU_DONE,
    X86_PMU_FAULT,
} X86PMUResult;

void x86_pmu_realize(X86CPU *cpu);
void x86_pmu_cpuid(X86PMU *pmu, uint32_t leaf, uint32_t subleaf,
                   uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
X86PMUResult x86_pmu_rdmsr(X86PMU *pmu, uint32_t msr, uint64_t *val);
X86PMUResult x86_pmu_wrmsr(X86PMU *pmu, uint32_t msr, uint64_t val);
X86PMUResult x86_pmu_rdpmc(X86PMU *pmu, uint32_t index, uint64_t *val);
void x86_pmu_lvt_written(X86PMU *pmu);
void x86_pmu_set_c2(X86PMU *pmu, bool in_c2);
uint64_t x86_pmu_misc_enable(X86PMU *pmu);
uint64_t x86_pmu_tsc(void);

#endif
