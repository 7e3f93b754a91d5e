// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Function entry: one ftrace_ops for every site that ftrace can serve, and a kprobe for each of
 * the rest. The tables are complete before any hook is attached, and do not change after.
 */
#include "function.h"

#include <linux/hash.h>
#include <linux/kprobes.h>

#include "../compat/kernel.h"
#include "../core/source.h"

#define TW_SHARED_KPROBES_MAX 32

struct tw_entry_kprobe {
	struct kprobe kprobe;
	const struct tw_probe *probes;
};

static struct kprobe **tw_entry_kprobes;
static int tw_entry_kprobe_count;
static size_t tw_entry_hooked;

static int tw_entry_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	tw_gate_fire(container_of(kprobe, struct tw_entry_kprobe, kprobe)->probes,
		     (struct tw_event){ .regs = regs });
	return 0;
}

/* One function that refuses a probe does not stop a wildcard's others. */
static int tw_entry_use_kprobe(const struct tw_probe *probes, unsigned long address)
{
	struct tw_entry_kprobe *hook = tw_alloc(1, sizeof(*hook), "kprobes");
	int error;

	if (!hook)
		return -ENOMEM;
	hook->probes = probes;
	hook->kprobe.addr = (kprobe_opcode_t *)address;
	hook->kprobe.pre_handler = tw_entry_kprobe_hit;
	error = register_kprobe(&hook->kprobe);
	if (error) {
		tw_warn("the kernel refused probe %s (error %d)", probes->point, error);
		return 0;
	}
	tw_entry_kprobes[tw_entry_kprobe_count++] = &hook->kprobe;
	tw_entry_hooked++;
	return 0;
}

#ifdef TW_HAVE_FTRACE_ARGS

struct tw_ftrace_slot {
	unsigned long ip;
	const struct tw_probe *probes;
};

static struct {
	struct tw_ftrace_slot *slots; /* open addressing, at most half full */
	unsigned long mask;
	unsigned long *addresses;
	size_t count;
	bool registered;
	struct ftrace_ops operations;
} tw_ftrace;

static __always_inline struct tw_ftrace_slot *tw_ftrace_slot(unsigned long ip)
{
	unsigned long at = (u32)ip * GOLDEN_RATIO_32 >> 14;
	struct tw_ftrace_slot *slot;

	do
		slot = &tw_ftrace.slots[at++ & tw_ftrace.mask];
	while (unlikely(slot->ip != ip) && slot->ip);
	return slot;
}

/* Any context. The gate does what ftrace's recursion and RCU flags would, for less. */
static void tw_ftrace_hit(unsigned long ip, unsigned long caller, struct ftrace_ops *operations,
			  struct ftrace_regs *saved)
{
	const struct tw_probe *probes = tw_ftrace_slot(ip)->probes;

	if (likely(probes))
		tw_gate_fire(probes, (struct tw_event){ .regs = tw_ftrace_registers(saved) });
	else
		atomic_long_inc(&tw_state.missed);
}

/* The same, where there is one site and so nothing to look up. */
static void tw_ftrace_hit_only_site(unsigned long ip, unsigned long caller,
				    struct ftrace_ops *operations, struct ftrace_regs *saved)
{
	tw_gate_fire(operations->private, (struct tw_event){ .regs = tw_ftrace_registers(saved) });
}

static int tw_ftrace_prepare(size_t count)
{
	tw_ftrace.mask = roundup_pow_of_two(2 * count) - 1;
	tw_ftrace.slots = tw_alloc(tw_ftrace.mask + 1, sizeof(*tw_ftrace.slots), "function probes");
	tw_ftrace.addresses = tw_alloc(count, sizeof(*tw_ftrace.addresses), "function probes");
	tw_ftrace.operations.func = tw_ftrace_hit;
	return tw_ftrace.slots && tw_ftrace.addresses ? 0 : -ENOMEM;
}

/* Returns false if the site needs a kprobe. */
static bool tw_ftrace_add(const struct tw_probe *probes, unsigned long address)
{
	struct tw_ftrace_slot *slot = tw_ftrace_slot(tw_ftrace_site(address));
	const struct tw_probe *probe = probes;

	do {
		if (probe->flags & TW_PROBE_FULL_REGS)
			return false;
	} while (!(probe++->flags & TW_PROBE_LAST));
	/* Another name for a function that is already probed. */
	if (slot->ip)
		return false;
	*slot = (struct tw_ftrace_slot){ tw_ftrace_site(address), probes };
	tw_ftrace.addresses[tw_ftrace.count++] = address;
	return true;
}

