// SPDX-License-Identifier: GPL-2.0
/* terminal COMMAND...: run it on a terminal of its own, at which standard input is typed. */
#include <err.h>
#include <poll.h>
#include <pty.h>
#include <unistd.h>

#include <sys/wait.h>

static int copy(int from, int to)
{
	char buf[512];
	ssize_t len = read(from, buf, sizeof(buf));

	return len > 0 && write(to, buf, len) == len;
}

int main(int argc, char **argv)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN }, { -1, POLLIN } };
	pid_t pid = forkpty(&fds[1].fd, NULL, NULL, NULL);
	int status;

	if (pid < 0)
		err(125, "forkpty");
	if (!pid) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	while (poll(fds, 2, -1) > 0) {
		if (fds[0].revents && !copy(STDIN_FILENO, fds[1].fd))
			fds[0].fd = -1;
		if (fds[1].revents && !copy(fds[1].fd, STDOUT_FILENO))
			break;
	}
	if (waitpid(pid, &status, 0) < 0)
		err(125, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
