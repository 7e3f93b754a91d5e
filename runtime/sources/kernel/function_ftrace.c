// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of slots is complete before the hook is attached, and does not change after. */
#include "function_ftrace.h"

#include <linux/hash.h>

#include "compat/kernel.h"

#ifdef TW_HAVE_FTRACE_ARGS

struct tw_ftrace_slot {
	unsigned long ip;
	const struct tw_probe *probes;
};

struct tw_ftrace_function {
	const struct tw_site *site; /* NULL: ftrace would not take it */
	unsigned long address;
};

static struct {
	struct tw_ftrace_slot *slots; /* open addressing, at most half full */
	unsigned long mask;
	struct tw_ftrace_function *functions;
	unsigned long *addresses; /* room for a batch */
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

int tw_ftrace_prepare(size_t count)
{
	tw_ftrace.mask = roundup_pow_of_two(2 * count) - 1;
	tw_ftrace.slots = tw_alloc(tw_ftrace.mask + 1, sizeof(*tw_ftrace.slots), "function probes");
	tw_ftrace.functions = tw_alloc(count, sizeof(*tw_ftrace.functions), "function probes");
	tw_ftrace.addresses = tw_alloc(count, sizeof(*tw_ftrace.addresses), "function probes");
	tw_ftrace.operations.func = tw_ftrace_hit;
	return tw_ftrace.slots && tw_ftrace.functions && tw_ftrace.addresses ? 0 : -ENOMEM;
}

bool tw_ftrace_add(const struct tw_site *site, unsigned long address)
{
	struct tw_ftrace_slot *slot = tw_ftrace_slot(tw_ftrace_site(address));
	const struct tw_probe *probe = site->probes;

	do {
		if (probe->flags & TW_PROBE_FULL_REGS)
			return false;
	} while (!(probe++->flags & TW_PROBE_LAST));
	/* Another name for a function that is already probed. */
	if (slot->ip)
		return false;
	*slot = (struct tw_ftrace_slot){ tw_ftrace_site(address), site->probes };
	tw_ftrace.addresses[tw_ftrace.count] = address;
	tw_ftrace.functions[tw_ftrace.count++] = (struct tw_ftrace_function){ site, address };
	return true;
}

/* One address with no ftrace site fails a whole batch, so a failed batch is halved. */
static long tw_ftrace_filter(int (*fall_back)(const struct tw_site *site, unsigned long address))
{
	size_t batch = tw_ftrace.count;
	long accepted = 0;

	for (size_t done = 0; done < tw_ftrace.count; cond_resched()) {
		struct tw_ftrace_function *first = &tw_ftrace.functions[done];
		int error;

		batch = min(batch, tw_ftrace.count - done);
		error = ftrace_set_filter_ips(&tw_ftrace.operations, tw_ftrace.addresses + done,
					      batch, 0, 0);
		if (error == -ENOMEM)
			return tw_refuse(error, "no memory for ftrace's filter");
		if (!error) {
			accepted += (long)batch;
			done += batch;
			batch *= 2;
		} else if (batch > 1) {
			batch /= 2;
		} else {
			error = fall_back(first->site, first->address);
			if (error)
				return error;
			first->site = NULL;
			done++;
		}
	}
	return accepted;
}

static int tw_ftrace_switch(bool on)
{
	int error = 0;

	if (on != tw_ftrace.registered)
		error = on ? register_ftrace_function(&tw_ftrace.operations) :
			     unregister_ftrace_function(&tw_ftrace.operations);
	tw_ftrace.registered = on && !error;
	return error;
}

long tw_ftrace_attach(int (*fall_back)(const struct tw_site *site, unsigned long address))
{
	long accepted = tw_ftrace_filter(fall_back);
	int error;

	/* An empty filter would trace every function. */
	if (accepted <= 0)
		return accepted;
	if (tw_ftrace.count == 1) {
		tw_ftrace.operations.private = (void *)tw_ftrace.functions->site->probes;
		tw_ftrace.operations.func = tw_ftrace_hit_only_site;
	}
	error = tw_ftrace_switch(true);
	return error ? tw_refuse(error, "ftrace refused the function probes (error %d)", error) :
		       accepted;
}

void tw_ftrace_rearm(void)
{
	const struct tw_site *conditional = NULL;
	size_t armed = 0;
	int error = 0;

	for (size_t i = 0; i < tw_ftrace.count; i++) {
		const struct tw_site *site = tw_ftrace.functions[i].site;

		if (site && site->condition)
			conditional = site;
		if (site && tw_site_is_armed(site))
			tw_ftrace.addresses[armed++] = tw_ftrace.functions[i].address;
	}
	if (!conditional)
		return;
	if (armed)
		error = ftrace_set_filter_ips(&tw_ftrace.operations, tw_ftrace.addresses, armed, 0,
					      1);
	tw_arming_check(conditional, error ?: tw_ftrace_switch(armed));
}

void tw_ftrace_detach(void)
{
	tw_ftrace_switch(false);
	ftrace_free_filter(&tw_ftrace.operations);
}

#else

int tw_ftrace_prepare(size_t count)
{
	return 0;
}

bool tw_ftrace_add(const struct tw_site *site, unsigned long address)
{
	return false;
}

long tw_ftrace_attach(int (*fall_back)(const struct tw_site *site, unsigned long address))
{
	return 0;
}

void tw_ftrace_rearm(void)
{
}

void tw_ftrace_detach(void)
{
}

#endif
