// SPDX-License-Identifier: GPL-2.0-or-later
/* The callbacks run in the probed thread, in process context, with no lock held that matters here. */
#include "uprobe.h"

#include <linux/hash.h>
#include <linux/ptrace.h>

#include "../compat/uprobes.h"
#include "../core/source.h"
#include "../user/scope.h"

#define TW_CALL_SET_BITS 9
#define TW_CALL_WAYS 8

struct tw_user_hook {
	struct tw_uprobe at_site, after_prologue;
	const struct tw_uprobe_site *site;
	struct tw_task_filter filter;
	struct file *file; /* NULL: it could not be placed */
};

/*
 * A call in progress, with its @entry values. Nothing says when longjmp or a thread's end
 * abandons one, so a full set gives up its oldest.
 */
struct tw_call {
	const struct tw_user_hook *hook; /* NULL: free */
	unsigned long frame, stamp;
	pid_t thread;
	bool filled;
	bool pinned; /* its thread is using the values, without the lock */
};

struct tw_call_set {
	spinlock_t lock;
	unsigned long clock;
	struct tw_call calls[TW_CALL_WAYS];
	char *values;
};

static struct tw_user_hook *tw_user_hooks;
static size_t tw_user_hook_count, tw_call_size;
static struct tw_call_set *tw_call_sets;

/* The stack pointer that a function will return with, from the one that it was entered with. */
static unsigned long tw_frame_of(unsigned long entry_stack, struct pt_regs *regs)
{
#ifdef CONFIG_X86_64
	return entry_stack + (user_64bit_mode(regs) ? 8 : 4);
#else
	return entry_stack;
#endif
}

static struct tw_call_set *tw_call_set_of(unsigned long frame)
{
	return &tw_call_sets[hash_64(frame ^ (u64)current->pid << 40, TW_CALL_SET_BITS)];
}

static void tw_call_begin(const struct tw_user_hook *hook, unsigned long frame)
{
	struct tw_call_set *set = tw_call_set_of(frame);
	struct tw_call *oldest = NULL;

	spin_lock(&set->lock);
	for (struct tw_call *call = set->calls; call < set->calls + TW_CALL_WAYS; call++)
		if (!call->pinned && (!oldest || call->stamp < oldest->stamp))
			oldest = call;
	if (oldest)
		*oldest = (struct tw_call){ hook, frame, ++set->clock, current->pid };
	spin_unlock(&set->lock);
}

/* Fills in the newest such call's values, or uses them up. Returns whether it was found. */
static bool tw_call_fire(const struct tw_user_hook *hook, unsigned long frame, struct pt_regs *regs,
			 unsigned long bias, bool returning)
{
	const struct tw_site *site = &hook->site->site;
	struct tw_call_set *set = tw_call_set_of(frame);
	struct tw_call *found = NULL;
	bool filled;

	spin_lock(&set->lock);
	for (struct tw_call *call = set->calls; call < set->calls + TW_CALL_WAYS; call++)
		if (call->hook == hook && call->frame == frame && call->thread == current->pid &&
		    (!found || call->stamp > found->stamp))
			found = call;
	if (found)
		found->pinned = true;
	spin_unlock(&set->lock);
	if (!found)
		return false;
	filled = found->filled;
	if (filled == returning)
		filled |= tw_user_fire(returning ? site->probes : site->entry_probes, regs, &bias,
				       set->values + (found - set->calls) * tw_call_size);
	spin_lock(&set->lock);
	found->filled = filled;
	found->pinned = false;
	if (returning)
		*found = (struct tw_call){};
	spin_unlock(&set->lock);
	return filled;
}

static __always_inline bool tw_user_hook_applies(const struct tw_user_hook *hook)
{
	return tw_task_filter_has(&hook->filter, current, current->mm);
}

static int tw_uprobe_hit(struct uprobe_consumer *self, struct pt_regs *regs)
{
	struct tw_user_hook *hook = container_of(self, struct tw_user_hook, at_site.consumer);
	unsigned long bias = instruction_pointer(regs) - hook->site->address;

	if (tw_user_hook_applies(hook))
		tw_user_fire(hook->site->site.probes, regs, &bias, NULL);
	return 0;
}

static int tw_uprobe_entered(struct uprobe_consumer *self, struct pt_regs *regs)
{
	struct tw_user_hook *hook = container_of(self, struct tw_user_hook, at_site.consumer);
	unsigned long frame = tw_frame_of(user_stack_pointer(regs), regs);

	if (!tw_user_hook_applies(hook))
		return 0;
	if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
		atomic_long_inc(&tw_state.missed);
	} else if (hook->site->site.entry_probes) {
		tw_call_begin(hook, frame);
		if (!hook->site->prologue)
			tw_call_fire(hook, frame, regs,
				     instruction_pointer(regs) - hook->site->address, false);
	}
	return 0;
}

static int tw_uprobe_past_prologue(struct uprobe_consumer *self, struct pt_regs *regs)
{
	struct tw_user_hook *hook =
		container_of(self, struct tw_user_hook, after_prologue.consumer);
	const struct return_instance *call = current->utask->return_instances;

	if (call)
		tw_call_fire(hook, tw_frame_of(call->stack, regs), regs,
			     instruction_pointer(regs) - hook->site->prologue - hook->site->address,
			     false);
	return 0;
}

