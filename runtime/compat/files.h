/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in files and inodes. */
#ifndef TW_COMPAT_FILES_H
#define TW_COMPAT_FILES_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/proc_fs.h>
#include <linux/shmem_fs.h>

#include "features.h"

static inline u64 tw_inode_change_time(const struct inode *inode)
{
#if TW_HAVE_INODE_CTIME
	struct timespec64 time = inode->i_ctime;
#else
	struct timespec64 time = inode_get_ctime(inode);
#endif

	return timespec64_to_ns(&time);
}

static inline u64 tw_inode_write_time(const struct inode *inode)
{
#if TW_HAVE_INODE_MTIME
	struct timespec64 time = inode->i_mtime;
#else
	struct timespec64 time = inode_get_mtime(inode);
#endif

	return timespec64_to_ns(&time);
}

/* The path that the process knows, where an overlay maps another file in its place. */
static inline const struct path *tw_mapped_path(struct file *file)
{
#if TW_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

static inline void *tw_proc_data(const struct inode *inode)
{
#if TW_HAVE_PDE_DATA
	return pde_data(inode);
#else
	return PDE_DATA(inode);
#endif
}

static inline struct file *tw_open_under(const struct path *root, const char *name, int flags)
{
#if TW_HAVE_OPEN_ROOT_PATH
	return file_open_root(root, name, flags, 0);
#else
	return file_open_root(root->dentry, root->mnt, name, flags, 0);
#endif
}

/* Process context. A new file with those bytes. */
static inline struct file *tw_file_in_memory(const char *name, const void *bytes, size_t size)
{
#if TW_HAVE_SHMEM_VMA_FLAGS
	struct file *file = shmem_file_setup(name, (loff_t)size, (vma_flags_t){});
#else
	struct file *file = shmem_file_setup(name, (loff_t)size, 0);
#endif

	if (IS_ERR(file) || kernel_write(file, bytes, size, &(loff_t){ 0 }) == size)
		return file;
	fput(file);
	return ERR_PTR(-EIO);
}

#endif
