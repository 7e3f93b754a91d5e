/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user files that a script names, and what takes their place while it runs. Process context. */
#ifndef TW_USER_FILES_H
#define TW_USER_FILES_H

#include <linux/fs.h>

#include "shared/user_site.h"

struct tw_open_file {
	struct file *file;
	const struct inode *inode; /* only compared, so it can outlive the file */
	u64 written; /* its modification time when it was checked */
	struct tw_open_file *newer; /* the same build, which took its name; or NULL */
};

enum tw_file_use {
	TW_FILE_IF_THERE, /* nothing is said if it has changed */
	TW_FILE_AS_IT_IS, /* for one running process, which keeps it */
	TW_FILE_BY_NAME, /* another build under its name ends the session */
};

/*
 * Under the session's mutex. A path is tried in the target's root folder, then in staprun's. The
 * file stays open until every hold is released. NULL comes with a warning.
 */
struct tw_open_file *tw_user_file_open(const struct tw_user_file *wanted, enum tw_file_use use);
void tw_user_files_hold(void);
void tw_user_files_release(void);

/*
 * Has @follow called in a worker, while whoever replaced @older waits. With NULL, it returns once
 * no call is in progress.
 */
void tw_user_files_follow(void (*follow)(struct tw_open_file *older, struct tw_open_file *newer));

/* @file is the caller's own, and this notes its contents as they are now. */
void tw_open_file_init(struct tw_open_file *known, struct file *file);

/* A uprobe is an offset in an inode, and would corrupt the code that cp has put there since. */
bool tw_open_file_is_intact(const struct tw_open_file *known);

#endif
