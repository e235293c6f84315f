// SPDX-License-Identifier: GPL-2.0-only
/* The NMI watchdog says so if it gets no counter. */
#include <fcntl.h>

#include "hotplug.h"

/* Turns the watchdog on and off again. Returns how many new kernel messages have @text. */
static int logged_when_enabled(const char *text)
{
	int n = 0, err, log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	char line[2048];
	ssize_t len;

	if (log < 0 || lseek(log, 0, SEEK_END) < 0)
		return -errno;
	err = knob_write("1", NMI_WATCHDOG) ?: knob_write("0", NMI_WATCHDOG);
	while ((len = read(log, line, sizeof(line) - 1)) > 0) {
		line[len] = '\0';
		n += !!strstr(line, text);
	}
	close(log);
	return err ?: n;
}

FIXTURE(watchdog) {
};

FIXTURE_SETUP(watchdog)
{
	if (knob_read_int(NMI_WATCHDOG) != 1)
		SKIP(return, "the NMI watchdog is off");
	SKIP_IF(return, whole_pmu_missing());
	if (!logged_when_enabled("consumes one hw-PMU counter"))
		SKIP(return, "the NMI watchdog uses no counter");
}

FIXTURE_TEARDOWN(watchdog)
{
	EXPECT_EQ(0, guard_restore());
}

TEST_F(watchdog, warns_of_a_cpu_that_has_no_free_counter)
{
	int hog;

	EXPECT_EQ(0, logged_when_enabled("No counter is free"));
	hog = hog_pmu(home_cpu());
	ASSERT_LE(0, hog);
	EXPECT_EQ(1, logged_when_enabled("No counter is free"));
	ASSERT_EQ(0, close(hog));
}

TEST_HARNESS_MAIN
