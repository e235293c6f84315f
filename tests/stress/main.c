// SPDX-License-Identifier: GPL-2.0
/*
 * stress SECONDS SEED OPEN_WEIGHT
 *
 * Takes CPUs down and up, and suspends, while the workers abuse events. A run is
 * a series of rounds, each with new workers and a new arrangement of witnesses.
 * Reports in TAP.
 */
#include <err.h>
#include <unistd.h>

#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "crowd.h"
#include "event.h"
#include "family.h"
#include "journal.h"
#include "ops.h"
#include "pmus.h"
#include "source.h"
#include "step.h"
#include "target.h"
#include "witness.h"
#include "worker.h"

#define NR_WORKERS		2
#define STEPS_PER_ROUND		60
#define STEPS_PER_FAMILY	8
#define STEPS_PER_LOSS		8
#define ROUNDS_PER_SPARING	3
#define NS_PER_SECOND		1000000000ULL

static void start_workers(pid_t *workers)
{
	set_stopping(false);
	for (int i = 0; i < NR_WORKERS; i++) {
		seed = rand_r(&seed) + 1;
		workers[i] = fork();
		if (workers[i] < 0)
			err(1, "fork");
		if (!workers[i]) {
			seed = ~seed;
			worker();
			_exit(0);
		}
	}
}

static bool stop_workers(const pid_t *workers)
{
	int status, finished = 0;

	set_stopping(true);
	for (int i = 0; i < NR_WORKERS; i++)
		finished += waitpid(workers[i], &status, 0) > 0 && !status;
	/* Their orphans hold events too. */
	while (wait(NULL) > 0)
		;
	return finished == NR_WORKERS;
}

static void show_progress(void)
{
	static __u64 next;

	if (now_ns() < next)
		return;
	next = now_ns() + 20 * NS_PER_SECOND;
	ksft_print_msg("%lu cycles, %lu suspends, %lu events so far\n",
		       tallied(HOTPLUG_CYCLE), tallied(SUSPEND), tallied(OP_OPEN));
}

static bool run_round(__u64 end, bool hardware_spared)
{
	int spared = below(GUEST_CPUS);
	pid_t workers[NR_WORKERS];
	bool workers_finish;

	sources_spare_hardware(hardware_spared);
	witnesses_arrange(spared, hardware_spared);
	crowd_open((spared + 1) % GUEST_CPUS);
	start_workers(workers);
	for (int i = 0; i < STEPS_PER_ROUND && now_ns() < end && !stopping(); i++) {
		if (one_in(STEPS_PER_LOSS))
			step_losing_targets();
		else
			step();
		if (hardware_spared)
			crowd_pass_by();
		if (one_in(STEPS_PER_FAMILY))
			family_check();
		show_progress();
	}
	bring_all_online();
	workers_finish = stop_workers(workers);
	witnesses_check_losses();
	crowd_close();
	return workers_finish;
}

static int nr_totals(void)
{
	int n = 0;

	for (int total = 0; total < NR_TOTALS; total++)
		n += total_applies(total);
	return n;
}

/* A run in which something never happened has not tested it. */
static void report_total(enum total total)
{
	if (violations(total))
		ksft_test_result_fail("total %s %lu (%lu violated)\n", total_name(total),
				      tallied(total), violations(total));
	else
		ksft_test_result(tallied(total), "total %s %lu\n", total_name(total),
				 tallied(total));
}

int main(int argc, char **argv)
{
	bool workers_finish;
	int round = 0;
	__u64 end;

	if (argc != 4)
		errx(1, "usage: stress SECONDS SEED OPEN_WEIGHT");
	seed = strtoul(argv[2], NULL, 10);
	set_open_weight(atoi(argv[3]));

	if (mount("none", CGROUP_ROOT, "cgroup", 0, "perf_event") ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1))
		err(1, "cannot set up");
	ksft_print_header();
	ksft_set_plan(1 + nr_totals());
	must(guard_start(), "cannot start the guard");
	shared_init();
	journal_init();
	events_init();
	if (ON_X86)
		find_x86_pmus();
	sources_init();
	steps_init();
	witnesses_init();
	setpriority(PRIO_PROCESS, 0, -10);

	end = now_ns() + atoi(argv[1]) * NS_PER_SECOND;
	do {
		workers_finish = run_round(end, round++ % ROUNDS_PER_SPARING == 0);
	} while (workers_finish && now_ns() < end);

	ksft_test_result(workers_finish, "workers_finish\n");
	for (int total = 0; total < NR_TOTALS; total++) {
		if (total_applies(total))
			report_total(total);
	}
	ksft_finished();
}
