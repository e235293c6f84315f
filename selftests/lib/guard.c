// SPDX-License-Identifier: GPL-2.0-only
/* Put the machine back as it was, however a test ends. */
#include <poll.h>
#include <signal.h>

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "internal.h"

#define MAX_KNOBS	(CPU_SETSIZE + 32)

/*
 * The original value of each knob, in the order of the first changes. It is
 * shared with the guard, and an entry is complete before its knob changes, so
 * that the test can be killed at any point.
 */
static struct undo_log {
	int nr;
	struct undo {
		char path[PATH_LEN];
		char value[VALUE_LEN];
		bool is_dir;
	} entry[MAX_KNOBS];
} *undo_log;

static int undo_one(const struct undo *undo)
{
	char value[VALUE_LEN];
	int err;

	if (undo->is_dir)
		return rmdir(undo->path) && errno != ENOENT ? -errno : 0;

	/* An RTC alarm that is not set reads as empty, and is cleared with a 0. */
	err = read_choice(undo->path, value, sizeof(value));
	if (!err && strcmp(value, undo->value))
		err = write_file(undo->path, *undo->value ? undo->value : "0");
	return err;
}

int guard_restore(void)
{
	int err, tries, ret = 0;

	for (; undo_log && undo_log->nr; undo_log->nr--) {
		struct undo *undo = &undo_log->entry[undo_log->nr - 1];

		/* A cgroup can still be busy, or a hotplug failure armed. */
		for (tries = 100; (err = undo_one(undo)) && tries; tries--)
			usleep(10000);
		if (err) {
			dprintf(STDERR_FILENO, "# cannot restore %s: %s\n",
				undo->path, strerror(-err));
			ret = err;
		}
	}
	return ret;
}

/* Each guard holds this lock for as long as it lives. */
static int guard_lock(void)
{
	int fd = open(CPU_DIR, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return or_errno(fd);
}

/* The program's exit means that the machine is as it was. */
static void __attribute__((destructor)) guard_wait(void)
{
	if (!undo_log && !geteuid())
		close(guard_lock());
}

static void watch(int owner, int ready, int (*undo)(void))
{
	struct pollfd gone = { .fd = owner, .events = POLLIN };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	close(ready);
	while (poll(&gone, 1, -1) < 1)
		;
	_exit(!!undo());
}

/* Starts a process, outside the caller's group, that calls @undo once @owner has gone. */
int after_exit_of(pid_t owner, int (*undo)(void))
{
	int ready[2], ret, pidfd = or_errno(syscall(__NR_pidfd_open, owner, 0));
	char byte;

	if (pidfd < 0)
		return pidfd;
	ret = or_errno(pipe(ready));
	if (ret)
		goto close_pidfd;

	/* A fork() without an exit signal, which the test's wait() ignores. */
	ret = or_errno(syscall(__NR_clone, 0, 0, 0, 0, 0));
	if (!ret)
		watch(pidfd, ready[1], undo);

	close(ready[1]);
	while (read(ready[0], &byte, 1) < 0 && errno == EINTR)
		;
	close(ready[0]);
close_pidfd:
	close(pidfd);
	return ret < 0 ? ret : 0;
}

int guard_start(void)
{
	struct undo_log *log;
	int lock, err;

	if (undo_log)
		return 0;

	lock = guard_lock();
	if (lock < 0)
		return lock;
	log = mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE,
		   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (log == MAP_FAILED) {
		err = -errno;
	} else {
		undo_log = log;
		err = after_exit_of(getpid(), guard_restore);
	}
	close(lock);
	if (err) {
		undo_log = NULL;
		return err;
	}

	/* The kernel lowers this by itself if a test's samples take too long. */
	err = guard_keep(MAX_SAMPLE_RATE);
	if (err)
		return err == -ENOENT ? 0 : err;

	/*
	 * It may have done so already, and would then throttle exact samples.
	 * The write is refused if perf_cpu_time_max_percent has fixed the rate.
	 */
	if (knob_read_int(MAX_SAMPLE_RATE) < 100000)
		err = knob_write("100000", MAX_SAMPLE_RATE);
	return err == -EINVAL ? 0 : err;
}

/* Returns the index of the entry for @path, which it adds if need be. */
static int undo_save(const char *path, bool is_dir)
{
	int i, err = guard_start();
	struct undo *undo;

	if (err)
		return err;
	for (i = 0; i < undo_log->nr; i++) {
		if (!strcmp(undo_log->entry[i].path, path))
			return i;
	}
	if (i == MAX_KNOBS)
		return -ENOSPC;

	undo = &undo_log->entry[i];
	if (is_dir)
		err = access(path, F_OK) ? 0 : -EEXIST;
	else
		err = read_choice(path, undo->value, sizeof(undo->value));
	if (err)
		return err;
	snprintf(undo->path, sizeof(undo->path), "%s", path);
	undo->is_dir = is_dir;
	__atomic_store_n(&undo_log->nr, i + 1, __ATOMIC_RELEASE);
	return i;
}

int guard_mkdir(const char *path)
{
	int i = undo_save(path, true);

	return i < 0 ? i : or_errno(mkdir(path, 0755));
}

int guard_keep(const char *path)
{
	int i = undo_save(path, false);

	return i < 0 ? i : 0;
}

int guard_write(const char *path, const char *value)
{
	int err, i = undo_save(path, false);

	if (i < 0)
		return i;
	err = write_file(path, value);
	if (!err && i == undo_log->nr - 1 && !strcmp(value, undo_log->entry[i].value))
		undo_log->nr = i;
	return err;
}
