// SPDX-License-Identifier: GPL-2.0
/* Events whose task or cgroup gets out of their reach: see target.h. */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "event.h"
#include "step.h"
#include "target.h"

#define CGROUP		CGROUP_ROOT "/target"
#define NOBODY		65534
#define PATIENCE_MS	60000

void exec_privileged(void)
{
	/* Not setegid(), which waits for threads that a worker's child does not have. */
	if (!syscall(__NR_setresgid, -1, NOBODY, -1))
		execl("/bin/true", "true", NULL);
}

/* Waits for its event, and outlives a child that execs. */
static void parent_of_exec(int opened)
{
	char byte;

	if (read(opened, &byte, 1) == 1 && !fork()) {
		exec_privileged();
		err(1, "cannot exec");
	}
	wait(NULL);
	pause();
	_exit(1);
}

static void start_exec(struct event *event)
{
	int opened[2];

	if (pipe(opened))
		err(1, "pipe");
	event->pid = fork();
	if (event->pid < 0)
		err(1, "fork");
	if (!event->pid)
		parent_of_exec(opened[0]);

	must(event_start(event, NULL), event->name);
	if (write(opened[1], "", 1) != 1)
		err(1, "write");
	close(opened[0]);
	close(opened[1]);
}

static void expect_report(struct event *event, enum total check, int want)
{
	struct pollfd pfd = { .fd = event->fd };
	struct observation seen;
	int error;

	poll(&pfd, 1, PATIENCE_MS);
	error = event_observe(event, &seen);
	expect(event, check, pfd.revents == want && !error, "poll() gives %#x, and read() %d",
	       pfd.revents, error);
	close(event->fd);
}

void step_losing_targets(void)
{
	struct group groups[1 + GUEST_CPUS] = {};
	struct event in_cgroup[GUEST_CPUS], inherited = {
		.name = "privileged exec",
		.attr = FAULTS_ATTR(.inherit = 1, .notify_state = 1, .read_format = FORMAT_TIMES),
		.cpu = -1,
		.group = &groups[GUEST_CPUS],
	};

	if (mkdir(CGROUP, 0755))
		err(1, "cannot make a cgroup");
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		in_cgroup[cpu] = (struct event){
			.name = "removed cgroup",
			.attr = FAULTS_ATTR(.allow_offline = 1, .notify_state = 1,
					    .pinned = one_in(2), .disabled = one_in(4),
					    .read_format = FORMAT_TIMES),
			.pid = -1,
			.cpu = cpu,
			.cgroup = CGROUP,
			.cpus = 1 << cpu,
			.group = &groups[cpu],
		};
		must(event_start(&in_cgroup[cpu], NULL), in_cgroup[cpu].name);
	}
	start_exec(&inherited);
	/* The kernel takes it offline later, from a workqueue. */
	if (rmdir(CGROUP))
		err(1, "cannot remove a cgroup");

	step();

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		expect_report(&in_cgroup[cpu], CGROUP_REPORTED, POLLHUP);
	expect_report(&inherited, EXEC_REPORTED, POLLERR);
	kill(inherited.pid, SIGKILL);
	waitpid(inherited.pid, NULL, 0);
}
