// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hits read the slots with no lock. A function has its slot before it is hooked, and loses it only
 * when it cannot be hit. A slot that has been used never becomes empty, so searches pass over it.
 */
#include "ftrace.h"

#include <linux/hash.h>
#include <linux/module.h>

#include "compat/ftrace.h"
#include "core/meter.h"

#define TW_SLOT_FREED 1UL
#define TW_COMMITTED SIZE_MAX

struct tw_ftrace_slot {
	unsigned long ip; /* 0: empty */
	const struct tw_probe *probes; /* of the entry; or NULL */
	const struct tw_return_hook *returns; /* or NULL */
	size_t function; /* its place among them; or TW_COMMITTED */
};

struct tw_ftrace_function {
	const struct tw_site *sites[2]; /* the entry's and the return's; one may be NULL */
	unsigned long address;
	struct tw_ftrace_slot *slot;
	bool is_armed; /* a copy, since the condition may be read only in a rearm */
	bool in_filter;
};

static struct {
	struct tw_ftrace_slot *slots; /* open addressing, at most half in use */
	unsigned long mask;
	struct tw_ftrace_function *functions;
	unsigned long *addresses; /* room for a batch */
	size_t count, committed;
	bool registered;
	struct tw_ftrace_ops operations;
} tw_ftrace;

static __always_inline struct tw_ftrace_slot *tw_ftrace_slot(unsigned long ip,
							     unsigned long distance)
{
	return &tw_ftrace.slots[(((u32)ip * GOLDEN_RATIO_32 >> 14) + distance) & tw_ftrace.mask];
}

static __always_inline struct tw_ftrace_slot *tw_ftrace_slot_of(unsigned long ip)
{
	unsigned long distance = 0, found;

	do {
		struct tw_ftrace_slot *slot = tw_ftrace_slot(ip, distance);

		found = READ_ONCE(slot->ip);
		if (likely(found == ip))
			return slot;
	} while (found && distance++ < tw_ftrace.mask);
	return NULL;
}

/* Any context. The gate does what ftrace's recursion and RCU flags would, for less. */
static noinline void tw_ftrace_hit(unsigned long ip, unsigned long caller,
				   struct tw_ftrace_ops *operations, struct tw_ftrace_regs *saved)
{
	const struct tw_ftrace_slot *slot = tw_ftrace_slot_of(ip);

	if (unlikely(!slot)) {
		atomic_long_inc(&tw_state.missed);
		return;
	}
	if (slot->probes)
		tw_gate_fire(slot->probes, tw_ftrace_registers(saved), NULL, NULL);
	if (slot->returns)
		tw_return_follow(slot->returns, tw_ftrace_registers(saved));
}

/* The same, where there is one site and so nothing to look up. */
static void tw_ftrace_hit_only_entry(unsigned long ip, unsigned long caller,
				     struct tw_ftrace_ops *operations, struct tw_ftrace_regs *saved)
{
	tw_gate_fire(operations->private, tw_ftrace_registers(saved), NULL, NULL);
}

static void tw_ftrace_hit_only_return(unsigned long ip, unsigned long caller,
				      struct tw_ftrace_ops *operations,
				      struct tw_ftrace_regs *saved)
{
	tw_return_follow(operations->private, tw_ftrace_registers(saved));
}

static void tw_ftrace_hit_metered(unsigned long ip, unsigned long caller,
				  struct tw_ftrace_ops *operations, struct tw_ftrace_regs *saved)
{
	TW_METERED(TW_HOOK_FTRACE, tw_ftrace_hit(ip, caller, operations, saved));
}

int tw_ftrace_prepare(size_t entries, size_t returns)
{
	static const char purpose[] = "function probes";
	size_t count = entries + returns;

	if (!count)
		return 0;
	tw_ftrace.operations.flags = tw_ftrace_flags();
	tw_ftrace.operations.func = tw_is_metered ? tw_ftrace_hit_metered :
				    count > 1	  ? tw_ftrace_hit :
				    entries	  ? tw_ftrace_hit_only_entry :
						    tw_ftrace_hit_only_return;
	tw_ftrace.mask = roundup_pow_of_two(2 * count) - 1;
	tw_ftrace.slots = tw_alloc(tw_ftrace.mask + 1, sizeof(*tw_ftrace.slots), purpose);
	tw_ftrace.functions = tw_alloc(count, sizeof(*tw_ftrace.functions), purpose);
	tw_ftrace.addresses = tw_alloc(count, sizeof(*tw_ftrace.addresses), purpose);
	return tw_ftrace.slots && tw_ftrace.functions && tw_ftrace.addresses ? 0 : -ENOMEM;
}

static struct tw_ftrace_slot *tw_ftrace_add_function(unsigned long address, unsigned long ip)
{
	unsigned long distance = 0;
	struct tw_ftrace_slot *slot;

	do
		slot = tw_ftrace_slot(ip, distance++);
	while (slot->ip > TW_SLOT_FREED);
	slot->probes = NULL;
	slot->returns = NULL;
	slot->function = tw_ftrace.count++;
	WRITE_ONCE(slot->ip, ip);
	tw_ftrace.functions[slot->function] =
		(struct tw_ftrace_function){ .address = address, .slot = slot, .is_armed = true };
	return slot;
}

bool tw_ftrace_add(const struct tw_site *site, const struct tw_return_hook *returns,
		   unsigned long address)
{
	unsigned long ip = tw_ftrace_site(address);
	struct tw_ftrace_slot *slot = tw_ftrace_slot_of(ip) ?: tw_ftrace_add_function(address, ip);

	if (slot->function == TW_COMMITTED || tw_ftrace.functions[slot->function].sites[!!returns])
		return false;
	tw_ftrace.functions[slot->function].sites[!!returns] = site;
	if (returns)
		slot->returns = returns;
	else
		slot->probes = site->probes;
	tw_ftrace.operations.private = returns ? (void *)returns : (void *)site->probes;
	return true;
}

