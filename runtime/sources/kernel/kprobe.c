// SPDX-License-Identifier: GPL-2.0-or-later
#include "kprobe.h"

#include <linux/kallsyms.h>
#include <linux/module.h>

#include "callers.h"
#include "compat/ftrace.h"
#include "core/source.h"
#include "entry_arguments.h"

static struct {
	struct kprobe **dropped;
	int dropped_count;
} tw_kprobes;

/* The handlers run in any context. */
static int tw_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = container_of(kp, struct tw_kprobe, kp);

	tw_gate_fire(kprobe->site->site.probes, regs, NULL, NULL);
	return 0;
}

static __always_inline bool tw_kprobe_has_its_callers(const struct tw_kprobe *kprobe,
						      struct pt_regs *regs)
{
	return likely(!kprobe->caller_count) ||
	       tw_called_through(regs, !kprobe->site->offset, kprobe->callers,
				 kprobe->caller_count);
}

static int tw_kprobe_hit_callee(struct kprobe *kp, struct pt_regs *regs)
{
	if (tw_kprobe_has_its_callers(container_of(kp, struct tw_kprobe, kp), regs))
		tw_kprobe_hit(kp, regs);
	return 0;
}

static int tw_kprobe_save_arguments(struct kprobe *kp, struct pt_regs *regs)
{
	tw_entry_arguments_save(regs);
	return 0;
}

static int tw_kprobe_follow_return(struct kprobe *kp, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = container_of(kp, struct tw_kprobe, kp);

	if (tw_kprobe_has_its_callers(kprobe, regs))
		tw_return_follow(kprobe->returns, regs);
	return 0;
}

static int tw_kprobe_hit_metered(struct kprobe *kp, struct pt_regs *regs);

/* Those at one address are in a list, whose head is what the kernel has placed. */
static noinline enum tw_hook_kind tw_kprobe_hook_kind(struct kprobe *kp, struct list_head *beside)
{
	struct kprobe *neighbour = list_entry(beside, struct kprobe, list);

	if (neighbour != kp && neighbour->pre_handler == tw_kprobe_hit_metered)
		return TW_HOOK_NEXT_KPROBE;
	if (kprobe_optimized(neighbour))
		return TW_HOOK_JUMP_KPROBE;
	if (container_of(kp, struct tw_kprobe, kp)->site->offset && !kprobe_ftrace(neighbour))
		return TW_HOOK_TRAP_KPROBE;
	return neighbour == kp ? TW_HOOK_ENTRY_KPROBE : TW_HOOK_SHARED_KPROBE;
}

static int tw_kprobe_hit_metered(struct kprobe *kp, struct pt_regs *regs)
{
	enum tw_meter_token token = tw_meter_enter(TW_HOOK_FREE);
	struct list_head *previous = READ_ONCE(kp->list.prev);

	/* One that is being taken out has no previous. */
	tw_meter_backdate(tw_kprobe_hook_kind(kp, previous == LIST_POISON2 ? &kp->list : previous),
			  token);
	container_of(kp, struct tw_kprobe, kp)->handler(kp, regs);
	tw_meter_leave(tw_kprobe_hook_kind(kp, READ_ONCE(kp->list.next)), token);
	return 0;
}

int tw_kprobes_prepare(size_t count)
{
	/* A site may have a saver too. */
	tw_kprobes.dropped = tw_alloc(2 * count, sizeof(struct kprobe *), "kprobes");
	return tw_kprobes.dropped ? 0 : -ENOMEM;
}

struct tw_kprobe *tw_kprobe_new(const struct tw_code_site *site,
				const struct tw_return_hook *returns)
{
	struct tw_kprobe *kprobe;

	if (site->saves_arguments && tw_entry_arguments_prepare())
		return NULL;
	kprobe = tw_alloc(1, sizeof(*kprobe), "kprobes");
	if (kprobe)
		*kprobe = (struct tw_kprobe){ .site = site, .returns = returns };
	return kprobe;
}

