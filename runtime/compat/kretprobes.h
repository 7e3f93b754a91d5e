/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in return probes. */
#ifndef TW_COMPAT_KRETPROBES_H
#define TW_COMPAT_KRETPROBES_H

#include <linux/kprobes.h>

#include "features.h"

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

/*
 * The return @address of the current call, as it was before any return probe replaced it. @frame is
 * the frame pointer on arm64, and on x86 the address's place.
 */
static inline unsigned long tw_unreplaced_return(unsigned long address, unsigned long frame)
{
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
	struct rethook_node *node;

	llist_for_each_entry(node, current->rethooks.first, llist) {
		if (node->frame != frame)
			break;
		address = node->ret_addr;
	}
#elif TW_HAVE_TASK_KRETPROBES
	struct kretprobe_instance *instance;

	llist_for_each_entry(instance, current->kretprobe_instances.first, llist) {
		if ((unsigned long)instance->fp != frame)
			break;
		address = (unsigned long)instance->ret_addr;
	}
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

#endif
