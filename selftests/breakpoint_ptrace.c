// SPDX-License-Identifier: GPL-2.0-only
/* A debugger's watchpoint ends when the debugger removes it, or its task execs. */
#include <elf.h>

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "hotplug.h"

#define AS_PROGRAM	"--write"

/* Sets or removes a watchpoint for writes to the first 4 bytes of watchable(). */
static int watch(pid_t pid, bool on)
{
#if defined(__x86_64__)
	return ptrace(PTRACE_POKEUSER, pid, offsetof(struct user, u_debugreg[0]), watchable()) ?:
	       ptrace(PTRACE_POKEUSER, pid, offsetof(struct user, u_debugreg[7]), 0xd0000L | on);
#elif defined(__aarch64__)
	struct {
		__u64 info, addr, ctrl;
	} state = { .addr = (unsigned long)watchable(), .ctrl = 0x1f4 | on };
	struct iovec iov = { &state, sizeof(state) };

	return ptrace(PTRACE_SETREGSET, pid, NT_ARM_HW_WATCH, &iov);
#else
	errno = EOPNOTSUPP;
	return -1;
#endif
}

/* Lets the child run, and returns its next wait status. */
static int resume(pid_t pid)
{
	int status;

	return ptrace(PTRACE_CONT, pid, NULL, NULL) || waitpid(pid, &status, 0) < 0 ? -1 : status;
}

enum ending { NONE, REMOVAL, EXEC };

static void write_after(struct __test_metadata *_metadata, enum ending ending)
{
	char address[32];
	int status, err;
	pid_t pid;

	SKIP_IF(return, attr_missing(&WATCHPOINT_ATTR()));
	snprintf(address, sizeof(address), "%p", watchable());
	pid = fork();
	ASSERT_LE(0, pid);
	if (!pid) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) || raise(SIGSTOP))
			_exit(1);
		if (ending == EXEC)
			_exit(execl("/proc/self/exe", "tracee", AS_PROGRAM, address, NULL));
		_exit(write_watchable(1));
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	if (!WIFSTOPPED(status))
		SKIP(return, "may not use ptrace()");
	ASSERT_EQ(0, ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC));
	err = watch(pid, true);
	if (err && errno == EOPNOTSUPP)
		SKIP(return, "knows the debug registers of x86-64 and arm64 only");
	ASSERT_EQ(0, err);

	if (ending == REMOVAL)
		ASSERT_EQ(0, watch(pid, false));
	if (ending == EXEC)
		ASSERT_EQ(PTRACE_EVENT_EXEC, resume(pid) >> 16);
	EXPECT_EQ(ending == NONE ? W_STOPCODE(SIGTRAP) : 0, resume(pid));
}

TEST(ends_when_it_is_removed)
{
	write_after(_metadata, NONE);
	write_after(_metadata, REMOVAL);
}

TEST(ends_at_exec)
{
	write_after(_metadata, NONE);
	write_after(_metadata, EXEC);
}

int main(int argc, char **argv)
{
	/* The new program has to write to the address that was watched. */
	if (argc == 3 && !strcmp(argv[1], AS_PROGRAM))
		_exit(strtoul(argv[2], NULL, 16) != (unsigned long)watchable() ||
		      write_watchable(1));
	return test_harness_run(argc, argv);
}
