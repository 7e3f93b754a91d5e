/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in return probes. */
#ifndef TW_COMPAT_KRETPROBES_H
#define TW_COMPAT_KRETPROBES_H

#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "features.h"
#include "return_notes.h"

/* NULL for a call that outlived its probe. */
static __always_inline struct kretprobe *tw_kretprobe_of(struct kretprobe_instance *instance)
{
#if TW_HAVE_KRETPROBE_INSTANCE_RP
	return instance->rp;
#else
	return get_kretprobe(instance);
#endif
}

/* Has a return handler's registers say where the function returns to, and not its trampoline. */
static __always_inline void tw_show_return_address(struct kretprobe_instance *instance,
						   struct pt_regs *regs)
{
#if !TW_HAVE_KRETPROBE_FIND_RET_ADDR
	instruction_pointer_set(regs, (unsigned long)instance->ret_addr);
#endif
}

#define TW_PENDING_RETURNS_MAX 512 /* of one task */

/*
 * A return @address of @task, as it was before any return probe replaced it. @frame is the frame
 * pointer on arm64, and on x86 the address's place. The task may wake and change its list meanwhile.
 */
static inline unsigned long tw_unreplaced_return(struct task_struct *task, unsigned long address,
						 unsigned long frame)
{
#define TW_SEARCH_RETURNS(list, type, frame_member)                                                \
	do {                                                                                       \
		struct llist_node *node = READ_ONCE(task->list.first);                             \
		type copy;                                                                         \
                                                                                                   \
		for (int i = 0; node && i < TW_PENDING_RETURNS_MAX; i++, node = copy.llist.next) { \
			if (copy_from_kernel_nofault(&copy, container_of(node, type, llist),       \
						     sizeof(copy)))                                \
				break;                                                             \
			if ((unsigned long)copy.frame_member == frame)                             \
				address = (unsigned long)copy.ret_addr;                            \
		}                                                                                  \
	} while (0)

#if TW_RETURNS_NEED_NOTES
	address = tw_return_as_noted(address, frame);
#elif defined(CONFIG_KRETPROBE_ON_RETHOOK)
	TW_SEARCH_RETURNS(rethooks, struct rethook_node, frame);
#elif TW_HAVE_TASK_KRETPROBES
	TW_SEARCH_RETURNS(kretprobe_instances, struct kretprobe_instance, fp);
#endif
	return address;
}

/* A kretprobe's pool keeps, for each CPU, whole pages with room to list every instance. */
static inline size_t tw_return_pool_size(int instances)
{
#if TW_HAVE_KRETPROBE_POOL || TW_HAVE_RETHOOK_POOL
	return num_possible_cpus() * (PAGE_SIZE + roundup_pow_of_two(instances) * sizeof(void *));
#else
	return 0;
#endif
}

/* Whether the current task is where the kernel's own return tracer stands aside, or may be. */
static inline bool tw_graph_tracer_is_paused(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return atomic_read(&current->tracing_graph_pause);
#else
	return !rcu_is_watching();
#endif
}

#endif
