/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in tasks and their memory. */
#ifndef TW_COMPAT_TASKS_H
#define TW_COMPAT_TASKS_H

#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "features.h"

/* Process context. An error pointer, -EOPNOTSUPP if the kernel has no cgroups. */
static inline struct cgroup *tw_cgroup_get(int descriptor)
{
#ifdef CONFIG_CGROUPS
	return cgroup_get_from_fd(descriptor);
#else
	return ERR_PTR(-EOPNOTSUPP);
#endif
}

static inline void tw_cgroup_put(struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	cgroup_put(cgroup);
#endif
}

/* Under RCU. NULL if the kernel does not keep track. */
static inline struct task_struct *tw_memory_owner(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

/* With the map locked. NULL if nothing is mapped there. */
static inline struct vm_area_struct *tw_area_at(struct mm_struct *mm, unsigned long address)
{
#if TW_HAVE_VMA_LOOKUP
	return vma_lookup(mm, address);
#else
	struct vm_area_struct *area = find_vma(mm, address);

	return area && area->vm_start <= address ? area : NULL;
#endif
}

/* An area's flags, where userfaultfd() has the program supply its pages. */
#ifdef VM_UFFD_MINOR
#define TW_VM_USER_FAULTS (VM_UFFD_MISSING | VM_UFFD_MINOR)
#else
#define TW_VM_USER_FAULTS VM_UFFD_MISSING
#endif

static inline bool tw_task_is_dead(struct task_struct *task)
{
#if TW_HAVE_TASK_STATE
	return READ_ONCE(task->state) == TASK_DEAD;
#else
	return READ_ONCE(task->__state) == TASK_DEAD;
#endif
}

/* Keeps the current task on its CPU, and lets it sleep. One task at a time. */
#if TW_HAVE_MIGRATE_DISABLE
#define tw_pin_to_cpu migrate_disable
#define tw_unpin migrate_enable
#else
static inline struct cpumask *tw_cpus_before_pinning(void)
{
	static struct cpumask cpus;

	return &cpus;
}

static inline void tw_pin_to_cpu(void)
{
	cpumask_copy(tw_cpus_before_pinning(), current->cpus_ptr);
	set_cpus_allowed_ptr(current, cpumask_of(raw_smp_processor_id()));
}

static inline void tw_unpin(void)
{
	set_cpus_allowed_ptr(current, tw_cpus_before_pinning());
}
#endif

#endif
