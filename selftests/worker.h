/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A worker is a process that sleeps until a test tells it to call a function,
 * so the test decides where it runs and what its events see. It holds none of
 * the test's descriptors, and exits when the test does.
 *
 * Errors are returned as -errno.
 */
#ifndef WORKER_H
#define WORKER_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <sys/prctl.h>
#include <sys/syscall.h>

#include "perf_test.h"

#define WORKER_TIMEOUT_MS	10000
#define WORKER_REQUEST_FD	3
#define WORKER_REPLY_FD		4
#define WORKER_AFTER_EXEC	"PERF_TEST_WORKER_AFTER_EXEC"

struct worker {
	pid_t pid;
	int pidfd;
	int request;
	int reply;
};

struct worker_request {
	int (*fn)(int arg);
	int arg;
	/* Without @fn: fork a worker that serves these pipes of @test. */
	pid_t test;
	int request;
	int reply;
};

static inline void worker_answer(int ret)
{
	if (write(WORKER_REPLY_FD, &ret, sizeof(ret)) != sizeof(ret))
		_exit(1);
}

/* An heir is not the test's child, so pipes are picked up through /proc. */
static inline void worker_connect(const struct worker_request *req)
{
	char path[64];

	syscall(__NR_close_range, WORKER_REQUEST_FD, ~0U, 0);
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", req->test, req->request);
	if (open(path, O_RDONLY) != WORKER_REQUEST_FD)
		_exit(1);
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", req->test, req->reply);
	if (open(path, O_WRONLY) != WORKER_REPLY_FD)
		_exit(1);
	worker_answer(getpid());
}

static inline void worker_serve(struct worker_request req)
{
	pid_t pid;

	signal(SIGCHLD, SIG_IGN);
	worker_connect(&req);
	while (read(WORKER_REQUEST_FD, &req, sizeof(req)) == sizeof(req)) {
		if (req.fn) {
			worker_answer(req.fn(req.arg));
			continue;
		}
		pid = fork();
		if (pid)
			worker_answer(pid < 0 ? -errno : 0);
		else
			worker_connect(&req);
	}
	_exit(0);
}

static inline int worker_await(int fd)
{
	struct pollfd pfd = { .fd = fd, .events = POLLIN };

	return poll(&pfd, 1, WORKER_TIMEOUT_MS) == 1 ? 0 : -ETIMEDOUT;
}

static inline int worker_result(struct worker *w)
{
	int ret = worker_await(w->reply);

	if (!ret && read(w->reply, &ret, sizeof(ret)) != sizeof(ret))
		return -EPIPE;
	return ret;
}

static inline int worker_send(struct worker *w, struct worker_request req)
{
	return write(w->request, &req, sizeof(req)) < 0 ? -errno : 0;
}

/* Starts @w on the caller's CPUs or, as its child and heir, on @parent's. */
static inline int worker_start(struct worker *w, struct worker *parent)
{
	struct worker_request req = { .test = getpid() };
	int request[2], reply[2], ret;

	*w = (struct worker){ .pidfd = -1, .request = -1, .reply = -1 };
	if (pipe(request) || pipe(reply))
		return -errno;
	req.request = request[0];
	req.reply = reply[1];
	w->request = request[1];
	w->reply = reply[0];

	if (parent) {
		ret = worker_send(parent, req) ?: worker_result(parent);
	} else {
		ret = fork();
		if (!ret)
			worker_serve(req);
		ret = ret < 0 ? -errno : 0;
	}
	w->pid = ret ?: worker_result(w);
	close(req.request);
	close(req.reply);
	if (w->pid < 0)
		return w->pid;

	w->pidfd = syscall(__NR_pidfd_open, w->pid, 0);
	return w->pidfd < 0 ? -errno : 0;
}

/* Has @w call @fn, and does not wait for it. */
static inline int worker_begin(struct worker *w, int (*fn)(int), int arg)
{
	return worker_send(w, (struct worker_request){ .fn = fn, .arg = arg });
}

/* Has @w call @fn, and returns what that returned. */
static inline int worker_call(struct worker *w, int (*fn)(int), int arg)
{
	return worker_begin(w, fn, arg) ?: worker_result(w);
}

/* Kills @w without running any more of its code, and waits until it is gone. */
static inline int worker_kill(struct worker *w)
{
	int ret = kill(w->pid, SIGKILL) ? -errno : worker_await(w->pidfd);

	close(w->pidfd);
	close(w->request);
	close(w->reply);
	return ret;
}

static inline int do_give_way(int unused)
{
	return sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}) ? -errno : 0;
}

/* Has the caller preempt @w whenever it wakes. A busy CPU would starve SCHED_IDLE. */
static inline int worker_outrank(struct worker *w)
{
	return take_precedence(true) ? worker_call(w, do_give_way, 0) : 0;
}

/* Functions for worker_call(), besides pin_to_cpu() and make_faults() */

static inline int do_prefault(int unused)
{
	return prefault();
}

/* Each rename is a PERF_RECORD_COMM of this size. */
#define RENAME_RECORD_SIZE	24

static inline int do_renames(int n)
{
	while (n--) {
		if (prctl(PR_SET_NAME, "worker"))
			return -errno;
	}
	return 0;
}

/* The worker lives on in a new image, where it can only be killed. */
static inline int do_exec(int unused)
{
	setenv(WORKER_AFTER_EXEC, "1", 1);
	execl("/proc/self/exe", "worker", NULL);
	return -errno;
}

/* As for a set-group-ID program, the kernel ends all of the task's events. */
static inline int exec_with_other_ids(int unused)
{
	return setegid(getgid() + 1) ? -errno : do_exec(0);
}

static inline const char *other_ids_missing(void)
{
	if (root_missing() || knob_read_int("/proc/sys/fs/suid_dumpable") == 1)
		return "needs root, and fs.suid_dumpable other than 1";
	return NULL;
}

static void __attribute__((constructor)) worker_after_exec(void)
{
	char byte;

	if (!getenv(WORKER_AFTER_EXEC))
		return;
	worker_answer(0);
	_exit(!!read(WORKER_REQUEST_FD, &byte, 1));
}

#endif /* WORKER_H */
