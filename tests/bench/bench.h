/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the benchmarks. Every helper ends the program if it fails. */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/internal.h"

#define GUEST_CPUS	4
#define HOME_CPU	0	/* where the benchmark runs */
#define OTHER_CPU	1
#define PLUG_CPU	2	/* goes offline */

#define CYCLES(...)	(&CYCLES_ATTR(__VA_ARGS__))
#define FAULTS(...)	(&FAULTS_ATTR(__VA_ARGS__))

/* One binary runs on both kernels. The stock one refuses the new attr bits. */
bool has_series(void);

int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int group);
long read_event(int fd);
/* Maps @pages of data after the user page. */
struct perf_event_mmap_page *map_ring(int fd, int pages, int prot);

/* cgroup.c */
int open_cgroup_event(struct perf_event_attr *attr, int n, int cpu);
void join_cgroup(int n);
void leave_cgroup(void);

void pin(int cpu);
void set_knob(const char *path, const char *value);
void set_online(bool online);
void cycle_cpu(void);
/* Sleeps while the kernel does the deferred work of what came before. */
void settle(void);

/* Takes one fault on each of @n pages; drop_pages() lets them fault again. */
char *map_pages(int n);
void touch_pages(const char *pages, int n);
void drop_pages(char *pages, int n);

/* Both sort @values. */
long median(long *values, int n);
long least(long *values, int n);
/* Prints one result for report.awk; @name is a printf() format. */
void figure(double value, const char *name, ...);

#endif
