/* SPDX-License-Identifier: GPL-2.0 */
/* A load of many enabled page-fault events on one CPU. There is one at a time. */
#ifndef LOAD_H
#define LOAD_H

#define LOAD_FEW	20
#define LOAD_MANY	2000
#define LOAD_MAX	10000
#define LOAD_CGROUPS	2000

enum load_kind {
	ALONE,		/* each event is a group of its own */
	GROUPED,	/* in groups of 100 */
	MAPPED,		/* alone, and every other one has a user page */
	CGROUPS,	/* each is for a cgroup of its own */
};

struct load {
	const char *name;
	enum load_kind kind;
	int cpu;
	int events;
};

/* Does not return unless all the events count. */
void load_open(const struct load *load);
/* Opens them again if they have stopped, as on a stock kernel after each cycle. */
void load_renew(void);
/*
 * Closes them, and prints as stopped_NAME how many no longer counted, and as
 * skewed_NAME how many had a time_running other than their time_enabled.
 */
void load_close(void);

#endif
