/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding user files, and deciding which processes a probe is for. */
#ifndef TW_USER_SCOPE_H
#define TW_USER_SCOPE_H

#include <linux/fs.h>
#include <linux/sched.h>

#include "../script/descriptor.h"
#include "site.h"

struct tw_task_filter {
	struct file *program;
	pid_t pid; /* these two are ids in the first namespace */
	pid_t ancestor;
};

/*
 * Process context, under the session's mutex. A path is tried in the target's root folder, then in
 * staprun's. The file stays open until every hold is released. NULL comes with a warning.
 */
struct file *tw_user_file_open(const struct tw_user_file *wanted);
void tw_user_files_hold(void);
void tw_user_files_release(void);

/* The same context. Returns false, with a warning, if no process could ever match. */
bool tw_task_filter_init(struct tw_task_filter *filter, const struct tw_user_scope *scope);

/* Any context. The first leaves out the program, which is not yet set while exec maps files. */
bool tw_task_filter_has_process(const struct tw_task_filter *filter, struct task_struct *task);
bool tw_task_filter_has(const struct tw_task_filter *filter, struct task_struct *task,
			struct mm_struct *mm);

/* Process context. */
bool tw_task_filter_has_memory(const struct tw_task_filter *filter, struct mm_struct *mm);

/*
 * Process context, in a uprobe: runs @probes. If the script uses user stacks, user/stack.c's
 * version first makes sure that nothing is missing for them.
 */
bool tw_user_fire(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args,
		  void *saved);

#endif
