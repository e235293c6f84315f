// SPDX-License-Identifier: GPL-2.0-only
/* The example agent of the documentation keeps count through whatever stops its events. */
#include "dormant.h"
#include "hotplug.h"
#include "notify.h"
#include "test_pmu.h"

int agent_main(int argc, char **argv);

FIXTURE(agent) {
	const char *pmu;
	int cpu;
	pid_t pid;
	int input;
	FILE *output;
};

FIXTURE_SETUP(agent)
{
	SKIP_IF(return, hotplug_missing(1));
	SKIP_IF(return, allow_offline_missing() ?: notify_state_missing());
	if (!test_pmu_present())
		SKIP(return, TEST_PMU_MISSING);
	self->cpu = other_cpu(0);
}

FIXTURE_TEARDOWN(agent)
{
	int status;

	if (self->pid > 0) {
		close(self->input);
		EXPECT_EQ(self->pid, waitpid(self->pid, &status, 0));
		EXPECT_EQ(0, status);
	}
	EXPECT_EQ(0, guard_restore());
}

/* Waits for the agent's next line about the CPU, and gives the rest of it. */
static const char *next_line(FIXTURE_DATA(agent) * self)
{
	static char rest[64];
	int cpu;

	while (fscanf(self->output, " cpu %d %63[^\n]", &cpu, rest) == 2) {
		if (cpu == self->cpu)
			return rest;
	}
	return "";
}

static void start(struct __test_metadata *_metadata, FIXTURE_DATA(agent) * self, char *pmu)
{
	int in[2], out[2];

	ASSERT_EQ(0, pipe(in) ?: pipe(out));
	self->pmu = pmu;
	self->pid = fork();
	ASSERT_LE(0, self->pid);
	if (!self->pid) {
		dup2(in[0], STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		close(in[1]);
		_exit(agent_main(3, (char *[]){ "agent", pmu, "0", NULL }));
	}
	close(out[1]);
	self->input = in[1];
	self->output = fdopen(out[0], "r");
	ASSERT_STREQ("started", next_line(self));
}

/* Counts ten on the CPU, and gives the agent's next line once it has been asked. */
static const char *count_ten(FIXTURE_DATA(agent) * self)
{
	if (pin_to_cpu(self->cpu) || test_pmu_count(self->pmu, 10) || pin_to_cpu(home_cpu()) ||
	    write(self->input, "\n", 1) != 1)
		return "";
	return next_line(self);
}

TEST_F(agent, counts_on_a_cpu_that_comes_and_goes)
{
	ASSERT_EQ(0, cpu_offline(self->cpu));
	start(_metadata, self, TEST_PMU_HOTPLUG);
	ASSERT_EQ(0, cpu_online(self->cpu));
	EXPECT_STREQ("counted 10", count_ten(self));
	ASSERT_EQ(0, cpu_cycle(self->cpu));
	EXPECT_STREQ("counted 20", count_ten(self));
}

TEST_F(agent, reopens_a_detached_event)
{
	start(_metadata, self, TEST_PMU_PLAIN);
	EXPECT_STREQ("counted 10", count_ten(self));
	ASSERT_EQ(0, cpu_offline(self->cpu));
	ASSERT_STREQ("stopped: unplug", next_line(self));
	ASSERT_EQ(0, cpu_online(self->cpu));
	ASSERT_STREQ("started", next_line(self));
	EXPECT_STREQ("counted 20", count_ten(self));
}

TEST_F(agent, reopens_when_the_pmu_returns)
{
	SKIP_IF(return, test_pmu_revoke_missing());
	start(_metadata, self, TEST_PMU_HOTPLUG);
	EXPECT_STREQ("counted 10", count_ten(self));
	ASSERT_EQ(0, knob_write("0", TEST_PMU_DEBUGFS "/%s/registered", self->pmu));
	ASSERT_STREQ("stopped: pmu", next_line(self));
	ASSERT_EQ(0, test_pmu_register(self->pmu));
	ASSERT_STREQ("started", next_line(self));
	EXPECT_STREQ("counted 20", count_ten(self));
}

/* Starts the agent, and returns the event that has then taken its counter. */
static int take_counter(struct __test_metadata *_metadata, FIXTURE_DATA(agent) * self, char *pmu)
{
	struct perf_event_attr attr = test_pmu_attr(pmu, 0);
	int hog;

	/* Opened first, it will be scheduled first. */
	attr.pinned = 1;
	attr.exclusive = 1;
	attr.disabled = 1;
	hog = event_open(&attr, -1, self->cpu, -1);
	start(_metadata, self, pmu);
	EXPECT_STREQ("counted 10", count_ten(self));
	ASSERT_EQ(0, event_ioctl(hog, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_STREQ("stopped: pinned", next_line(self));
	return hog;
}

static void expect_recovery(struct __test_metadata *_metadata, FIXTURE_DATA(agent) * self)
{
	bool running = false;
	const char *line;

	/* It may have tried again by now, in vain or not. Its answer comes after that. */
	ASSERT_EQ(1, write(self->input, "\n", 1));
	while (*(line = next_line(self)) == 's')
		running = !strcmp(line, "started");
	ASSERT_STREQ("counted 10", line);
	if (!running)
		ASSERT_STREQ("started", next_line(self));
	EXPECT_STREQ("counted 20", count_ten(self));
}

TEST_F(agent, enables_an_event_that_lost_its_counter)
{
	int hog = take_counter(_metadata, self, TEST_PMU_HOTPLUG);

	ASSERT_EQ(0, event_ioctl(hog, PERF_EVENT_IOC_DISABLE, 0));
	expect_recovery(_metadata, self);
}

TEST_F(agent, reopens_an_event_that_lost_its_counter_and_then_its_cpu)
{
	take_counter(_metadata, self, TEST_PMU_PLAIN);
	ASSERT_EQ(0, cpu_cycle(self->cpu));
	expect_recovery(_metadata, self);
}

TEST_HARNESS_MAIN
