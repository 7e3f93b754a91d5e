/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between kernels in return probes. */
#ifndef TW_COMPAT_KRETPROBES_H
#define TW_COMPAT_KRETPROBES_H

#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "features.h"
#include "return_notes.h"

/*
 * TW_DEFINE_RETURN_HANDLER() defines what tw_carrier_register() takes. That calls @happened with the
 * kretprobe, the instance, and registers that say where the function returns to.
 */
#ifdef CONFIG_KRETPROBE_ON_RETHOOK

/*
 * The kernel's own handler forgets which kprobe is running, and so would crash one that had called the
 * function. With ours in its place, a call may be followed from anywhere, as by the kernel's fprobes.
 */
#define TW_FTRACE_FOLLOWS_RETURNS true

#if TW_HAVE_RETHOOK_RETURN_ADDRESS
#define TW_RETHOOK_PARAMETERS unsigned long address, struct pt_regs *regs
#else
#define TW_RETHOOK_PARAMETERS struct pt_regs *regs
#endif

#define TW_DEFINE_RETURN_HANDLER(name, happened)                                                \
	static void name(struct rethook_node *node, void *kretprobe, TW_RETHOOK_PARAMETERS)     \
	{                                                                                       \
		happened(kretprobe, container_of(node, struct kretprobe_instance, node), regs); \
	}

static inline int tw_carrier_register(struct kretprobe *kretprobe, rethook_handler_t handler)
{
	int error = register_kretprobe(kretprobe);

	if (!error)
		WRITE_ONCE(*(rethook_handler_t __force *)&kretprobe->rh->handler, handler);
	return error;
}

#else

/* Only a kprobe knows that the kernel is not in the middle of another, or of a return. */
#define TW_FTRACE_FOLLOWS_RETURNS false

static __always_inline struct kretprobe *tw_kretprobe_of(struct kretprobe_instance *instance)
{
#if TW_HAVE_KRETPROBE_INSTANCE_RP
	return instance->rp;
#else
	return get_kretprobe(instance);
#endif
}

#define TW_DEFINE_RETURN_HANDLER(name, happened)                                          \
	static int name(struct kretprobe_instance *instance, struct pt_regs *regs)        \
	{                                                                                 \
		if (TW_RETURNS_NEED_NOTES)                                                \
			instruction_pointer_set(regs, (unsigned long)instance->ret_addr); \
		happened(tw_kretprobe_of(instance), instance, regs);                      \
		return 0;                                                                 \
	}

static inline int tw_carrier_register(struct kretprobe *kretprobe, kretprobe_handler_t handler)
{
	kretprobe->handler = handler;
	return register_kretprobe(kretprobe);
}

#endif

/* Whether the kernel is about to replace a lone kprobe's breakpoint. */
static inline bool tw_kprobe_awaits_its_jump(struct kprobe *probe)
{
#ifdef CONFIG_OPTPROBES
	struct kprobe *placed = list_next_entry(probe, list);

	return kprobe_optimized(placed) &&
	       !list_empty(&container_of(placed, struct optimized_kprobe, kp)->list);
#else
	return false;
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

/* For each instance: a kretprobe's pool may have room to list all of them on each CPU. */
static inline size_t tw_return_listing_size(void)
{
#if TW_HAVE_KRETPROBE_POOL || TW_HAVE_RETHOOK_POOL
	return num_possible_cpus() * sizeof(void *);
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
