// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * "-device c2" gives the CPUs an ACPI idle state that is deeper than HLT. Linux
 * needs one to stop its tick and its timekeeping in suspend to idle, as it does
 * on a laptop. A CPU enters the state by reading a port.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "hw/acpi/acpi_aml_interface.h"
#include "hw/boards.h"
#include "hw/isa/isa.h"
#include "qapi/error.h"
#include "system/tcg.h"
#include "pmu.h"

#define PORT        0x520
/* So long that no governor chooses the state. Suspend to idle ignores it. */
#define LATENCY_US  100000000

#define TYPE_C2     "c2"
OBJECT_DECLARE_SIMPLE_TYPE(C2State, C2)

struct C2State {
    ISADevice parent;
    MemoryRegion port;
};

static uint64_t port_read(void *opaque, hwaddr addr, unsigned size)
{
    /* The monitor can read a port too. */
    if (current_cpu) {
        x86_pmu_set_c2(cpu_env(current_cpu)->pmu, true);
        cpu_interrupt(current_cpu, CPU_INTERRUPT_HALT);
    }
    return 0;
}

static void port_write(void *opaque, hwaddr addr, uint64_t val, unsigned size)
{
}

static const MemoryRegionOps port_ops = {
    .read = port_read,
    .write = port_write,
};

/* Linux adds C1 by itself. */
static Aml *idle_states(void)
{
    /* A generic register descriptor for one byte of I/O, and the end tag. */
    uint8_t reg[17] = { 0x82, 12, 0, AML_AS_SYSTEM_IO, 8, [15] = 0x79 };
    Aml *state = aml_package(4), *states = aml_package(2);

    stq_le_p(reg + 7, PORT);
    aml_append(state, aml_buffer(sizeof(reg), reg));
    aml_append(state, aml_int(2)); /* the type */
    aml_append(state, aml_int(LATENCY_US));
    aml_append(state, aml_int(0)); /* the power */

    aml_append(states, aml_int(1));
    aml_append(states, state);
    return states;
}

static void build_aml(AcpiDevAmlIf *dev, Aml *scope)
{
    for (int i = 0; i < current_machine->smp.max_cpus; i++) {
        Aml *cpu = aml_scope("\\_SB.CPUS.C%03X", i);

        aml_append(cpu, aml_name_decl("_CST", idle_states()));
        aml_append(scope, cpu);
    }
}

static void realize(DeviceState *dev, Error **errp)
{
    C2State *s = C2(dev);

    if (!tcg_enabled()) {
        error_setg(errp, "only an emulated CPU can enter C2");
        return;
    }
    memory_region_init_io(&s->port, OBJECT(s), &port_ops, s, TYPE_C2, 1);
    isa_register_ioport(ISA_DEVICE(s), &s->port, PORT);
}

static void class_init(ObjectClass *class, void *unused)
{
    DEVICE_CLASS(class)->realize = realize;
    ACPI_DEV_AML_IF_CLASS(class)->build_dev_aml = build_aml;
}

static const TypeInfo types[] = {
    {
        .name = TYPE_C2,
        .parent = TYPE_ISA_DEVICE,
        .instance_size = sizeof(C2State),
        .class_init = class_init,
        .interfaces = (InterfaceInfo[]) { { TYPE_ACPI_DEV_AML_IF }, { } },
    },
};

DEFINE_TYPES(types)
