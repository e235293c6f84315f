/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of probes and tracepoints have in common. */
#ifndef TRACING_H
#define TRACING_H

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <linux/mount.h>

#include "perf_test.h"

/* The config of a kprobe or uprobe. */
#define ON_ENTRY	0
#define ON_RETURN	1

#define KPROBE_ATTR(config, symbol, ...)				\
	EVENT_ATTR(pmu_type("kprobe"), config, .kprobe_func = (uintptr_t)(symbol), __VA_ARGS__)

static inline const char *kprobe_missing(const char *symbol)
{
	if (pmu_type("kprobe") < 0)
		return "needs CONFIG_KPROBE_EVENTS";
	return root_missing() ?: attr_missing(&KPROBE_ATTR(ON_ENTRY, symbol));
}

/*
 * Mounts a file system of this @type nowhere, so that it goes away with the process, and
 * gives the @path of @name in it. A guard can use that path if it is started afterwards.
 */
static inline int path_in_new_mount(char path[PATH_MAX], const char *type, const char *name)
{
	int root = -1, err, fs = syscall(__NR_fsopen, type, 0);

	if (fs < 0)
		return -errno;
	if (!syscall(__NR_fsconfig, fs, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = syscall(__NR_fsmount, fs, 0, 0);
	err = root < 0 ? -errno : 0;
	close(fs);
	snprintf(path, PATH_MAX, "/proc/self/fd/%d/%s", root, name);
	return err;
}

#endif /* TRACING_H */
