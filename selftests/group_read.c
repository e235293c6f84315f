// SPDX-License-Identifier: GPL-2.0-only
/* An inherited group can be read while its tasks come and go. */
#include <pthread.h>

#include "hotplug.h"
#include "worker.h"

#define NR_MEMBERS	8
#define NR_THREADS	300
#define FAULTS_EACH	5

struct group {
	__u64 nr, enabled, running;
	struct {
		__u64 count, id, lost;
	} member[NR_MEMBERS];
};

#define GROUP_ATTR(...)								\
	FAULTS_ATTR(.inherit = 1, .read_format = PERF_FORMAT_GROUP | FORMAT_TIMES |	\
		    PERF_FORMAT_ID | PERF_FORMAT_LOST, __VA_ARGS__)

static int read_group(int fd, struct group *group)
{
	return read(fd, group, sizeof(*group)) < 0 ? -errno : 0;
}

static void *fault_and_exit(void *unused)
{
	make_faults(FAULTS_EACH);
	return NULL;
}

static void *start_threads(void *unused)
{
	pthread_t thread;

	for (int i = 0; i < NR_THREADS; i++) {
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

	return -pthread_create(&thread, NULL, start_threads, NULL) ?: -pthread_join(thread, NULL);
}

FIXTURE(family) {
	struct worker worker;
};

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
	int leader, failed = 0, wrong = 0;
	__u64 ids[NR_MEMBERS];

	leader = event_open(&GROUP_ATTR(), self->worker.pid, -1, -1);
	for (int i = 0; i < NR_MEMBERS; i++) {
		int fd = i ? event_open(&GROUP_ATTR(), self->worker.pid, -1, leader) : leader;

		ASSERT_EQ(0, event_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&ids[i]));
	}

	ASSERT_EQ(0, worker_begin(&self->worker, churn, 0));
	while (!poll(&(struct pollfd){ .fd = self->worker.reply, .events = POLLIN }, 1, 0)) {
		if (read_group(leader, &now)) {
			failed++;
			continue;
		}
		for (int i = 0; i < NR_MEMBERS; i++) {
			wrong += now.member[i].count < last.member[i].count;
			wrong += now.member[i].id != ids[i] || now.member[i].lost;
		}
		last = now;
	}
	ASSERT_EQ(0, worker_result(&self->worker));
	EXPECT_EQ(0, failed);
	EXPECT_EQ(0, wrong);

	ASSERT_EQ(0, worker_kill(&self->worker));
	ASSERT_EQ(0, read_group(leader, &now));
	EXPECT_LE(NR_THREADS * FAULTS_EACH, now.member[0].count);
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
	EXPECT_EQ(-ECHILD, read_group(leader, &now));

	ASSERT_EQ(0, worker_kill(&heir));
	EXPECT_EQ(0, read_group(leader, &now));
}

TEST_HARNESS_MAIN
