/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kernel's configuration changes about tasks and their memory. */
#ifndef TW_COMPAT_TASKS_H
#define TW_COMPAT_TASKS_H

#include <linux/cgroup.h>
#include <linux/mm_types.h>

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

/* Whether a semaphore may be tried with interrupts off. */
static inline bool tw_handlers_can_trylock(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT);
}

#endif