/* One address with no ftrace site fails a whole batch, so a failed batch is halved. */
static int tw_ftrace_filter(size_t *accepted)
{
	size_t batch = tw_ftrace.count;
	int error = 0;

	for (size_t done = 0; done < tw_ftrace.count && !error;) {
		unsigned long *first = tw_ftrace.addresses + done;

		batch = min(batch, tw_ftrace.count - done);
		if (!ftrace_set_filter_ips(&tw_ftrace.operations, first, batch, 0, 0)) {
			*accepted += batch;
			done += batch;
			batch *= 2;
		} else if (batch > 1) {
			batch /= 2;
		} else {
			error = tw_entry_use_kprobe(tw_ftrace_slot(tw_ftrace_site(*first))->probes,
						    *first);
			done++;
		}
	}
	return error;
}

static int tw_ftrace_attach(void)
{
	size_t accepted = 0;
	int error = tw_ftrace_filter(&accepted);

	/* An empty filter would trace every function. */
	if (error || !accepted)
		return error;
	if (tw_ftrace.count == 1) {
		tw_ftrace.operations.private =
			(void *)tw_ftrace_slot(tw_ftrace_site(tw_ftrace.addresses[0]))->probes;
		tw_ftrace.operations.func = tw_ftrace_hit_only_site;
	}
	error = register_ftrace_function(&tw_ftrace.operations);
	if (error)
		return tw_refuse(error, "ftrace refused the function probes (error %d)", error);
	tw_ftrace.registered = true;
	tw_entry_hooked += accepted;
	return 0;
}

static void tw_ftrace_detach(void)
{
	if (tw_ftrace.registered)
		unregister_ftrace_function(&tw_ftrace.operations);
	tw_ftrace.registered = false;
	ftrace_free_filter(&tw_ftrace.operations);
}

#else

#define tw_ftrace_prepare(count) 0
#define tw_ftrace_add(probes, address) false
#define tw_ftrace_attach() 0
#define tw_ftrace_detach() ((void)0)

#endif

/*
 * A return probe puts a kprobe at the function's entry. Joining that one costs far less than a
 * second ftrace_ops on the site, for which ftrace walks its whole list on every hit.
 */
static bool tw_has_return_probe(const struct tw_address *address)
{
	for (size_t i = 0; i < tw_script.binding_count; i++) {
		const struct tw_binding *binding = &tw_script.bindings[i];
		const struct tw_return_site *returns = binding->sites;

		/* Kprobes are attached one at a time, which is too slow for a wildcard. */
		if (binding->source != &tw_return_source || binding->count > TW_SHARED_KPROBES_MAX)
			continue;
		for (size_t site = 0; site < binding->count; site++)
			if (returns[site].address.from_anchor == address->from_anchor)
				return true;
	}
	return false;
}

static int tw_function_attach(const struct tw_binding *binding)
{
	const struct tw_function_site *sites = binding->sites;
	int error;

	tw_entry_kprobes = tw_alloc(binding->count, sizeof(struct kprobe *), "function probes");
	error = tw_entry_kprobes ? tw_ftrace_prepare(binding->count) : -ENOMEM;
	for (size_t i = 0; i < binding->count && !error; i++) {
		unsigned long address;

		error = tw_address_resolve(&sites[i].address, &address);
		if (!error && (tw_has_return_probe(&sites[i].address) ||
			       !tw_ftrace_add(sites[i].site.probes, address)))
			error = tw_entry_use_kprobe(sites[i].site.probes, address);
		cond_resched();
	}
	error = error ?: tw_ftrace_attach();
	if (!error && !tw_entry_hooked)
		return tw_refuse(-EINVAL, "the kernel refused every function probe");
	return error;
}

static void tw_function_detach(void)
{
	tw_ftrace_detach();
	unregister_kprobes(tw_entry_kprobes, tw_entry_kprobe_count);
	while (tw_entry_kprobe_count)
		atomic_long_add((long)tw_entry_kprobes[--tw_entry_kprobe_count]->nmissed,
				&tw_state.missed);
}

const struct tw_source tw_function_source = { .attach = tw_function_attach,
					      .detach = tw_function_detach };
