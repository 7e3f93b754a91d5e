// SPDX-License-Identifier: GPL-2.0-or-later
/* Function entry: ftrace for every site that it can serve, and a kprobe for each of the rest. */
#include "function.h"

#include "function_ftrace.h"
#include "kprobe_control.h"

#define TW_SHARED_KPROBES_MAX 32

struct tw_entry_kprobe {
	struct kprobe kprobe;
	const struct tw_site *site;
};

static struct kprobe **tw_entry_kprobes;
static int tw_entry_kprobe_count;

static __always_inline const struct tw_site *tw_entry_site_of(struct kprobe *kprobe)
{
	return container_of(kprobe, struct tw_entry_kprobe, kprobe)->site;
}

/* Any context. */
static int tw_entry_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	tw_gate_fire(tw_entry_site_of(kprobe)->probes, (struct tw_event){ .regs = regs });
	return 0;
}

static int tw_entry_use_kprobe(const struct tw_site *site, unsigned long address)
{
	struct tw_entry_kprobe *hook = tw_alloc(1, sizeof(*hook), "kprobes");
	int error;

	if (!hook)
		return -ENOMEM;
	hook->site = site;
	hook->kprobe.addr = (kprobe_opcode_t *)address;
	hook->kprobe.pre_handler = tw_entry_kprobe_hit;
	error = register_kprobe(&hook->kprobe);
	if (!error)
		tw_entry_kprobes[tw_entry_kprobe_count++] = &hook->kprobe;
	return tw_site_registered(site, error);
}

/*
 * The return probes whose kprobes an entry probe should join. That costs far less than a second
 * ftrace_ops on the site, for which ftrace walks its whole list on every hit. But kprobes are
 * attached one at a time, which is too slow for a wildcard.
 */
static struct tw_binding tw_returns_to_join(void)
{
	for (size_t i = 0; i < tw_script.binding_count; i++)
		if (tw_script.bindings[i].source == &tw_return_source &&
		    tw_script.bindings[i].count <= TW_SHARED_KPROBES_MAX)
			return tw_script.bindings[i];
	return (struct tw_binding){};
}

static bool tw_has_return_probe(const struct tw_binding *returns, const struct tw_address *address)
{
	const struct tw_return_site *sites = returns->sites;

	for (size_t i = 0; i < returns->count; i++)
		if (sites[i].address.from_anchor == address->from_anchor)
			return true;
	return false;
}

static int tw_function_attach(const struct tw_binding *binding)
{
	const struct tw_function_site *sites = binding->sites;
	struct tw_binding returns = tw_returns_to_join();
	long traced;
	int error;

	tw_entry_kprobes = tw_alloc(binding->count, sizeof(struct kprobe *), "function probes");
	error = tw_entry_kprobes ? tw_ftrace_prepare(binding->count) : -ENOMEM;
	for (size_t i = 0; i < binding->count && !error; i++) {
		unsigned long address;

		error = tw_address_resolve(&sites[i].address, &address);
		if (!error && (tw_has_return_probe(&returns, &sites[i].address) ||
			       !tw_ftrace_add(&sites[i].site, address)))
			error = tw_entry_use_kprobe(&sites[i].site, address);
		cond_resched();
	}
	traced = error ?: tw_ftrace_attach(tw_entry_use_kprobe);
	if (!traced && !tw_entry_kprobe_count)
		return tw_refuse(-EINVAL, "the kernel refused every function probe");
	return traced < 0 ? (int)traced : 0;
}

static void tw_function_rearm(const struct tw_binding *binding)
{
	tw_ftrace_rearm();
	for (int i = 0; i < tw_entry_kprobe_count; i++)
		tw_kprobe_rearm(tw_entry_kprobes[i], tw_entry_site_of(tw_entry_kprobes[i]));
}

static void tw_function_detach(void)
{
	tw_ftrace_detach();
	for (int i = 0; i < tw_entry_kprobe_count; i++)
		atomic_long_add((long)tw_entry_kprobes[i]->nmissed, &tw_state.missed);
	unregister_kprobes(tw_entry_kprobes, tw_entry_kprobe_count);
}

const struct tw_source tw_function_source = {
	.attach = tw_function_attach,
	.rearm = tw_function_rearm,
	.detach = tw_function_detach,
};