static void tw_kprobe_find_callers(struct tw_kprobe *kprobe, struct module *module)
{
	static char anchor[512];
	const char *text = kprobe->site->callers ?: "";
	long distance;
	int length;

	kprobe->caller_count = 0;
	while (kprobe->caller_count < TW_CALLERS_MAX &&
	       sscanf(text, "%511s %ld%n", anchor, &distance, &length) == 2) {
		kprobe->callers[kprobe->caller_count++] =
			tw_anchored_address(module, anchor, distance);
		text += length;
	}
}

/*
 * To optimise a kprobe, x86 decodes its whole function. A module's last function seems to reach the
 * end of its pages, and where the next page is not mapped the decoder can run into it and oops.
 */
static bool tw_kprobe_would_overrun(unsigned long symbol, long offset)
{
	static char text[KSYM_SYMBOL_LEN];
	unsigned long start, size;
	u8 byte;

	if (!TW_ARCH_KPROBE_DECODES_FUNCTION)
		return false;
	sprint_symbol(text, symbol + offset);
	return sscanf(strchrnul(text, '+'), "+%lx/%lx", &start, &size) == 2 &&
	       !tw_copy_kernel(&byte, (long)(symbol + offset - start + size), 1) &&
	       (offset || !tw_kprobe_would_use_ftrace(symbol));
}

static int tw_kprobe_register_main(struct tw_kprobe *kprobe, unsigned long address)
{
	const struct tw_code_site *site = kprobe->site;

	/* Only at a function's entry is its return address known. */
	if (site->is_return && site->offset)
		return -EINVAL;
	kprobe->kp = (struct kprobe){ .addr = (kprobe_opcode_t *)address };
	if (site->is_return)
		kprobe->handler = tw_kprobe_follow_return;
	else
		kprobe->handler = site->callers ? tw_kprobe_hit_callee : tw_kprobe_hit;
	kprobe->kp.pre_handler = tw_is_metered ? tw_kprobe_hit_metered : kprobe->handler;
	return register_kprobe(&kprobe->kp);
}

int tw_kprobe_register(struct tw_kprobe *kprobe, struct module *module, unsigned long symbol)
{
	const struct tw_code_site *site = kprobe->site;
	int error;

	if (module && tw_kprobe_would_overrun(symbol, site->offset))
		return -EOVERFLOW;
	if (!site->address.symbol && tw_kprobe_would_overrun(site->offset, 0))
		return -EOVERFLOW;
	tw_kprobe_find_callers(kprobe, module);
	if (site->saves_arguments) {
		kprobe->saver = (struct kprobe){ .addr = (kprobe_opcode_t *)symbol,
						 .pre_handler = tw_kprobe_save_arguments };
		error = register_kprobe(&kprobe->saver);
		if (error)
			return error;
	}
	error = tw_kprobe_register_main(kprobe, symbol + site->offset);
	if (error && site->saves_arguments)
		unregister_kprobe(&kprobe->saver);
	kprobe->registered = !error;
	return error;
}

void tw_kprobe_rearm(struct tw_kprobe *kprobe)
{
	const struct tw_site *site = &kprobe->site->site;
	struct kprobe *kp = &kprobe->kp;

	if (kprobe->registered && site->condition && !kprobe_gone(kp))
		tw_arming_check(site,
				tw_site_is_armed(site) ? enable_kprobe(kp) : disable_kprobe(kp));
}

void tw_kprobe_drop(struct tw_kprobe *kprobe)
{
	if (!kprobe->registered)
		return;
	kprobe->registered = false;
	tw_kprobes.dropped[tw_kprobes.dropped_count++] = &kprobe->kp;
	if (kprobe->site->saves_arguments)
		tw_kprobes.dropped[tw_kprobes.dropped_count++] = &kprobe->saver;
}

void tw_kprobes_unregister_dropped(void)
{
	unregister_kprobes(tw_kprobes.dropped, tw_kprobes.dropped_count);
	for (int i = 0; i < tw_kprobes.dropped_count; i++)
		if (tw_kprobes.dropped[i]->pre_handler != tw_kprobe_save_arguments)
			atomic_long_add((long)tw_kprobes.dropped[i]->nmissed, &tw_state.missed);
	tw_kprobes.dropped_count = 0;
}
