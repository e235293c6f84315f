/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events that lose their task to a privileged exec(), or their cgroup. The workers
 * cause both, but cannot know what else has happened to their events by then.
 */
#ifndef STRESS_TARGET_H
#define STRESS_TARGET_H

/* Executes a program with ids that end the task's events. Returns if it cannot. */
void exec_privileged(void);
/* Starts both losses, takes a step() while they happen, and checks the reports. */
void step_losing_targets(void);

#endif /* STRESS_TARGET_H */
