// SPDX-License-Identifier: GPL-2.0
/* The cost of fdinfo, poll(), epoll and fork() with many events, and with ten times as many. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench.h"
#include "meter.h"

#define FEW	200
#define MANY	(10 * FEW)
#define ROUNDS	7
#define MARK	100	/* more faults than a fork takes */

static struct pollfd polled[MANY];
static int fds[MANY], epoll_fd;
static bool series;
static char *page;

static void measure(const char *feature, int n, void (*operation)(int n))
{
	struct meter meter = { .machine = true };
	char name[64];

	while (meter.rounds < ROUNDS) {
		settle();
		meter_start(&meter);
		operation(n);
		meter_stop(&meter);
	}
	snprintf(name, sizeof(name), "%s_%d", feature, n);
	meter_report(&meter, name, 1);
}

static void read_fdinfos(int n)
{
	for (int i = 0; i < n; i++) {
		if (!*event_fdinfo(fds[i], series ? "state" : "flags"))
			errx(1, "event %d has no fdinfo", i);
	}
}

static void poll_idle(int n)
{
	if (poll(polled, n, 1))
		errx(1, "poll() did not time out");
}

static void fault(void)
{
	drop_pages(page, 1);
	touch_pages(page, 1);
}

static void poll_wake(int n)
{
	fault();
	if (poll(polled, n, 1000) != n || polled[n - 1].revents != POLLIN)
		errx(1, "poll() did not report every sample");
}

static void epoll_open(int n)
{
	epoll_fd = epoll_create1(0);
	for (int i = 0; i < n; i++) {
		struct epoll_event event = { .events = EPOLLIN };

		if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fds[i], &event))
			err(1, "epoll_ctl");
	}
}

static void epoll_add(int n)
{
	epoll_open(n);
	close(epoll_fd);
}

static void epoll_wake(int n)
{
	static struct epoll_event ready[MANY];

	fault();
	if (epoll_wait(epoll_fd, ready, n, 1000) != n || ready[n - 1].events != EPOLLIN)
		errx(1, "epoll did not report every sample");
}

/* The events sample only once this task has moved to their CPU. */
static int descriptors(int n)
{
	for (int i = 0; i < n; i++) {
		fds[i] = open_event(FAULTS(.sample_period = 1, .wakeup_events = 1,
					   .notify_state = series), 0, OTHER_CPU, -1);
		map_ring(fds[i], 1, PROT_READ);
		polled[i] = (struct pollfd){ .fd = fds[i], .events = POLLIN };
	}
	measure("fdinfo", n, read_fdinfos);
	measure("poll", n, poll_idle);
	measure("epoll_add", n, epoll_add);
	pin(OTHER_CPU);
	measure("poll_wake", n, poll_wake);
	epoll_open(n);
	measure("epoll_wake", n, epoll_wake);
	return 0;
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void read_one_fdinfo(int n)
{
	read_fdinfos(1);
}

/* The fdinfo of one event that @n threads have inherited. */
static int copies(int n)
{
	pthread_attr_t attr;
	pthread_t thread;

	fds[0] = open_event(FAULTS(.inherit = 1), 0, -1, -1);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 1 << 16);
	for (int i = 0; i < n; i++) {
		if (pthread_create(&thread, &attr, idle, NULL))
			errx(1, "cannot create thread %d", i);
	}
	measure("fdinfo_copies", n, read_one_fdinfo);
	return 0;
}

static int nothing(int unused)
{
	return 0;
}

static int mark(int cpu)
{
	return make_faults_on(cpu, MARK);
}

static void run_child(int (*fn)(int), int arg)
{
	if (in_child(fn, arg))
		errx(1, "a child failed");
}

static void fork_and_wait(int n)
{
	run_child(nothing, 0);
}

/* Lets @worker run until it stops itself. */
static void resume(pid_t worker)
{
	int status;

	if (kill(worker, SIGCONT) || waitpid(worker, &status, WUNTRACED) < 0 || !WIFSTOPPED(status))
		errx(1, "the worker failed");
}

/* As with perf's workload, the task that forks does not hold the descriptors. */
static void forks(const char *feature, int n, int cpu, bool ring)
{
	static long before[MANY];
	pid_t worker = fork();
	void *map = NULL;

	if (worker < 0)
		err(1, "fork");
	if (!worker) {
		raise(SIGSTOP);
		measure(feature, n, fork_and_wait);
		raise(SIGSTOP);
		run_child(mark, OTHER_CPU);
		raise(SIGSTOP);
		_exit(0);
	}
	waitpid(worker, NULL, WUNTRACED);

	for (int i = 0; i < n; i++) {
		fds[i] = open_event(FAULTS(.inherit = 1), worker, cpu, -1);
		if (ring && !i)
			map = map_ring(fds[0], 1, PROT_READ);
		else if (ring && ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[0]))
			err(1, "sharing a ring buffer");
	}
	resume(worker);
	for (int i = 0; i < n; i++)
		before[i] = read_event(fds[i]);
	resume(worker);
	for (int i = 0; i < n; i++) {
		if (read_event(fds[i]) < before[i] + MARK)
			errx(1, "%s: event %d was not inherited", feature, i);
		close(fds[i]);
	}
	if (map)
		munmap(map, 2 * getpagesize());
	kill(worker, SIGKILL);
	waitpid(worker, NULL, 0);
}

int main(void)
{
	struct rlimit files = { 2 * MANY, 2 * MANY };

	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setrlimit");
	pin(HOME_CPU);
	meter_open_machine();
	series = has_series();
	page = map_pages(1);

	forks("fork", 0, -1, false);
	for (int n = FEW; n <= MANY; n *= 10) {
		run_child(descriptors, n);
		run_child(copies, n);
		forks("fork", n, -1, false);
		forks("fork_bound", n, OTHER_CPU, false);
		/* perf record gives the events of a CPU one ring buffer. */
		forks("fork_ring", n, OTHER_CPU, true);
	}
	return 0;
}
