// SPDX-License-Identifier: GPL-2.0
/* Cases that behave as the test of the kit needs them to. */
#include "hotplug.h"
#include "lib/internal.h"

TEST(passes)
{
}

TEST(fails)
{
	EXPECT_EQ(1, 2);
}

TEST(skips)
{
	SKIP(return, "needs a unicorn");
}

/* It only says how it would. */
TEST(sleeps)
{
	SKIP_IF(return, suspend_missing());
	TH_LOG("would sleep: %s", getenv("PERF_TEST_SLEEP"));
}

TEST(sleeps_or_skips)
{
	SKIP_IF(return, suspend_missing() ?: "needs a unicorn");
}

/* With a CPU offline, until the test lets it go. */
TEST(waits)
{
	SKIP_IF(return, hotplug_missing(1));
	ASSERT_EQ(0, cpu_offline(other_cpu(0)));
	ASSERT_EQ(0, write_file("/dev/kmsg", "<4>about to wait\n"));
	close(creat("waiting", 0600));
	while (access("go", F_OK))
		usleep(50000);
}

/* Each line goes to the kernel's log, and to this case's output. */
TEST(tells)
{
	FILE *messages = fopen("messages", "r");
	char line[256];

	ASSERT_NE(NULL, messages);
	while (fgets(line, sizeof(line), messages)) {
		ASSERT_EQ(0, write_file("/dev/kmsg", line));
		ksft_print_msg("%s", line);
	}
}

TEST(leaves_a_cpu_offline)
{
	ASSERT_EQ(0, write_file(CPU_DIR "/cpu3/online", "0"));
}

TEST_HARNESS_MAIN