static int tw_uprobe_returned(struct uprobe_consumer *self, unsigned long function,
			      struct pt_regs *regs)
{
	struct tw_user_hook *hook = container_of(self, struct tw_user_hook, at_site.consumer);
	unsigned long bias = function - hook->site->address;

	if (!tw_user_hook_applies(hook))
		return 0;
	if (!hook->site->site.entry_probes)
		tw_user_fire(hook->site->site.probes, regs, &bias, NULL);
	else if (!tw_call_fire(hook, user_stack_pointer(regs), regs, bias, true) &&
		 !atomic_read(&tw_state.detour))
		atomic_long_inc(&tw_state.missed);
	return 0;
}

TW_UPROBE_FILTER(tw_uprobe_wants, self, mm)
{
	return tw_task_filter_has_memory(
		&container_of(self, struct tw_user_hook, at_site.consumer)->filter, mm);
}

TW_UPROBE_FILTER(tw_uprobe_prologue_wants, self, mm)
{
	return tw_task_filter_has_memory(
		&container_of(self, struct tw_user_hook, after_prologue.consumer)->filter, mm);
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
	long body = site->offset + site->prologue;
	int error = 0;

	/* Later kernels pass one more argument, which is not needed. */
	hook->at_site.consumer = (struct uprobe_consumer){
		.handler = site->is_return ? (void *)tw_uprobe_entered : (void *)tw_uprobe_hit,
		.ret_handler = site->is_return ? (void *)tw_uprobe_returned : NULL,
		.filter = tw_uprobe_wants,
	};
	hook->after_prologue.consumer = (struct uprobe_consumer){
		.handler = (void *)tw_uprobe_past_prologue,
		.filter = tw_uprobe_prologue_wants,
	};
	if (site->prologue && site->site.entry_probes)
		error = tw_uprobe_register(&hook->after_prologue, hook->file, body,
					   tw_semaphore_at(binding, site, body));
	return error ?:
		       tw_uprobe_register(&hook->at_site, hook->file, site->offset,
					  tw_semaphore_at(binding, site, site->offset));
}

static void tw_user_hook_unregister(struct tw_user_hook *hook)
{
	tw_uprobe_unregister(&hook->at_site);
	tw_uprobe_unregister(&hook->after_prologue);
}

static int tw_user_hook_attach(struct tw_user_hook *hook, const struct tw_binding *binding)
{
	struct file *file = tw_user_file_open(&hook->site->file);
	int error;

	if (!file || !tw_task_filter_init(&hook->filter, &hook->site->scope))
		return 0;
	hook->file = file;
	error = tw_user_hook_register(hook, binding);
	if (error)
		hook->file = NULL;
	return tw_site_registered(&hook->site->site, error);
}

static int tw_calls_allocate(void)
{
	size_t set_size = TW_CALL_WAYS * tw_call_size;
	char *values = tw_alloc(1 << TW_CALL_SET_BITS, set_size, "@entry values");

	tw_call_sets = tw_alloc(1 << TW_CALL_SET_BITS, sizeof(*tw_call_sets), "@entry values");
	if (!values || !tw_call_sets)
		return -ENOMEM;
	for (int i = 0; i < 1 << TW_CALL_SET_BITS; i++) {
		spin_lock_init(&tw_call_sets[i].lock);
		tw_call_sets[i].values = values + i * set_size;
	}
	return 0;
}

static int tw_uprobe_attach(const struct tw_binding *binding)
{
	const struct tw_uprobe_site *sites = binding->sites;
	bool any = false;
	int error;

	tw_user_files_hold();
	for (size_t i = 0; i < binding->count; i++)
		if (sites[i].site.entry_probes)
			tw_call_size =
				max3(tw_call_size, (size_t)sites[i].site.saved_size, sizeof(long));
	tw_user_hooks = tw_alloc(binding->count, sizeof(*tw_user_hooks), "process probes");
	if (!tw_user_hooks || (tw_call_size && tw_calls_allocate()))
		return -ENOMEM;
	while (tw_user_hook_count < binding->count) {
		struct tw_user_hook *hook = &tw_user_hooks[tw_user_hook_count];

		hook->site = &sites[tw_user_hook_count++];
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
		if (!tw_site_is_armed(&hook->site->site))
			tw_user_hook_unregister(hook);
		else if (hook->file && !hook->at_site.inode && !hook->after_prologue.inode)
			tw_arming_check(&hook->site->site, tw_user_hook_register(hook, binding));
	}
	/* Before a consumer is filled in again. */
	tw_uprobes_wait();
}

static void tw_uprobe_detach(void)
{
	for (size_t i = 0; i < tw_user_hook_count; i++)
		tw_user_hook_unregister(&tw_user_hooks[i]);
	tw_uprobes_wait();
	tw_user_files_release();
}

const struct tw_source tw_uprobe_source = {
	.attach = tw_uprobe_attach,
	.rearm = tw_uprobe_rearm,
	.detach = tw_uprobe_detach,
};
