// SPDX-License-Identifier: GPL-2.0-only
/* Suspend or hibernate the machine, if the user has asked for that. */
#include "internal.h"

#define WAKE_ALARM	"/sys/class/rtc/rtc0/wakealarm"
#define WAKEUP_COUNT	"/sys/power/wakeup_count"

/* The kind of sleep; empty if the user has not opted in. */
static const char *sleep_state(void)
{
	return getenv("PERF_TEST_SLEEP") ?: "";
}

static bool hibernating(void)
{
	return !strcmp(sleep_state(), "disk");
}

bool suspends_to_idle(void)
{
	return !strcmp(sleep_state(), "idle");
}

static bool suspends_to_ram(void)
{
	return !strcmp(sleep_state(), "mem");
}

static bool opted_in(void)
{
	return hibernating() || suspends_to_idle() || suspends_to_ram();
}

int choose_suspend_to_idle(void)
{
	return opted_in() ? or_errno(setenv("PERF_TEST_SLEEP", "idle", 1)) : 0;
}

static bool offers(const char *path, const char *choice)
{
	char choices[VALUE_LEN];

	return !read_file(AT_FDCWD, path, choices, sizeof(choices)) && strstr(choices, choice);
}

const char *suspend_missing(void)
{
	char alarm[VALUE_LEN];

	if (!getenv("PERF_TEST_SLEEP"))
		return "set PERF_TEST_SLEEP=mem, idle or disk to let this test suspend the machine";
	if (!opted_in())
		return PROBE_FAILED "PERF_TEST_SLEEP must be mem, idle or disk, or else unset";
	if (hibernating() && !offers("/sys/power/state", "disk"))
		return "no hibernation";
	if (suspends_to_idle() && !offers("/sys/power/state", "freeze"))
		return "no suspend to idle";
	if (suspends_to_ram() && !offers("/sys/power/mem_sleep", "deep"))
		return "no suspend to RAM";
	if (read_file(AT_FDCWD, WAKE_ALARM, alarm, sizeof(alarm)))
		return "no RTC alarm to wake the machine";
	if (*alarm)
		return "the RTC alarm, which would wake the machine, is in use";
	return root_missing();
}

/* Makes the next suspend fail if the alarm rings first, or nothing would end it. */
static int heed_wakeups(void)
{
	char count[VALUE_LEN];
	int err = read_file(AT_FDCWD, WAKEUP_COUNT, count, sizeof(count)) ?:
		  write_file(WAKEUP_COUNT, count);

	/* There was a wakeup in between. */
	return err == -EINVAL ? -EBUSY : err;
}

static int sleep_with_alarm(int seconds)
{
	char value[VALUE_LEN];
	int err;

	snprintf(value, sizeof(value), "+%d", seconds);
	err = suspends_to_idle() ? heed_wakeups() : 0;
	if (!err)
		err = knob_write(value, WAKE_ALARM);
	if (err)
		return err;
	err = write_file("/sys/power/state", suspends_to_idle() ? "freeze" : sleep_state());
	return write_file(WAKE_ALARM, "0") ?: err;
}

int suspend_cycle(void)
{
	int seconds = hibernating() ? 60 : suspends_to_idle() ? 3 : 5, tries = 3, err = 0;

	if (!opted_in())
		return -EPERM;
	if (!access("/sys/power/pm_test", F_OK))
		err = knob_write("none", "/sys/power/pm_test");
	if (!err && suspends_to_ram())
		err = knob_write("deep", "/sys/power/mem_sleep");
	if (err)
		return err;

	/* An alarm that rings on the way down aborts the suspend. */
	while ((err = sleep_with_alarm(seconds)) == -EBUSY && --tries)
		seconds *= 3;
	return err;
}
