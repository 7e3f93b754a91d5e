/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The uprobe calls, in each of their shapes. */
#ifndef TW_COMPAT_UPROBES_H
#define TW_COMPAT_UPROBES_H

#include <linux/fs.h>
#include <linux/uprobes.h>

#include "features.h"

struct tw_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode; /* NULL unless it is registered */
	loff_t offset;
	struct uprobe *handle;
};

#if TW_HAVE_UPROBE_FILTER_CONTEXT
#define TW_UPROBE_FILTER(name, self, mm)                                           \
	static bool name(struct uprobe_consumer *self, enum uprobe_filter_ctx why, \
			 struct mm_struct *mm)
#else
#define TW_UPROBE_FILTER(name, self, mm) \
	static bool name(struct uprobe_consumer *self, struct mm_struct *mm)
#endif

/* The parameters of a consumer's handler. */
#if TW_HAVE_UPROBE_COOKIE
#define TW_UPROBE_HIT(self, regs) struct uprobe_consumer *self, struct pt_regs *regs, __u64 *cookie
#else
#define TW_UPROBE_HIT(self, regs) struct uprobe_consumer *self, struct pt_regs *regs
#endif

static inline int tw_uprobe_add(struct tw_uprobe *probe, struct inode *inode, loff_t semaphore)
{
#if TW_HAVE_UPROBE_REGISTER_REFCTR
	return uprobe_register_refctr(inode, probe->offset, semaphore, &probe->consumer);
#else
	probe->handle = uprobe_register(inode, probe->offset, semaphore, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
#endif
}

static inline void tw_uprobe_remove(struct tw_uprobe *probe)
{
#if TW_HAVE_UPROBE_UNREGISTER_NOSYNC
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
#else
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
#endif
}

/* The first step in a process makes the page that instructions are stepped in. */
static inline bool tw_uprobes_have_stepped(struct mm_struct *mm)
{
#ifdef CONFIG_UPROBES
	return READ_ONCE(mm->uprobes_state.xol_area);
#else
	return false;
#endif
}

static inline void tw_uprobes_wait(void)
{
#if TW_HAVE_UPROBE_UNREGISTER_NOSYNC
	uprobe_unregister_sync();
#endif
}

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
