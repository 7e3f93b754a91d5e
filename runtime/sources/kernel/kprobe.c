// SPDX-License-Identifier: GPL-2.0-or-later
#include "kprobe.h"

#include <linux/kallsyms.h>
#include <linux/module.h>

#include "callers.h"
#include "compat/ftrace.h"
#include "core/source.h"
#include "entry_arguments.h"
#include "return_instances.h"

static struct {
	int default_instances;
	struct kprobe **dropped;
	struct kretprobe **dropped_returns;
	int dropped_count, dropped_return_count;
} tw_kprobes;

/* The handlers run in any context. */
static int tw_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = container_of(kp, struct tw_kprobe, kretprobe.kp);

	tw_gate_fire(kprobe->site->site.probes, (struct tw_event){ .regs = regs });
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
	if (tw_kprobe_has_its_callers(container_of(kp, struct tw_kprobe, kretprobe.kp), regs))
		tw_kprobe_hit(kp, regs);
	return 0;
}

static int tw_kprobe_save_arguments(struct kprobe *kp, struct pt_regs *regs)
{
	tw_entry_arguments_save(regs);
	return 0;
}

/* NULL for a call that outlived its probe. */
static __always_inline const struct tw_kprobe *tw_kprobe_of(struct kretprobe_instance *instance)
{
	struct kretprobe *kretprobe = tw_kretprobe_of(instance);

	return kretprobe ? container_of(kretprobe, struct tw_kprobe, kretprobe) : NULL;
}

/*
 * While the machine or an idle CPU powers down, a call may never return although its caller does. The
 * kernel would then send the caller to that call's return address.
 */
static __always_inline bool tw_cpu_may_power_down(void)
{
	if (likely(system_state != SYSTEM_SUSPEND && !(current->flags & PF_IDLE)))
		return false;
	if (system_state != SYSTEM_SUSPEND && !tw_graph_tracer_is_paused())
		return false;
	this_cpu_inc(tw_cpus->skipped[TW_SKIP_IDLE]);
	return true;
}

/* Nonzero keeps the return from being probed. */
static int tw_kprobe_entered_plainly(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return tw_cpu_may_power_down();
}

/* The call's @entry values live in its instance. */
static int tw_kprobe_entered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = tw_kprobe_of(instance);

	return !kprobe || tw_cpu_may_power_down() ||
	       !tw_gate_fire(kprobe->site->site.entry_probes,
			     (struct tw_event){ .regs = regs, .saved = instance->data });
}

/* The same, where there is more to do. */
static int tw_kprobe_entered_slowly(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = tw_kprobe_of(instance);

	if (!kprobe || !tw_kprobe_has_its_callers(kprobe, regs))
		return 1;
	if (kprobe->site->site.entry_probes ? tw_kprobe_entered(instance, regs) :
					      tw_cpu_may_power_down())
		return 1;
	if (TW_RETURNS_NEED_NOTES)
		tw_return_note_add(tw_arch_frame_of_call(regs, false),
				   tw_arch_return_address_at_entry(regs));
	return 0;
}

static int tw_kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct tw_kprobe *kprobe = tw_kprobe_of(instance);

	tw_show_return_address(instance, regs);
	if (TW_RETURNS_NEED_NOTES)
		tw_return_note_remove(tw_arch_frame_of_call(regs, true));
	if (kprobe)
		tw_gate_fire(kprobe->site->site.probes,
			     (struct tw_event){ .regs = regs, .saved = instance->data });
	return 0;
}

static int tw_kprobes_prepare_notes(size_t calls)
{
	size_t count = tw_return_notes_wanted(calls);
	struct tw_return_note *notes = tw_alloc(count, sizeof(*notes), "return probes");

	if (!notes)
		return -ENOMEM;
	tw_return_notes_use(notes, count);
	return 0;
}

