/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The uprobe calls, which changed shape when unregistering was split from waiting. */
#ifndef TW_COMPAT_UPROBES_H
#define TW_COMPAT_UPROBES_H

#include <linux/fs.h>
#include <linux/uprobes.h>

struct tw_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode; /* NULL unless it is registered */
	loff_t offset;
	struct uprobe *handle;
};

#ifdef TW_EXPORTED_uprobe_unregister_nosync

#define TW_UPROBE_FILTER(name, self, mm) \
	static bool name(struct uprobe_consumer *self, struct mm_struct *mm)

static inline int tw_uprobe_add(struct tw_uprobe *probe, struct inode *inode, loff_t semaphore)
{
	probe->handle = uprobe_register(inode, probe->offset, semaphore, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
}

static inline void tw_uprobe_remove(struct tw_uprobe *probe)
{
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
}

static inline void tw_uprobes_wait(void)
{
	uprobe_unregister_sync();
}

#else

#define TW_UPROBE_FILTER(name, self, mm)                                           \
	static bool name(struct uprobe_consumer *self, enum uprobe_filter_ctx why, \
			 struct mm_struct *mm)

static inline int tw_uprobe_add(struct tw_uprobe *probe, struct inode *inode, loff_t semaphore)
{
	return uprobe_register_refctr(inode, probe->offset, semaphore, &probe->consumer);
}

static inline void tw_uprobe_remove(struct tw_uprobe *probe)
{
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
}

static inline void tw_uprobes_wait(void)
{
}

#endif

/* The caller keeps @file open while the probe is registered. */
static inline int tw_uprobe_register(struct tw_uprobe *probe, struct file *file, loff_t offset,
				     loff_t semaphore)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	int error;

	probe->offset = offset;
	error = tw_uprobe_add(probe, inode, semaphore);
	probe->inode = error ? NULL : inode;
	return error;
}

/* Its handlers may run until tw_uprobes_wait() returns. */
static inline void tw_uprobe_unregister(struct tw_uprobe *probe)
{
	if (probe->inode)
		tw_uprobe_remove(probe);
	probe->inode = NULL;
}

#endif
