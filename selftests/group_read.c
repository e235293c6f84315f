// SPDX-License-Identifier: GPL-2.0-only
/* An inherited group can be read while its tasks come and go. */
#include <pthread.h>

#include "hotplug.h"
#include "worker.h"

#define NR_MEMBERS	8
#define NR_THREADS	100
#define FAULTS_EACH	5
/* A busy host makes each thread slow. */
#define LONGEST		(2000 * MSEC)

struct group {
	struct {
		__u64 count, id, lost;
	} member[NR_MEMBERS];
};

#define GROUP_ATTR()	\
	FAULTS_ATTR(.inherit = 1, .read_format = PERF_FORMAT_GROUP | variant->format)

/* What @format leaves out is 0. */
static int read_group(int fd, __u64 format, struct group *group)
{
	__u64 values[3 + 3 * NR_MEMBERS], *next = values + (format & FORMAT_TIMES ? 3 : 1);

	if (read(fd, values, sizeof(values)) < 0)
		return -errno;
	for (int i = 0; i < values[0]; i++) {
		group->member[i].count = *next++;
		group->member[i].id = format & PERF_FORMAT_ID ? *next++ : 0;
		group->member[i].lost = format & PERF_FORMAT_LOST ? *next++ : 0;
	}
	return 0;
}

static void *fault_and_exit(void *unused)
{
	make_faults(FAULTS_EACH);
	return NULL;
}

static void *start_threads(void *arg)
{
	__u64 deadline = now_ns() + LONGEST;
	int *started = arg;
	pthread_t thread;

	for (; *started < NR_THREADS && now_ns() < deadline; ++*started) {
		if (pthread_create(&thread, NULL, fault_and_exit, NULL) ||
		    pthread_join(thread, NULL))
			break;
	}
	return NULL;
}

/* A fork() by the task that has the original group would keep the reader out. */
static int churn(int unused)
{
	pthread_t thread;
	int started = 0;

	return -pthread_create(&thread, NULL, start_threads, &started) ?:
	       -pthread_join(thread, NULL) ?: started;
}

FIXTURE(family) {
	struct worker worker;
};

/* Each gives a member another size. */
FIXTURE_VARIANT(family) {
	__u64 format;
};

FIXTURE_VARIANT_ADD(family, counts) { 0 };
FIXTURE_VARIANT_ADD(family, ids) { PERF_FORMAT_ID };
FIXTURE_VARIANT_ADD(family, everything) { FORMAT_TIMES | PERF_FORMAT_ID | PERF_FORMAT_LOST };

FIXTURE_SETUP(family)
{
	if (other_cpu(0) < 0)
		SKIP(return, "needs two CPUs");
	ASSERT_EQ(0, worker_start(&self->worker, NULL));
	ASSERT_EQ(0, worker_call(&self->worker, pin_to_cpu, other_cpu(0)));
}

FIXTURE_TEARDOWN(family)
{
}

TEST_F_TIMEOUT(family, is_read_while_threads_start_and_end, TIME_LIMIT)
{
	struct group last = {}, now;
	int leader, threads, failed = 0, wrong = 0;
	__u64 ids[NR_MEMBERS] = {};

	leader = event_open(&GROUP_ATTR(), self->worker.pid, -1, -1);
	for (int i = 0; i < NR_MEMBERS; i++) {
		int fd = i ? event_open(&GROUP_ATTR(), self->worker.pid, -1, leader) : leader;

		ASSERT_LE(0, fd);
		if (!(variant->format & PERF_FORMAT_ID))
			continue;
		ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&ids[i]));
	}

	ASSERT_EQ(0, worker_begin(&self->worker, churn, 0));
	while (!poll(&(struct pollfd){ .fd = self->worker.reply, .events = POLLIN }, 1, 0)) {
		if (read_group(leader, variant->format, &now)) {
			failed++;
			continue;
		}
		for (int i = 0; i < NR_MEMBERS; i++) {
			wrong += now.member[i].count < last.member[i].count;
			wrong += now.member[i].id != ids[i] || now.member[i].lost;
		}
		last = now;
	}
	threads = worker_result(&self->worker);
	ASSERT_LT(0, threads);
	EXPECT_EQ(0, failed);
	EXPECT_EQ(0, wrong);

	ASSERT_EQ(0, worker_kill(&self->worker));
	ASSERT_EQ(0, read_group(leader, variant->format, &now));
	EXPECT_LE(threads * FAULTS_EACH, now.member[0].count);
	for (int i = 1; i < NR_MEMBERS; i++)
		EXPECT_EQ(now.member[0].count, now.member[i].count);
}

TEST_F(family, is_not_read_while_a_copy_lacks_a_later_member)
{
	int leader = event_open(&GROUP_ATTR(), self->worker.pid, -1, -1);
	struct worker heir;
	struct group now;

	/* As in prevent_swaps(). */
	ASSERT_LE(0, event_open(&FAULTS_ATTR(.disabled = 1), self->worker.pid, -1, -1));
	ASSERT_EQ(0, worker_start(&heir, &self->worker));
	ASSERT_LE(0, event_open(&GROUP_ATTR(), self->worker.pid, -1, leader));
	EXPECT_EQ(-ECHILD, read_group(leader, variant->format, &now));

	ASSERT_EQ(0, worker_kill(&heir));
	EXPECT_EQ(0, read_group(leader, variant->format, &now));
}

TEST_HARNESS_MAIN
