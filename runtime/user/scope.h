/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Deciding which processes a probe is for. */
#ifndef TW_USER_SCOPE_H
#define TW_USER_SCOPE_H

#include <linux/sched.h>

#include "files.h"
#include "target.h"

/* Zeroed, it is every task. */
struct tw_task_filter {
	const struct tw_open_file *program;
	pid_t pid; /* in the first namespace */
	bool is_for_target;
};

/* Under the session's mutex, with the files held. False, with a warning, if no process could match. */
bool tw_task_filter_init(struct tw_task_filter *filter, const struct tw_user_scope *scope);

static inline bool tw_scope_is_named(const struct tw_user_scope *scope)
{
	return scope->program || scope->pid;
}

/* The same, but a scope that names nothing is every task. Returns 0, or tw_refuse()'s error. */
int tw_task_filter_require(struct tw_task_filter *filter, const struct tw_user_scope *scope);

/* The rest run in any context. @mm cannot go away, or is NULL. */
bool tw_runs_program(const struct tw_open_file *program, struct mm_struct *mm);

static inline bool tw_task_filter_has_process(const struct tw_task_filter *filter,
					      struct task_struct *task)
{
	if (filter->is_for_target)
		return tw_target_has(task->tgid);
	return !filter->pid || task->tgid == filter->pid;
}

static inline bool tw_task_filter_has(const struct tw_task_filter *filter, struct task_struct *task,
				      struct mm_struct *mm)
{
	return tw_task_filter_has_process(filter, task) &&
	       (!filter->program || tw_runs_program(filter->program, mm));
}

/* @task is the current one, or about to be. */
static inline bool tw_task_filter_has_task(const struct tw_task_filter *filter,
					   struct task_struct *task)
{
	return tw_task_filter_has(filter, task, task->flags & PF_KTHREAD ? NULL : task->mm);
}

/* Whether a breakpoint belongs in @mm. */
bool tw_task_filter_has_memory(const struct tw_task_filter *filter, struct mm_struct *mm);

#endif
