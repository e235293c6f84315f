/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of sampling and tracing event that the cases try, and how to tell that one works. */
#ifndef SOURCE_H
#define SOURCE_H

#include "lib/internal.h"

/*
 * The work before an outage and that after it are different functions. So no
 * sample, branch or trace that is left over from before can count for after.
 */
enum phase { BEFORE, AFTER };

/* Each function is aligned to this, and is no longer. */
#define WORK_SIZE	128

unsigned long work_address(enum phase phase);
/* What it keeps in a register: on x86, in RDX. */
unsigned long work_mark(enum phase phase);
/* Makes @calls indirect calls to it, each of about a microsecond. */
void work(enum phase phase, int calls);

struct probe {
	const struct source *source;
	struct perf_event_attr attr;
	int cpu;	/* where the work runs */
	bool task;	/* whether the event is this task's, or that CPU's */
	int fd;
	struct ring ring;
	unsigned char *aux;
};

struct source {
	/* Fills in probe::attr, or gives a reason to skip. */
	const char *(*choose)(struct probe *probe);
	/* Runs the work, on the CPU that the caller is on, and looks for it in the output. */
	bool (*sees_work)(struct probe *probe, enum phase phase);
	/* The protection of its AUX area, if it has one. */
	int aux;
	/* Its event on a CPU that goes offline is detached, and does not become dormant. */
	bool detaches;
};

/* The first two run in a guest too. They show that what the others share with them is right. */
extern const struct source cycles, test_aux, pebs, pebs_regs, lbr, ibs_op, ibs_fetch, intel_pt;

/* Opens, maps and enables the event. Gives 0 or -errno. */
int probe_open(struct probe *probe);
void probe_close(struct probe *probe);
bool probe_works(struct probe *probe, enum phase phase);

#endif
