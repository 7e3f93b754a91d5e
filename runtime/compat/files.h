/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in files and inodes. */
#ifndef TW_COMPAT_FILES_H
#define TW_COMPAT_FILES_H

#include <linux/fs.h>

static inline u64 tw_inode_change_time(const struct inode *inode)
{
#ifdef TW_EXPORTED_inode_set_ctime_current
	struct timespec64 time = inode_get_ctime(inode);
#else
	struct timespec64 time = inode->i_ctime;
#endif

	return timespec64_to_ns(&time);
}

static inline u64 tw_inode_write_time(const struct inode *inode)
{
#ifdef TW_EXPORTED_simple_inode_init_ts
	struct timespec64 time = inode_get_mtime(inode);
#else
	struct timespec64 time = inode->i_mtime;
#endif

	return timespec64_to_ns(&time);
}

/* The path that the process knows, where an overlay maps another file in its place. */
static inline const struct path *tw_mapped_path(struct file *file)
{
#ifdef TW_EXPORTED_backing_file_user_path
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

#endif
