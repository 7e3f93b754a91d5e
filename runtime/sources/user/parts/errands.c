// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Uprobes that a probed thread finds it needs. It holds locks that registering takes, so a worker
 * does that while it waits. Another tracer could be waiting for it in turn, so it does not wait for ever.
 */
#include <linux/file.h>
#include <linux/workqueue.h>

#include "sources/user/private.h"

#define TW_ERRAND_PATIENCE (20 * HZ)

/* The instruction that some calls return to. */
struct tw_landing {
	struct tw_spot spot;
	struct tw_open_file file;
	struct work_struct work;
	struct completion is_tried;
};

struct tw_semaphores_errand {
	struct work_struct work;
	struct completion is_done;
	refcount_t users;
	struct tw_open_file *file;
};

static struct workqueue_struct *tw_errands;
static DEFINE_MUTEX(tw_landings_mutex); /* so that each is made once */

static struct tw_landing *tw_landing_of(struct tw_spot *spot)
{
	return spot->actions ? NULL : container_of(spot, struct tw_landing, spot);
}

static void tw_landing_register(struct work_struct *work)
{
	struct tw_landing *landing = container_of(work, struct tw_landing, work);

	tw_spot_register(&landing->spot);
	complete_all(&landing->is_tried);
}

/* A site's own spot serves if it is registered. A second uprobe there would wait for threads that wait for it. */
static struct tw_spot *tw_landing_find(struct file *file, long offset)
{
	struct tw_spot *spot = tw_spot_find(file_inode(file), offset);

	if (!spot || !tw_open_file_is_intact(spot->file))
		return NULL;
	if (!READ_ONCE(spot->is_landing))
		smp_store_mb(spot->is_landing, true);
	return !spot->actions || READ_ONCE(spot->uprobe.inode) ? spot : NULL;
}

static struct tw_spot *tw_landing_add(struct file *file, long offset)
{
	struct tw_landing *landing = NULL;
	struct tw_spot *spot;

	mutex_lock(&tw_landings_mutex);
	spot = tw_landing_find(file, offset);
	if (!spot)
		landing = tw_alloc(1, sizeof(*landing), "return addresses");
	if (landing) {
		const struct tw_spot *other = tw_spot_find(file_inode(file), offset);

		spot = &landing->spot;
		*spot = (struct tw_spot){ .file = &landing->file,
					  .offset = offset,
					  .is_landing = true,
					  .marker = other ? other->marker : NULL };
		tw_open_file_init(&landing->file, get_file(file));
		INIT_WORK(&landing->work, tw_landing_register);
		init_completion(&landing->is_tried);
		tw_spot_add(spot);
		queue_work(tw_errands, &landing->work);
	}
	mutex_unlock(&tw_landings_mutex);
	return spot;
}

/* With a reference. NULL unless the address is in code that uprobes can change. */
static struct file *tw_code_file_at(unsigned long address, long *offset)
{
	struct vm_area_struct *area;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	area = tw_area_at(current->mm, address);
	if (area && area->vm_file && S_ISREG(file_inode(area->vm_file)->i_mode) &&
	    (area->vm_flags & (VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB)) == VM_EXEC) {
		file = get_file(area->vm_file);
		*offset = address - area->vm_start + (area->vm_pgoff << PAGE_SHIFT);
	}
	mmap_read_unlock(current->mm);
	return file;
}

/* The kernel runs a probed instruction from the file, so memory may differ only by breakpoints. */
static bool tw_code_is_as_in_file(unsigned long address, const uprobe_opcode_t *in_file)
{
	uprobe_opcode_t in_memory[16 / sizeof(uprobe_opcode_t)];
	unsigned long size = sizeof(in_memory);

	size -= copy_from_user(in_memory, (const void __user *)address, size);
	for (unsigned int i = 0; i < size / sizeof(*in_memory); i++)
		if (in_memory[i] != in_file[i] && in_memory[i] != UPROBE_SWBP_INSN)
			return false;
	return true;
}

static bool tw_landing_prepare(struct pt_regs *regs, unsigned long address, struct file *file,
			       long offset)
{
	uprobe_opcode_t code[TW_CODE_ROOM / sizeof(uprobe_opcode_t)] = {}, first;
	struct tw_spot *spot;
	loff_t at = offset;
	int distance;

	if (kernel_read(file, code, sizeof(code), &at) <= 0)
		return false;
	distance = tw_arch_distance_to_probe(regs, (const unsigned char *)code);
	if (distance < 0)
		return false;
	spot = tw_landing_find(file, offset + distance);
	if (!spot && tw_code_is_as_in_file(address, code))
		spot = tw_landing_add(file, offset + distance);
	if (spot && tw_landing_of(spot))
		wait_for_completion_killable_timeout(&tw_landing_of(spot)->is_tried,
						     TW_ERRAND_PATIENCE);
	/* The kernel may have left this process out without a word. */
	return spot && !get_user(first, (const uprobe_opcode_t __user *)(address + distance)) &&
	       first != code[distance / sizeof(first)];
}

/* In the probed thread. Returns whether a return to @address will be seen. */
static bool tw_watch_return_address(struct pt_regs *regs, unsigned long address)
{
	long offset;
	struct file *file = tw_code_file_at(address, &offset);
	uprobe_opcode_t first;
	bool is_watched;

	if (!file)
		return false;
	is_watched = tw_landing_find(file, offset) &&
		     !get_user(first, (const uprobe_opcode_t __user *)address) &&
		     first == UPROBE_SWBP_INSN;
	if (!is_watched)
		is_watched = tw_landing_prepare(regs, address, file, offset);
	fput(file);
	return is_watched;
}

static int tw_ignore_hit(TW_UPROBE_HIT(self, regs))
{
	return 0;
}

/* Registering again is the one exported way to have the kernel ask a filter again. */
static void tw_semaphores_raise(struct work_struct *work)
{
	struct tw_semaphores_errand *errand = container_of(work, struct tw_semaphores_errand, work);

	tw_for_each_spot(spot) {
		struct tw_spot twin;

		if (spot->file != errand->file || !tw_spot_is_shadowed(spot) ||
		    !READ_ONCE(spot->uprobe.inode))
			continue;
		twin = *spot;
		twin.uprobe = (struct tw_uprobe){ .consumer = { .handler = tw_ignore_hit,
								.filter = tw_spot_wants } };
		tw_spot_register_as(spot, &twin.uprobe);
		tw_uprobe_unregister(&twin.uprobe);
		tw_uprobes_wait();
	}
	complete(&errand->is_done);
	if (refcount_dec_and_test(&errand->users))
		kfree(errand);
}

/* In a process whose loader has just finished with @file. */
static void tw_raise_semaphores(struct tw_open_file *file)
{
	struct tw_semaphores_errand *errand = kmalloc(sizeof(*errand), GFP_KERNEL | __GFP_NOFAIL);

	errand->file = file;
	INIT_WORK(&errand->work, tw_semaphores_raise);
	init_completion(&errand->is_done);
	refcount_set(&errand->users, 2);
	queue_work(tw_errands, &errand->work);
	wait_for_completion_killable_timeout(&errand->is_done, TW_ERRAND_PATIENCE);
	if (refcount_dec_and_test(&errand->users))
		kfree(errand);
}
