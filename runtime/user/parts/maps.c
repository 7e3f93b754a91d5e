// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Looking at the current memory map from a handler. Its lock can only be tried, and is released
 * from irq_work, since that may wake a task. A uprobe can sleep, so it takes the lock beforehand.
 */
#include <linux/sched/mm.h>

#include "compat/irq_work.h"
#include "user/in_uprobe.h"
#include "user/private.h"

#define TW_COMPLETE_BITS 8

/*
 * A probe on the way out of the work's interrupt would queue the work again for ever. So one lock
 * in this many is kept until the next tick, which raises no interrupt.
 */
#define TW_RELOCKS_MAX 512

static void tw_map_unlock_later(struct irq_work *work)
{
	struct tw_map_hold *hold = container_of(work, struct tw_map_hold, work);

	up_read_non_owner(&xchg(&hold->mm, NULL)->mmap_lock);
}

/* Interrupts are off. The map stays locked until they are on again; NULL if it cannot be. */
static struct mm_struct *tw_map_lock(void)
{
	struct tw_map_lock *lock = &this_cpu_ptr(tw_cpus)->map_lock;
	struct mm_struct *mm = current->mm;
	struct tw_map_hold *hold;

	if (!mm || lock->lent == mm || lock->brief.mm == mm || lock->until_tick.mm == mm)
		return mm;
	/* Linux 6.1 frees an empty map without waiting for its lock. */
	if (!READ_ONCE(mm->map_count))
		return NULL;
	hold = ++lock->relocks % TW_RELOCKS_MAX || lock->until_tick.mm ? &lock->brief :
									 &lock->until_tick;
	if (hold->mm || !down_read_trylock(&mm->mmap_lock))
		return NULL;
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	/* It was emptied just now. The work could not drop this reference, so it is leaked. */
	if (unlikely(!mm->map_count))
		mmgrab(mm);
	hold->mm = mm;
	if (!hold->work.func)
		tw_irq_work_init(&hold->work, tw_map_unlock_later, hold == &lock->until_tick);
	irq_work_queue(&hold->work);
	return mm;
}

/* After tw_map_lock(). Lockdep was told that the lock has no owner, and find_vma() asks it. */
static struct vm_area_struct *tw_map_find(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *area;

	rwsem_acquire_read(&mm->mmap_lock.dep_map, 0, 1, _RET_IP_);
	area = find_vma(mm, address);
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	return area;
}

static unsigned long tw_offset_in(const struct vm_area_struct *area, unsigned long address)
{
	return address - area->vm_start + (area->vm_file ? area->vm_pgoff << PAGE_SHIFT : 0);
}

/* With the map locked: asks for all its code. Returns whether the tables are all here. */
static bool tw_map_ask(struct mm_struct *mm, pid_t pid)
{
	bool complete = true;

	for (struct vm_area_struct *area = find_vma(mm, 0); area;
	     area = find_vma(mm, area->vm_end)) {
		struct tw_image *image = area->vm_flags & VM_EXEC ? tw_image_of(area, pid) : NULL;

		complete &= !image || tw_image_is_ready(image);
	}
	return complete;
}

/* Process context: locks the map, after waiting for staprun if the process has mapped new code. */
static void tw_map_lock_complete(struct mm_struct *mm, bool surely_changed)
{
	static u64 complete[1 << TW_COMPLETE_BITS];
	u64 *known = &complete[hash_32(current->tgid, TW_COMPLETE_BITS)];
	u64 stamp = (u64)current->tgid << 40 ^ current->self_exec_id << 28 ^ READ_ONCE(mm->exec_vm);

	mmap_read_lock(mm);
	if (READ_ONCE(*known) == stamp && !surely_changed)
		return;
	if (!tw_map_ask(mm, current->tgid) && current->tgid != tw_environment.staprun_pid) {
		mmap_read_unlock(mm);
		tw_images_wait();
		mmap_read_lock(mm);
	}
	WRITE_ONCE(*known, stamp);
}

bool tw_user_fire(const struct tw_probe *probes, const struct tw_event *event)
{
	struct mm_struct *mm = current->mm;
	bool ran;

	/* Teardown waits for this thread, so it must not start to wait for staprun. */
	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED)
		return false;
	tw_map_lock_complete(mm, false);
	preempt_disable();
	__this_cpu_write(tw_cpus->map_lock.lent, mm);
	ran = tw_gate_fire(probes, *event);
	__this_cpu_write(tw_cpus->map_lock.lent, NULL);
	preempt_enable();
	mmap_read_unlock(mm);
	return ran;
}
