// SPDX-License-Identifier: GPL-2.0
/* The cost of a context switch, between two tasks that yield to each other. */
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench.h"
#include "load.h"
#include "meter.h"

#define YIELDS	50	/* few enough that most batches see no tick */

/* A stock kernel is slow enough beside many events for every batch of YIELDS to see a tick. */
static int yields = YIELDS;

static long switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nivcsw;
}

static void time_yields(const char *name)
{
	struct meter meter = {};

	for (int tries = 0; meter.rounds < MAX_ROUNDS; tries++) {
		long before = switches();

		meter_start(&meter);
		for (int i = 0; i < yields; i++)
			sched_yield();
		meter_stop(&meter);

		/* The scheduler is free to pick the same task again. */
		if (switches() - before != yields)
			meter.rounds--;
		if (tries > 10 * MAX_ROUNDS)
			errx(1, "%s: sched_yield() does not switch tasks", name);
	}
	meter_report(&meter, name, 2 * yields);
}

/* Task 0 measures and exits; task 1 yields until killed. */
static pid_t spawn(int task, const char *name, void (*prepare)(int task))
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;

	if (prepare)
		prepare(task);
	while (task)
		sched_yield();
	time_yields(name);
	exit(0);
}

static void measure(const char *name, void (*prepare)(int task))
{
	pid_t peer = spawn(1, name, prepare);
	int status;

	waitpid(spawn(0, name, prepare), &status, 0);
	if (status)
		errx(1, "%s: the measuring task failed", name);
	kill(peer, SIGKILL);
	waitpid(peer, NULL, 0);
}

static void open_own(int task)
{
	open_event(CYCLES(), 0, -1, -1);
}

/* An event that is not on the PMU would make for a cheap switch. */
static void close_counted(int fd)
{
	if (read_event(fd) < MAX_ROUNDS * yields * 100)
		errx(1, "an event did not count the switches");
	close(fd);
}

/* Both tasks take faults as they start, which only the first one's cgroup counts. */
static void measure_beside(const char *name, int events)
{
	int fd;

	load_open(&(struct load){ name, ALONE, HOME_CPU, events });
	fd = open_cgroup_event(FAULTS(), 0, HOME_CPU);
	measure(name, join_cgroup);
	load_close();
	if (!read_event(fd))
		errx(1, "%s: the cgroup's event did not count", name);
	close(fd);
}

/* With an argument, it leaves out what needs cgroups and so would change the machine. */
int main(int argc, char **argv)
{
	int fd, other;

	pin(HOME_CPU);

	/* The hooks in the scheduler outlast the last event by a second. */
	sleep(2);
	measure("switch_bare", NULL);
	measure("switch_task", open_own);

	fd = open_event(CYCLES(.inherit = 1), 0, -1, -1);
	measure("switch_inherit", NULL);
	close_counted(fd);
	if (argc > 1)
		return 0;

	fd = event_open(CYCLES(.inherit = 1, .pinned = 1, .notify_state = 1), 0, -1, -1);
	figure(fd >= 0, "notify_state");
	if (fd == -EINVAL)
		fd = open_event(CYCLES(.inherit = 1, .pinned = 1), 0, -1, -1);
	if (fd < 0)
		errx(1, "opening an event with notify_state: %s", strerror(-fd));
	measure("switch_pinned", NULL);
	close_counted(fd);

	fd = open_cgroup_event(CYCLES(), 0, HOME_CPU);
	other = open_cgroup_event(CYCLES(), 1, HOME_CPU);
	measure("switch_cgroup", join_cgroup);
	close_counted(fd);
	close_counted(other);

	measure_beside("switch_beside_0", 0);
	yields = 1;
	measure_beside("switch_beside_20", LOAD_FEW);
	measure_beside("switch_beside_2000", LOAD_MANY);
	return 0;
}
