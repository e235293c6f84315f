// SPDX-License-Identifier: GPL-2.0
/* Numbered cgroups, which are made on first use and last as long as the guest. */
#include <sys/mount.h>
#include <sys/stat.h>

#include "bench.h"
#include "hotplug_cgroup.h"

static const char *cgroup_path(int n)
{
	static char path[PATH_LEN];

	if (access(CGROUP_ROOT "/cgroup.procs", F_OK) &&
	    mount("none", CGROUP_ROOT, "cgroup", 0, "perf_event"))
		err(1, "mounting %s", CGROUP_ROOT);
	snprintf(path, sizeof(path), CGROUP_ROOT "/%d", n);
	if (mkdir(path, 0755) && errno != EEXIST)
		err(1, "%s", path);
	return path;
}

int open_cgroup_event(struct perf_event_attr *attr, int n, int cpu)
{
	int fd = cgroup_event_open(attr, cgroup_path(n), cpu);

	if (fd < 0)
		errx(1, "opening an event for cgroup %d: %s", n, strerror(-fd));
	return fd;
}

void join_cgroup(int n)
{
	if (cgroup_enter(cgroup_path(n)))
		errx(1, "cannot join cgroup %d", n);
}

void leave_cgroup(void)
{
	if (cgroup_enter(CGROUP_ROOT))
		errx(1, "cannot join the root cgroup");
}
