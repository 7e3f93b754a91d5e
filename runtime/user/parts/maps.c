// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Looking at the current memory map from a handler. Its lock can only be tried, and is released
 * from irq_work, since that may wake a task. A uprobe can sleep, so it takes the lock beforehand.
 */
#include <linux/sched/mm.h>

#include "compat/irq_work.h"
#include "script/memory.h"
#include "user/in_uprobe.h"
#include "user/private.h"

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

/* With the map locked. */
static struct tw_mapping tw_mapping_of(const struct vm_area_struct *area, pid_t pid)
{
	return (struct tw_mapping){ .start = area->vm_start,
				    .end = area->vm_end,
				    .offset = tw_offset_in(area, area->vm_start),
				    .image = tw_image_of(area, pid) };
}

/* The kernel would read a device for a debugger, or wait for the process to supply a page. */
static bool tw_read_other_process(struct task_struct *task, void *to, unsigned long address,
				  size_t size)
{
	struct mm_struct *mm = get_task_mm(task);
	const struct vm_area_struct *area;
	bool is_plain = false;

	if (mm && !mmap_read_lock_killable(mm)) {
		area = tw_area_at(mm, address);
		is_plain = area && size <= area->vm_end - address &&
			   !(area->vm_flags & (VM_IO | VM_PFNMAP | TW_VM_USER_FAULTS));
		mmap_read_unlock(mm);
	}
	if (mm)
		mmput(mm);
	return is_plain && access_process_vm(task, address, to, size, 0) == size;
}

static bool tw_subject_read(const struct tw_subject *subject, void *to, unsigned long address,
			    size_t size)
{
	return subject->task == current ? tw_read_user_memory(to, address, size) :
					  tw_read_other_process(subject->task, to, address, size);
}

/* 0 if it cannot be read. */
static unsigned long tw_subject_word(const struct tw_subject *subject, unsigned long address)
{
	unsigned long word;

	return tw_subject_read(subject, &word, address, sizeof(word)) ? word : 0;
}

static __always_inline void tw_map_lend(struct mm_struct *mm)
{
	mmap_read_lock(mm);
	preempt_disable();
	__this_cpu_write(tw_cpus->map_lock.lent, mm);
}

static __always_inline void tw_map_take_back(struct mm_struct *mm)
{
	__this_cpu_write(tw_cpus->map_lock.lent, NULL);
	preempt_enable();
	mmap_read_unlock(mm);
}

bool tw_user_fire(const struct tw_probe *probes, const struct tw_event *event)
{
	bool ran;

	tw_map_lend(current->mm);
	ran = tw_gate_fire_event(probes, event);
	tw_map_take_back(current->mm);
	return ran;
}

void tw_user_fire_plainly(const struct tw_probe *probes, struct pt_regs *regs,
			  const unsigned long *args)
{
	tw_map_lend(current->mm);
	tw_gate_fire(probes, regs, args, NULL);
	tw_map_take_back(current->mm);
}