int tw_kprobes_prepare(const struct tw_code_site *sites, size_t count)
{
	size_t returns = 0, calls = 0;

	for (size_t i = 0; i < count; i++) {
		returns += sites[i].is_return;
		calls += sites[i].max_active;
	}
	tw_kprobes.default_instances = tw_return_default_instances(returns);
	calls += returns * tw_kprobes.default_instances;
	if (TW_RETURNS_NEED_NOTES && returns && tw_kprobes_prepare_notes(calls))
		return -ENOMEM;
	/* A site may have a saver too. */
	tw_kprobes.dropped = tw_alloc(2 * count, sizeof(struct kprobe *), "kprobes");
	tw_kprobes.dropped_returns = tw_alloc(returns, sizeof(struct kretprobe *), "return probes");
	return tw_kprobes.dropped && tw_kprobes.dropped_returns ? 0 : -ENOMEM;
}

struct tw_kprobe *tw_kprobe_new(const struct tw_code_site *site)
{
	int instances = site->max_active ?: tw_kprobes.default_instances;
	struct tw_kprobe *kprobe;

	if (site->is_return && tw_return_account(&site->site, instances))
		return NULL;
	if (site->saves_arguments && tw_entry_arguments_prepare())
		return NULL;
	kprobe = tw_alloc(1, sizeof(*kprobe), "kprobes");
	if (kprobe)
		*kprobe = (struct tw_kprobe){ .site = site, .instances = instances };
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
	struct kretprobe *kretprobe = &kprobe->kretprobe;

	*kretprobe = (struct kretprobe){ .kp.addr = (kprobe_opcode_t *)address };
	if (!site->is_return) {
		kretprobe->kp.pre_handler = site->callers ? tw_kprobe_hit_callee : tw_kprobe_hit;
		return register_kprobe(&kretprobe->kp);
	}
	if (site->callers || TW_RETURNS_NEED_NOTES)
		kretprobe->entry_handler = tw_kprobe_entered_slowly;
	else if (site->site.entry_probes)
		kretprobe->entry_handler = tw_kprobe_entered;
	else
		kretprobe->entry_handler = tw_kprobe_entered_plainly;
	kretprobe->handler = tw_kprobe_returned;
	kretprobe->data_size = site->site.saved_size;
	kretprobe->maxactive = kprobe->instances;
	return register_kretprobe(kretprobe);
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
	struct kprobe *kp = &kprobe->kretprobe.kp;

	if (kprobe->registered && site->condition && !kprobe_gone(kp))
		tw_arming_check(site,
				tw_site_is_armed(site) ? enable_kprobe(kp) : disable_kprobe(kp));
}

void tw_kprobe_drop(struct tw_kprobe *kprobe)
{
	struct kretprobe *kretprobe = &kprobe->kretprobe;

	if (!kprobe->registered)
		return;
	kprobe->registered = false;
	if (kprobe->site->is_return)
		tw_kprobes.dropped_returns[tw_kprobes.dropped_return_count++] = kretprobe;
	else
		tw_kprobes.dropped[tw_kprobes.dropped_count++] = &kretprobe->kp;
	if (kprobe->site->saves_arguments)
		tw_kprobes.dropped[tw_kprobes.dropped_count++] = &kprobe->saver;
}

void tw_kprobes_unregister_dropped(void)
{
	unsigned long missed = 0;

	unregister_kprobes(tw_kprobes.dropped, tw_kprobes.dropped_count);
	unregister_kretprobes(tw_kprobes.dropped_returns, tw_kprobes.dropped_return_count);
	for (int i = 0; i < tw_kprobes.dropped_count; i++)
		if (tw_kprobes.dropped[i]->pre_handler != tw_kprobe_save_arguments)
			missed += tw_kprobes.dropped[i]->nmissed;
	for (int i = 0; i < tw_kprobes.dropped_return_count; i++)
		missed += tw_kprobes.dropped_returns[i]->nmissed +
			  tw_kprobes.dropped_returns[i]->kp.nmissed;
	atomic_long_add((long)missed, &tw_state.missed);
	tw_kprobes.dropped_count = 0;
	tw_kprobes.dropped_return_count = 0;
}
