/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hearing that a name in a folder has a new or changed file. Process context; one unit includes this. */
#ifndef TW_COMPAT_FOLDER_WATCH_H
#define TW_COMPAT_FOLDER_WATCH_H

#include <linux/fsnotify_backend.h>

#include "features.h"

struct tw_folder_watch {
	struct fsnotify_mark mark;
	const char *name;
	/* In the task that made the change. @is_complete: the file has been closed or moved there. */
	void (*changed)(struct tw_folder_watch *watch, bool is_complete);
	bool is_started;
};

#if TW_HAVE_FSNOTIFY
static struct fsnotify_group *tw_watch_group;

#if TW_HAVE_FSNOTIFY_COOKIE
#define TW_FSNOTIFY_COOKIE , u32 cookie
#else
#define TW_FSNOTIFY_COOKIE
#endif

static int tw_folder_watch_event(struct fsnotify_mark *mark, u32 mask, struct inode *inode,
				 struct inode *folder, const struct qstr *name TW_FSNOTIFY_COOKIE)
{
	struct tw_folder_watch *watch = container_of(mark, struct tw_folder_watch, mark);

	if (name && strcmp((const char *)name->name, watch->name) == 0)
		watch->changed(watch, mask & (FS_MOVED_TO | FS_CLOSE_WRITE));
	return 0;
}

/* Its memory is its owner's. */
static void tw_folder_watch_free(struct fsnotify_mark *mark)
{
}

static inline struct fsnotify_group *tw_watch_group_make(void)
{
	static const struct fsnotify_ops operations = { .handle_inode_event = tw_folder_watch_event,
							.free_mark = tw_folder_watch_free };

#if TW_HAVE_FSNOTIFY_GROUP_FLAGS
	return fsnotify_alloc_group(&operations, 0);
#else
	return fsnotify_alloc_group(&operations);
#endif
}

/* If it fails, nothing is heard. */
static inline void tw_folder_watch_start(struct tw_folder_watch *watch, struct file *inside,
					 const char *name,
					 void (*changed)(struct tw_folder_watch *, bool))
{
	struct dentry *folder;

	if (IS_ERR_OR_NULL(tw_watch_group))
		tw_watch_group = tw_watch_group_make();
	if (IS_ERR(tw_watch_group))
		return;
	watch->name = name;
	watch->changed = changed;
	fsnotify_init_mark(&watch->mark, tw_watch_group);
	watch->mark.mask = FS_MOVED_TO | FS_CREATE | FS_CLOSE_WRITE | FS_ATTRIB | FS_EVENT_ON_CHILD;
	folder = dget_parent(inside->f_path.dentry);
	watch->is_started = !fsnotify_add_inode_mark(&watch->mark, d_inode(folder), 0);
	dput(folder);
	if (!watch->is_started)
		fsnotify_put_mark(&watch->mark);
}

static inline void tw_folder_watch_stop(struct tw_folder_watch *watch)
{
	if (!watch->is_started)
		return;
	fsnotify_destroy_mark(&watch->mark, tw_watch_group);
	fsnotify_put_mark(&watch->mark);
}

/* After all have been stopped. On return no callback runs. */
static inline void tw_folder_watches_finish(void)
{
	if (IS_ERR_OR_NULL(tw_watch_group))
		return;
	fsnotify_wait_marks_destroyed();
	fsnotify_put_group(tw_watch_group);
	tw_watch_group = NULL;
}
#else
#define tw_folder_watch_start(watch, inside, name, changed) ((void)(changed))
#define tw_folder_watch_stop(watch) ((void)(watch))
#define tw_folder_watches_finish() ((void)0)
#endif

#endif
