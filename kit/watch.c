// SPDX-License-Identifier: GPL-2.0
/*
 * watch [SECONDS PROGRAM ARGUMENT...] </dev/kmsg
 *
 * Runs PROGRAM out of the terminal's reach, and adds these lines to its output:
 *
 *   @@ kernel LEVEL TEXT	each kernel message, as it comes
 *   @@ end STATUS		the program has ended
 *   @@ hung SECONDS		or it has not; it is left alone, and so is its guard
 *
 * Without arguments, it only passes over the messages so far.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <sys/wait.h>

/* A record is "priority,sequence,time,flags;text\n", and then lines that name its device. */
static void copy_messages(void)
{
	char record[8192], *text;
	ssize_t len;

	while ((len = read(STDIN_FILENO, record, sizeof(record) - 1)) > 0 ||
	       (len < 0 && errno == EPIPE)) {
		if (len < 0) {
			dprintf(STDOUT_FILENO, "\n@@ kernel 4 (messages were lost)\n");
			continue;
		}
		record[len] = '\0';
		record[strcspn(record, "\n")] = '\0';
		text = strchr(record, ';');
		/* The program may be in the middle of a line. */
		if (text)
			dprintf(STDOUT_FILENO, "\n@@ kernel %d %s\n", atoi(record) & 7, text + 1);
	}
}

static pid_t start(char **argv)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;

	setsid();
	for (int sig = 1; sig < NSIG; sig++)
		signal(sig, SIG_DFL);
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
		err(127, "/dev/null");
	execv(argv[0], argv);
	err(127, "cannot execute the program");
}

/* This clock leaves out the time that the machine sleeps. */
static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN }, { -1, POLLIN } };
	long deadline, left;
	int status;
	pid_t pid;

	if (argc < 3)
		return lseek(STDIN_FILENO, 0, SEEK_END) < 0;

	if (dup2(STDOUT_FILENO, STDERR_FILENO) < 0 || fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK))
		err(1, "setting up");
	deadline = now_ms() + atol(argv[1]) * 1000;
	pid = start(argv + 2);
	fds[1].fd = syscall(__NR_pidfd_open, pid, 0);
	if (fds[1].fd < 0)
		err(1, "pidfd_open");

	while (!fds[1].revents && (left = deadline - now_ms()) > 0) {
		poll(fds, 2, left);
		copy_messages();
	}
	if (waitpid(pid, &status, WNOHANG) == pid)
		dprintf(STDOUT_FILENO, "\n@@ end %d\n",
			WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	else
		dprintf(STDOUT_FILENO, "\n@@ hung %s\n", argv[1]);
	return 0;
}