static int tw_ftrace_switch(bool on)
{
	int error;

	if (on == tw_ftrace.registered)
		return 0;
	error = tw_ftrace_set_registered(&tw_ftrace.operations, on);
	tw_ftrace.registered = on && !error;
	return error;
}

/* Adds the functions that are armed to the filter; or takes out those that are not. */
static int tw_ftrace_change_filter(bool armed)
{
	struct tw_ftrace_function *function, *end = tw_ftrace.functions + tw_ftrace.committed;
	size_t count = 0;
	int error;

	for (function = tw_ftrace.functions; function < end; function++)
		if (function->is_armed == armed && function->in_filter != armed)
			tw_ftrace.addresses[count++] = function->address;
	error = count ? tw_ftrace_filter(&tw_ftrace.operations, tw_ftrace.addresses, count,
					 !armed) :
			0;
	for (function = tw_ftrace.functions; function < end && !error; function++)
		if (function->is_armed == armed)
			function->in_filter = armed;
	return error;
}

/* An empty filter would trace every function, so it is never empty while it is registered. */
static int tw_ftrace_update(void)
{
	bool any_armed = false;
	int error;

	for (size_t i = 0; i < tw_ftrace.committed; i++)
		any_armed |= tw_ftrace.functions[i].is_armed;
	error = any_armed ? tw_ftrace_change_filter(true) : tw_ftrace_switch(false);
	if (!error)
		error = tw_ftrace_change_filter(false);
	if (!error)
		error = tw_ftrace_switch(any_armed);
	return error;
}

/* Of the functions from @first on. */
static int tw_ftrace_accept(size_t first, size_t count)
{
	int error;

	for (size_t i = 0; i < count; i++)
		tw_ftrace.addresses[i] = tw_ftrace.functions[first + i].address;
	error = tw_ftrace_filter(&tw_ftrace.operations, tw_ftrace.addresses, count, false);
	if (error)
		return error;
	for (size_t i = first; i < first + count; i++) {
		tw_ftrace.functions[i].in_filter = true;
		tw_ftrace.functions[i].slot->function = TW_COMMITTED;
		tw_ftrace.functions[tw_ftrace.committed++] = tw_ftrace.functions[i];
	}
	return 0;
}

static int tw_ftrace_give_up(const struct tw_ftrace_function *function,
			     int (*fall_back)(const struct tw_site *site, unsigned long address))
{
	int error = 0;

	WRITE_ONCE(function->slot->ip, TW_SLOT_FREED);
	for (size_t i = 0; i < ARRAY_SIZE(function->sites) && !error; i++)
		if (function->sites[i])
			error = fall_back(function->sites[i], function->address);
	return error;
}

/* One address with no ftrace site fails a whole batch, so a failed batch is halved. */
int tw_ftrace_commit(int (*fall_back)(const struct tw_site *site, unsigned long address))
{
	size_t next = tw_ftrace.committed, batch = tw_ftrace.count - next;
	int error = 0;

	if (!batch)
		return 0;
	while (next < tw_ftrace.count && !error) {
		const struct tw_ftrace_function *first = &tw_ftrace.functions[next];

		batch = min(batch, tw_ftrace.count - next);
		error = tw_ftrace_accept(next, batch);
		if (!error) {
			next += batch;
			batch *= 2;
		} else if (error != -ENOMEM && batch > 1) {
			batch /= 2;
			error = 0;
		} else if (error != -ENOMEM) {
			error = tw_ftrace_give_up(first, fall_back);
			next++;
		}
		cond_resched();
	}
	for (; next < tw_ftrace.count; next++)
		WRITE_ONCE(tw_ftrace.functions[next].slot->ip, TW_SLOT_FREED);
	tw_ftrace.count = tw_ftrace.committed;
	if (error)
		return error;
	return tw_ftrace_update();
}

int tw_ftrace_forget(const struct module *module)
{
	size_t kept = 0;
	int error;

	for (size_t i = 0; i < tw_ftrace.committed; i++)
		if (within_module(tw_ftrace.functions[i].address, module))
			tw_ftrace.functions[i].is_armed = false;
	error = tw_ftrace_update();
	for (size_t i = 0; i < tw_ftrace.committed; i++) {
		if (within_module(tw_ftrace.functions[i].address, module))
			WRITE_ONCE(tw_ftrace.functions[i].slot->ip, TW_SLOT_FREED);
		else
			tw_ftrace.functions[kept++] = tw_ftrace.functions[i];
	}
	tw_ftrace.count = kept;
	tw_ftrace.committed = kept;
	return error;
}

void tw_ftrace_rearm(void)
{
	const struct tw_site *changed = NULL;

	for (size_t i = 0; i < tw_ftrace.committed; i++) {
		struct tw_ftrace_function *function = &tw_ftrace.functions[i];
		const struct tw_site *entry = function->sites[0], *returns = function->sites[1];
		bool is_armed = (entry && tw_site_is_armed(entry)) ||
				(returns && tw_site_is_armed(returns));

		if (function->is_armed != is_armed)
			changed = entry ?: returns;
		function->is_armed = is_armed;
	}
	if (changed)
		tw_arming_check(changed, tw_ftrace_update());
}

void tw_ftrace_detach(void)
{
	tw_ftrace_switch(false);
	if (tw_ftrace.slots)
		tw_ftrace_filter_free(&tw_ftrace.operations);
}
