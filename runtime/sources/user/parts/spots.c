// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The hooked instructions. Process context. tw_spots_mutex covers registering those that sites ask
 * for. The table and the list only grow, under tw_spots_lock, and are read without it.
 */
#include <linux/hash.h>

#include "sources/user/private.h"

#define TW_SPOT_BITS 12

static DEFINE_MUTEX(tw_spots_mutex);
static DEFINE_SPINLOCK(tw_spots_lock);
static struct tw_spot **tw_spot_buckets, *tw_spots;

/* Every filter that a site has, once. Written only before anything is registered. */
static struct tw_known_filter {
	struct tw_known_filter *next;
	struct tw_task_filter filter;
	bool is_for_landings;
} * tw_known_filters;

#define tw_for_each_spot(spot) \
	for (struct tw_spot *spot = smp_load_acquire(&tw_spots); spot; spot = spot->next)

static struct tw_spot **tw_spot_bucket(const struct inode *inode, long offset)
{
	return &tw_spot_buckets[hash_long((unsigned long)inode + offset, TW_SPOT_BITS)];
}

/* What the kernel knows a uprobe's file by. */
static const struct inode *tw_probed_inode(struct file *file)
{
	return d_real_inode(file->f_path.dentry);
}

/* The latest that was added. */
static struct tw_spot *tw_spot_find(const struct inode *inode, long offset)
{
	struct tw_spot *spot = smp_load_acquire(tw_spot_bucket(inode, offset));

	while (spot && (spot->offset != offset || tw_probed_inode(spot->file->file) != inode))
		spot = spot->next_in_bucket;
	return spot;
}

static void tw_spot_add(struct tw_spot *spot)
{
	struct tw_spot **bucket = tw_spot_bucket(tw_probed_inode(spot->file->file), spot->offset);

	spin_lock(&tw_spots_lock);
	spot->next = tw_spots;
	spot->next_in_bucket = *bucket;
	smp_store_release(&tw_spots, spot);
	smp_store_release(bucket, spot);
	spin_unlock(&tw_spots_lock);
}

/*
 * With the map locked. The kernel raises a semaphore in the first writable area that has its page of
 * the file. That is the wrong one until the loader has protected what it relocated.
 */
static bool tw_semaphore_is_in_reach(const struct tw_spot *spot, struct mm_struct *mm)
{
	const struct inode *inode = tw_probed_inode(spot->file->file);
	unsigned long bias = 0;

	for (struct vm_area_struct *area = find_vma(mm, 0); area;
	     area = find_vma(mm, area->vm_end)) {
		unsigned long start = area->vm_start - (area->vm_pgoff << PAGE_SHIFT);
		long offset = area->vm_flags & VM_EXEC ? spot->offset : spot->marker->semaphore;

		if (!area->vm_file || file_inode(area->vm_file) != inode ||
		    start + offset < area->vm_start || start + offset >= area->vm_end)
			continue;
		if (area->vm_flags & VM_EXEC)
			bias = start + offset - spot->address;
		else if (area->vm_flags & VM_WRITE)
			return start + offset == bias + spot->marker->semaphore_address;
	}
	return false;
}

static bool tw_spot_is_for(const struct tw_spot *spot, struct mm_struct *mm)
{
	const struct tw_task_filter *tried = NULL;

	for (const struct tw_action *action = spot->actions; action; action = action->next) {
		if (action->filter != tried && tw_task_filter_has_memory(action->filter, mm))
			return true;
		tried = action->filter;
	}
	for (const struct tw_known_filter *known = tw_known_filters; known; known = known->next)
		if (known->is_for_landings && READ_ONCE(spot->is_landing) &&
		    tw_task_filter_has_memory(&known->filter, mm))
			return true;
	return false;
}

static bool tw_spot_is_shadowed(const struct tw_spot *spot)
{
	return spot->marker && spot->marker->semaphore_is_shadowed;
}

/* The map is locked, unless a hit has asked for the breakpoint to go. */
TW_UPROBE_FILTER(tw_spot_wants, self, mm)
{
	const struct tw_spot *spot = container_of(self, struct tw_spot, uprobe.consumer);

	return tw_spot_is_for(spot, mm) && tw_open_file_is_intact(spot->file) &&
	       (!tw_spot_is_shadowed(spot) || tw_semaphore_is_in_reach(spot, mm));
}

/* As @spot's own, or as one more for it. */
static int tw_spot_register_as(const struct tw_spot *spot, struct tw_uprobe *uprobe)
{
	return tw_uprobe_register(uprobe, spot->file->file, spot->offset,
				  spot->marker ? spot->marker->semaphore : 0);
}

static enum tw_step_class tw_spot_step_class(const struct tw_spot *spot)
{
	unsigned char code[4] = {};

	kernel_read(spot->file->file, code, sizeof(code), &(loff_t){ spot->offset });
	return tw_arch_step_class(code);
}

static int tw_spot_register(struct tw_spot *spot)
{
	int error;

	if (tw_is_metered)
		spot->step_class = tw_spot_step_class(spot);
	spot->uprobe.consumer = (struct uprobe_consumer){
		.handler = tw_is_metered ? tw_spot_hit_metered : tw_spot_hit,
		.filter = tw_spot_wants,
	};
	error = tw_spot_register_as(spot, &spot->uprobe);
	spot->was_refused = error;
	return error;
}

/* A call whose entry went unseen would get the registers of an earlier one. */
static bool tw_action_follows_arming(const struct tw_action *action)
{
	return action->kind != TW_ACTION_KEEP_REGISTERS && action->kind < TW_ACTION_UNWIND;
}

static bool tw_spot_is_needed(const struct tw_spot *spot)
{
	for (const struct tw_action *action = spot->actions; action; action = action->next)
		if (!tw_action_follows_arming(action) ||
		    tw_site_is_armed(&action->hook->site->site))
			return true;
	return READ_ONCE(spot->is_landing);
}

/* The sites' probes go on in a file of the same build. */
static void tw_spots_follow(struct tw_open_file *older, struct tw_open_file *newer)
{
	mutex_lock(&tw_spots_mutex);
	tw_for_each_spot(spot) {
		struct tw_spot *copy;

		if (spot->file != older || !spot->actions)
			continue;
		copy = tw_alloc(1, sizeof(*copy), "process probes");
		if (copy) {
			*copy = (struct tw_spot){ .file = newer,
						  .offset = spot->offset,
						  .address = spot->address,
						  .marker = spot->marker,
						  .actions = spot->actions };
			tw_spot_add(copy);
		}
		if (!copy || (spot->uprobe.inode && tw_spot_register(copy))) {
			tw_fail("%s was replaced, and the kernel refused its probes",
				spot->actions->hook->site->file.path);
			break;
		}
		cond_resched();
	}
	mutex_unlock(&tw_spots_mutex);
}
