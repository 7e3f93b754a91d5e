/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding user files, and deciding which processes a probe is for. */
#ifndef TW_USER_SCOPE_H
#define TW_USER_SCOPE_H

#include <linux/fs.h>
#include <linux/sched.h>

#include "compat/uprobes.h"
#include "script/descriptor.h"
#include "shared/user_site.h"

struct tw_open_file {
	struct tw_open_file *next;
	struct tw_user_file wanted;
	struct file *file; /* NULL if it was refused */
	u64 written; /* its modification time when it was checked */
	bool was_rewritten;
};

/* Zeroed, it is every task. */
struct tw_task_filter {
	const struct inode *program; /* only compared, so the filter can outlive the file */
	pid_t pid; /* these two are ids in the first namespace */
	pid_t ancestor;
};

/* A uprobe that is placed only in the processes of its filter. */
struct tw_user_probe {
	struct tw_uprobe uprobe;
	struct tw_task_filter filter;
	struct tw_open_file *file;
};

/*
 * Process context, under the session's mutex. A path is tried in the target's root folder, then in
 * staprun's. The file stays open until every hold is released. NULL comes with a warning.
 */
struct tw_open_file *tw_user_file_open(const struct tw_user_file *wanted);
void tw_user_files_hold(void);
void tw_user_files_release(void);

/* The same context. Returns false, with a warning, if no process could ever match. */
bool tw_task_filter_init(struct tw_task_filter *filter, const struct tw_user_scope *scope);

static inline bool tw_scope_is_named(const struct tw_user_scope *scope)
{
	return scope->program || scope->pid;
}

/* The same, but a scope that names nothing is every task. Returns 0, or tw_refuse()'s error. */
int tw_task_filter_require(struct tw_task_filter *filter, const struct tw_user_scope *scope);

/* Any context. @mm is @task's, and cannot go away; or NULL. */
bool tw_task_filter_has(const struct tw_task_filter *filter, struct task_struct *task,
			struct mm_struct *mm);

/* Any context. @task is the current one, or about to be. */
static inline bool tw_task_filter_has_task(const struct tw_task_filter *filter,
					   struct task_struct *task)
{
	return tw_task_filter_has(filter, task, task->flags & PF_KTHREAD ? NULL : task->mm);
}

/* Process context. @file is the caller's own, and this notes its contents as they are now. */
void tw_open_file_init(struct tw_open_file *known, struct file *file);

/* Process context, with the filter set. tw_uprobe_unregister() undoes it. */
int tw_user_probe_register(struct tw_user_probe *probe, struct tw_open_file *file, loff_t offset,
			   loff_t semaphore, tw_uprobe_hit_fn *hit, tw_uprobe_return_fn *returned);

/* In its callbacks. A child inherits breakpoints, and other tracers' are shared. */
static __always_inline bool tw_user_probe_applies(const struct tw_user_probe *probe)
{
	return tw_task_filter_has(&probe->filter, current, current->mm);
}

/* What a callback returns where it does not apply, so that the process is left alone from now on. */
int tw_user_probe_decline(const struct tw_user_probe *probe);

/*
 * Process context, in a uprobe: runs @probes. If the script uses user stacks, user/stack.c's
 * version first makes sure that nothing is missing for them.
 */
bool tw_user_fire(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args,
		  void *saved);

/* The same context; it needs user/stack.c. Whether the frames from @first on are @bias + @callers. */
bool tw_user_called_through(const long *callers, long count, unsigned long bias, long first);

#endif
