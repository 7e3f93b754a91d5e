// SPDX-License-Identifier: GPL-2.0-or-later
/* The callbacks run in the probed thread, in process context, and may sleep. */
#include "uprobe.h"

#include "compat/uprobes.h"
#include "uprobe_calls.h"
#include "user/scope.h"

struct tw_user_hook {
	struct tw_user_probe at_site;
	struct tw_user_probe
		companion; /* past a return site's prologue, or at another's function */
	const struct tw_uprobe_site *site;
	struct tw_open_file *file; /* NULL: it could not be placed */
};

int __weak tw_uprobe_ignores_callers;

bool __weak tw_user_called_through(const long *callers, long count, unsigned long bias, long first)
{
	return false;
}

bool __weak tw_user_fire(const struct tw_probe *probes, struct pt_regs *regs,
			 const unsigned long *args, void *saved)
{
	return tw_gate_fire(probes,
			    (struct tw_event){ .regs = regs, .args = args, .saved = saved });
}

static struct tw_user_hook *tw_user_hooks;
static size_t tw_user_hook_count;
static struct tw_call_table tw_entry_values, tw_entry_registers;

#define tw_hook_of(self, member) container_of(self, struct tw_user_hook, member.uprobe.consumer)

/* @first: the frame that the innermost caller has on the stack as it is now. */
static __always_inline bool tw_callers_match(const struct tw_uprobe_site *site, unsigned long bias,
					     long first)
{
	return likely(!site->caller_count) || tw_uprobe_ignores_callers ||
	       tw_user_called_through(site->callers, site->caller_count, bias, first);
}

static int tw_uprobe_hit(TW_UPROBE_HIT(self, regs))
{
	struct tw_user_hook *hook = tw_hook_of(self, at_site);
	unsigned long bias = instruction_pointer(regs) - hook->site->address;

	if (!tw_user_probe_applies(&hook->at_site))
		return tw_user_probe_decline(&hook->at_site);
	if (tw_callers_match(hook->site, bias, 1))
		tw_user_fire(hook->site->site.probes, regs, &bias, NULL);
	return 0;
}

/* A loop may come back to where the values are read. */
static void tw_uprobe_save(const struct tw_user_hook *hook, struct tw_held_call held,
			   struct pt_regs *regs)
{
	unsigned long bias = instruction_pointer(regs) - hook->site->prologue - hook->site->address;

	if (held.call && !held.call->filled)
		held.call->filled =
			tw_user_fire(hook->site->site.entry_probes, regs, &bias, held.values);
}

static int tw_uprobe_entered(TW_UPROBE_HIT(self, regs))
{
	struct tw_user_hook *hook = tw_hook_of(self, at_site);
	const struct tw_uprobe_site *site = hook->site;
	struct tw_held_call held;

	if (!tw_user_probe_applies(&hook->at_site))
		return tw_user_probe_decline(&hook->at_site);
	if (!tw_callers_match(site, instruction_pointer(regs) - site->address, 1))
		return 0;
	if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
		this_cpu_inc(tw_cpus.skipped[TW_SKIP_USER_DEPTH]);
	} else if (site->site.entry_probes) {
		held = tw_call_add(&tw_entry_values, (unsigned long)hook,
				   tw_frame_of(user_stack_pointer(regs), regs));
		if (!site->prologue)
			tw_uprobe_save(hook, held, regs);
		tw_call_put(held, false);
	}
	return 0;
}

static int tw_uprobe_past_prologue(TW_UPROBE_HIT(self, regs))
{
	struct tw_user_hook *hook = tw_hook_of(self, companion);
	const struct return_instance *call = current->utask->return_instances;
	struct tw_held_call held;

	if (!tw_user_probe_applies(&hook->companion))
		return tw_user_probe_decline(&hook->companion);
	if (!call)
		return 0;
	held = tw_call_find(&tw_entry_values, (unsigned long)hook, tw_frame_of(call->stack, regs));
	tw_uprobe_save(hook, held, regs);
	tw_call_put(held, false);
	return 0;
}

static int tw_uprobe_returned(TW_UPROBE_RETURN(self, function, regs))
{
	struct tw_user_hook *hook = tw_hook_of(self, at_site);
	const struct tw_site *site = &hook->site->site;
	unsigned long bias = function - hook->site->address;
	struct tw_held_call held;

	if (!tw_user_probe_applies(&hook->at_site) || !tw_callers_match(hook->site, bias, 0))
		return 0;
	if (!site->entry_probes) {
		tw_user_fire(site->probes, regs, &bias, NULL);
		return 0;
	}
	held = tw_call_find(&tw_entry_values, (unsigned long)hook, user_stack_pointer(regs));
	if (held.call && held.call->filled)
		tw_user_fire(site->probes, regs, &bias, held.values);
	else if (!atomic_read(&tw_state.gate))
		this_cpu_inc(tw_cpus.skipped[TW_SKIP_USER_ENTRY]);
	tw_call_put(held, true);
	return 0;
}

/* With no return probe, a call's registers stay until the next call with its frame replaces them. */
static int tw_uprobe_function_entered(TW_UPROBE_HIT(self, regs))
{
	struct tw_user_hook *hook = tw_hook_of(self, companion);
	unsigned long frame = tw_frame_of(user_stack_pointer(regs), regs);
	struct tw_held_call held;

	if (!tw_user_probe_applies(&hook->companion))
		return tw_user_probe_decline(&hook->companion);
	held = tw_call_find(&tw_entry_registers, instruction_pointer(regs), frame);
	if (!held.call)
		held = tw_call_add(&tw_entry_registers, instruction_pointer(regs), frame);
	if (held.call)
		memcpy(held.values, regs, sizeof(*regs));
	tw_call_put(held, false);
	return 0;
}

