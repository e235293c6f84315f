/* SPDX-License-Identifier: GPL-2.0 */
/* The cost of an @outage, a hotplug cycle or a suspend, with events open across it. */
#ifndef OUTAGE_H
#define OUTAGE_H

#include "load.h"

void measure_with_load(void (*outage)(void), const struct load *load, int rounds);
/*
 * With a cycles event on each CPU from @first to @last. On a stock kernel, the
 * cost includes opening them again, which is what it takes to go on counting.
 */
void measure_with_counters(void (*outage)(void), const char *name, int first, int last, int rounds);

#endif
