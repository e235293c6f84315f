/* SPDX-License-Identifier: GPL-2.0 */
/* Events of the main process, on every CPU, whose counts are known. */
#ifndef STRESS_WITNESS_H
#define STRESS_WITNESS_H

#include <stdbool.h>

/* These two need every CPU online, and no worker. */
void witnesses_init(void);
/* Has @spared do without some or all of its witnesses, and opens the rest. */
void witnesses_arrange(int spared);

/* @resumed says that @cpu has been away since the last check of it. */
void witnesses_check(int cpu, bool resumed);

#endif /* STRESS_WITNESS_H */