long tw_user_entry_register(struct tw_context *c, long function, long frame, long offset)
{
	struct tw_held_call held = {};
	long value = 0;

	if (tw_entry_registers.size)
		held = tw_call_find(&tw_entry_registers, function, frame);
	if (held.call)
		value = *(const long *)(held.values + offset);
	else
		tw_error(
			c,
			"this value was only known at the function's entry, and was not kept for this call");
	tw_call_put(held, false);
	return value;
}

/* The kernel wants every probe at one instruction to name the same semaphore. */
static long tw_semaphore_at(const struct tw_binding *binding, const struct tw_uprobe_site *site,
			    long offset)
{
	const struct tw_uprobe_site *other = binding->sites;

	for (size_t i = 0; i < binding->count; i++, other++)
		if (other->semaphore && other->offset == offset &&
		    other->file.id_sum == site->file.id_sum)
			return other->semaphore;
	return 0;
}

static int tw_user_hook_register(struct tw_user_hook *hook, const struct tw_binding *binding)
{
	const struct tw_uprobe_site *site = hook->site;
	long other = site->prologue && site->site.entry_probes ? site->offset + site->prologue :
								 site->function;
	int error = 0;

	if (other && !hook->companion.uprobe.inode)
		error = tw_user_probe_register(
			&hook->companion, hook->file, other, tw_semaphore_at(binding, site, other),
			site->is_return ? tw_uprobe_past_prologue : tw_uprobe_function_entered,
			NULL);
	if (error)
		return error;
	return tw_user_probe_register(&hook->at_site, hook->file, site->offset,
				      tw_semaphore_at(binding, site, site->offset),
				      site->is_return ? tw_uprobe_entered : tw_uprobe_hit,
				      site->is_return ? tw_uprobe_returned : NULL);
}

static int tw_user_hook_attach(struct tw_user_hook *hook, const struct tw_binding *binding)
{
	struct tw_open_file *file = tw_user_file_open(&hook->site->file);
	int error;

	if (!file || !tw_task_filter_init(&hook->at_site.filter, &hook->site->scope))
		return 0;
	hook->companion.filter = hook->at_site.filter;
	hook->file = file;
	error = tw_user_hook_register(hook, binding);
	if (error)
		hook->file = NULL;
	return tw_site_registered(&hook->site->site, error);
}

static int tw_uprobe_attach(const struct tw_binding *binding)
{
	const struct tw_uprobe_site *sites = binding->sites;
	bool any = false;
	int error;

	tw_user_files_hold();
	for (size_t i = 0; i < binding->count; i++) {
		if (sites[i].site.entry_probes)
			tw_entry_values.size = max3(tw_entry_values.size,
						    (size_t)sites[i].site.saved_size, sizeof(long));
		if (sites[i].function)
			tw_entry_registers.size = sizeof(struct pt_regs);
	}
	tw_user_hooks = tw_alloc(binding->count, sizeof(*tw_user_hooks), "process probes");
	if (!tw_user_hooks || tw_call_table_allocate(&tw_entry_values, "@entry values") ||
	    tw_call_table_allocate(&tw_entry_registers, "entry values"))
		return -ENOMEM;
	/* Last first, since the kernel calls the newest probe at an instruction first. */
	while (tw_user_hook_count < binding->count) {
		struct tw_user_hook *hook = &tw_user_hooks[tw_user_hook_count++];

		hook->site = &sites[binding->count - tw_user_hook_count];
		error = tw_user_hook_attach(hook, binding);
		if (error)
			return error;
		any |= hook->file != NULL;
		cond_resched();
	}
	return any ? 0 : tw_refuse(-EINVAL, "no process probe could be placed");
}

static void tw_uprobe_rearm(const struct tw_binding *binding)
{
	for (struct tw_user_hook *hook = tw_user_hooks; hook < tw_user_hooks + tw_user_hook_count;
	     hook++) {
		if (!tw_site_is_armed(&hook->site->site)) {
			tw_uprobe_unregister(&hook->at_site.uprobe);
			/* A call whose entry went unseen would get the registers of an earlier one. */
			if (!hook->site->function)
				tw_uprobe_unregister(&hook->companion.uprobe);
		} else if (hook->file && !hook->at_site.uprobe.inode) {
			tw_arming_check(&hook->site->site, tw_user_hook_register(hook, binding));
		}
	}
	/* Before a consumer is filled in again. */
	tw_uprobes_wait();
}

static void tw_uprobe_detach(void)
{
	for (size_t i = 0; i < tw_user_hook_count; i++) {
		tw_uprobe_unregister(&tw_user_hooks[i].at_site.uprobe);
		tw_uprobe_unregister(&tw_user_hooks[i].companion.uprobe);
		cond_resched();
	}
	tw_uprobes_wait();
	tw_user_files_release();
}

const struct tw_source tw_uprobe_source = {
	.attach = tw_uprobe_attach,
	.rearm = tw_uprobe_rearm,
	.detach = tw_uprobe_detach,
};
