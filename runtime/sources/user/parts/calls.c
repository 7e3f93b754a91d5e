// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Pairing a function's returns with its entries, by their frames. The stack is never changed.
 * It runs in the probed thread, and may sleep.
 */
#include "sources/user/private.h"

#define TW_POPPED_MAX (64UL << 10) /* bytes of arguments that a function takes off the stack */
#define TW_LANDING_REACH 16 /* from a return address to its uprobe */

int __weak tw_uprobe_ignores_callers;

bool __weak tw_user_called_through(const long *callers, long count, unsigned long bias, long first)
{
	return false;
}

bool __weak tw_user_fire(const struct tw_probe *probes, const struct tw_event *event)
{
	return tw_gate_fire_event(probes, event);
}

void __weak tw_user_fire_plainly(const struct tw_probe *probes, struct pt_regs *regs,
				 const unsigned long *args)
{
	tw_gate_fire(probes, regs, args, NULL);
}

static noinline bool tw_hook_fire_patiently(const struct tw_probe *probes, struct tw_event *event)
{
	struct tw_attempt attempt = { .probes = probes };

	event->attempt = &attempt;
	while (tw_user_fire(attempt.probes, event)) {
		if (!attempt.wanted)
			return true;
		tw_attempt_fetch(&attempt);
	}
	return false;
}

static __always_inline bool tw_hook_fire(const struct tw_user_hook *hook,
					 const struct tw_probe *probes, struct tw_event event)
{
	return hook->reads_user ? tw_hook_fire_patiently(probes, &event) :
				  tw_user_fire(probes, &event);
}

/* @first: the frame that the innermost caller has on the stack as it is now. */
static __always_inline bool tw_callers_match(const struct tw_uprobe_site *site, unsigned long bias,
					     long first)
{
	return likely(!site->caller_count) || tw_uprobe_ignores_callers ||
	       tw_user_called_through(site->callers, site->caller_count, bias, first);
}

static __always_inline unsigned long tw_hit_bias(const struct tw_hit *hit)
{
	return instruction_pointer(hit->regs) - hit->spot->address;
}

static unsigned long tw_word_size(struct pt_regs *regs)
{
	return tw_arch_is_32_bit(regs) ? 4 : 8;
}

/* A goroutine begins with the bounds of its stack. */
static struct tw_frame tw_frame_at(struct pt_regs *regs, unsigned long stack, bool has_goroutines)
{
	for (int guess = 0; has_goroutines && guess < 2; guess++) {
		unsigned long goroutine = tw_arch_goroutine(regs, guess);
		unsigned long end =
			goroutine ? tw_user_word(regs, goroutine + tw_word_size(regs)) : 0;

		if (stack < end && stack >= tw_user_word(regs, goroutine))
			return (struct tw_frame){ .goroutine = goroutine, .position = stack - end };
	}
	return (struct tw_frame){ .position = stack };
}

static struct tw_frame tw_hit_frame(const struct tw_hit *hit, const struct tw_user_hook *hook)
{
	return tw_frame_at(hit->regs, user_stack_pointer(hit->regs), hook->site->has_goroutines);
}

static struct tw_note *tw_hit_note(const struct tw_hit *hit, const struct tw_user_hook *hook,
				   struct tw_frame frame, size_t bytes)
{
	struct tw_note *note = tw_note_allocate(bytes);

	if (note) {
		note->frame = frame;
		note->serial = hit->serial;
		note->hook = hook;
		note->bias = tw_hit_bias(hit);
		note->generation = READ_ONCE(hook->generation);
	}
	return note;
}

static bool tw_note_is_current(const struct tw_note *note)
{
	return note->generation == READ_ONCE(note->hook->generation);
}

static unsigned long tw_entry_address(const struct tw_uprobe_site *site)
{
	return site->address - site->prologue;
}

/* Whether @call is still in progress, and has jumped to the entry that has been hit. */
static bool tw_call_has_jumped_here(const struct tw_note *call, const struct tw_hit *hit,
				    unsigned long return_address)
{
	const struct tw_uprobe_site *site = call->hook->site;

	if (call->return_address != return_address || call->was_unwound || call->is_unwatched ||
	    !tw_note_is_current(call))
		return false;
	if (call->bias + tw_entry_address(site) == instruction_pointer(hit->regs))
		return site->jumps_back;
	return site->jumps_out;
}

/* At an entry: earlier calls with this frame were left by an exception, unless this is their tail call. */
static void tw_calls_settle_frame(struct tw_hit *hit, const struct tw_user_hook *hook)
{
	unsigned long return_address = tw_arch_user_return_address(hit->regs);
	struct tw_frame frame = tw_hit_frame(hit, hook);
	struct rb_root *calls = tw_notes_lock(hit, TW_NOTE_CALL, true);
	struct tw_note *call;

	if (!calls)
		return;
	hit->serial = ++hit->process->serial;
	call = tw_note_at(calls, frame);
	if (call && !tw_call_has_jumped_here(call, hit, return_address))
		while (call)
			call = tw_note_if_at(tw_note_drop(calls, call), frame);
	tw_notes_unlock(hit);
}

/* @entry has the registers as they were at the function's first instruction. */
static void tw_call_begin(struct tw_hit *hit, const struct tw_user_hook *hook,
			  struct pt_regs *entry, const unsigned long *args)
{
	const struct tw_uprobe_site *site = hook->site;
	struct tw_frame frame = tw_frame_at(entry, user_stack_pointer(entry), site->has_goroutines);
	struct tw_note *call = tw_hit_note(hit, hook, frame, site->site.saved_size);

	if (!call)
		return;
	call->return_address = tw_arch_user_return_address(entry);
	/* The wait for a new uprobe is better spent before the call is timed. */
	if (hook->watches_at_entry && !tw_watch_return_address(entry, call->return_address)) {
		call->is_unwatched = true;
		this_cpu_inc(tw_cpus->skipped[TW_SKIP_USER_RETURN]);
	}
	if (!site->site.entry_probes ||
	    tw_hook_fire(
		    hook, site->site.entry_probes,
		    (struct tw_event){ .regs = hit->regs, .args = args, .saved = call->bytes }))
		tw_note_keep(hit, TW_NOTE_CALL, call);
	else
		tw_note_free(call);
}

/* At a jump that may be a tail call. A return that cannot be seen is counted until it is. */
static void tw_calls_watch_caller(struct tw_hit *hit, const struct tw_user_hook *hook)
{
	struct tw_frame frame = tw_hit_frame(hit, hook);
	struct rb_root *calls = tw_notes_lock(hit, TW_NOTE_CALL, false);
	unsigned long address;
	struct tw_note *call;

	if (!calls)
		return;
	call = tw_note_at(calls, frame);
	address = call && !call->is_unwatched ? call->return_address : 0;
	tw_notes_unlock(hit);
	if (!address || tw_watch_return_address(hit->regs, address))
		return;
	tw_notes_lock(hit, TW_NOTE_CALL, false);
	tw_for_each_note_at(call, calls, frame) {
		if (!call->is_unwatched)
			this_cpu_inc(tw_cpus->skipped[TW_SKIP_USER_RETURN]);
		call->is_unwatched = true;
	}
	tw_notes_unlock(hit);
}

/* Handlers see the registers as the caller will. */
struct tw_return {
	unsigned long address, stack;
};

static void tw_fire_returned(struct tw_hit *hit, const struct tw_user_hook *hook,
			     struct tw_return to, unsigned long bias, void *saved)
{
	struct pt_regs *regs = hit->regs;
	struct tw_return here = { .address = instruction_pointer(regs), .stack = regs->sp };
	const unsigned long args[TW_USER_WORDS] = { [TW_USER_BIAS] = bias };

	instruction_pointer_set(regs, to.address);
	regs->sp = to.stack;
	if (saved || tw_callers_match(hook->site, bias, 0))
		tw_hook_fire(hook, hook->site->site.probes,
			     (struct tw_event){ .regs = regs, .args = args, .saved = saved });
	instruction_pointer_set(regs, here.address);
	regs->sp = here.stack;
}

static struct tw_return tw_return_from(const struct tw_hit *hit, const struct tw_user_point *point)
{
	return (struct tw_return){
		.address = tw_arch_user_return_address(hit->regs),
		.stack = hit->regs->sp + TW_ARCH_CALL_PUSHES * tw_word_size(hit->regs) +
			 point->value,
	};
}

/* With the notes locked: the latest call that a return from @frame to near @address may end. */
static struct tw_note *tw_call_ending(struct rb_root *calls, struct tw_frame frame,
				      unsigned long address)
{
	struct tw_note *call = tw_note_at(calls, frame);

	if (call && address - call->return_address < TW_LANDING_REACH)
		return call;
	call = tw_note_below(calls, frame);
	if (!call || !call->hook->site->pops_arguments ||
	    frame.position - call->frame.position > TW_POPPED_MAX ||
	    address - call->return_address >= TW_LANDING_REACH)
		return NULL;
	return tw_note_at(calls, call->frame);
}

/* With the notes locked, which this ends. Fires for @call, and then for those that jumped to it. */
static void tw_calls_end(struct tw_hit *hit, struct rb_root *calls, struct tw_note *call,
			 struct tw_return to)
{
	struct tw_frame frame = call->frame;
	struct rb_root parents = RB_ROOT;

	for (; call && call->return_address == to.address; call = tw_note_at(calls, frame)) {
		rb_erase(&call->node, calls);
		tw_notes_unlock(hit);
		if (call->is_unwatched)
			this_cpu_dec(tw_cpus->skipped[TW_SKIP_USER_RETURN]);
		call->is_unwatched = false;
		if (tw_note_is_current(call))
			tw_fire_returned(hit, call->hook, to, call->bias, call->bytes);
		/* After vfork, the parent returns from the same calls. */
		if (current->vfork_done && call->thread != current->pid)
			tw_note_insert(&parents, call);
		else
			tw_note_free(call);
		cond_resched();
		tw_notes_lock(hit, TW_NOTE_CALL, false);
	}
	while ((call = tw_note_of(rb_first(&parents)))) {
		rb_erase(&call->node, &parents);
		tw_note_insert(calls, call);
	}
	tw_notes_unlock(hit);
}

/* At a return instruction. */
static void tw_calls_return(struct tw_hit *hit, const struct tw_action *action)
{
	struct tw_return to = tw_return_from(hit, action->point);
	struct tw_frame frame = tw_hit_frame(hit, action->hook);
	struct rb_root *calls = tw_notes_lock(hit, TW_NOTE_CALL, false);
	struct tw_note *call = calls ? tw_call_ending(calls, frame, to.address) : NULL;

	if (call)
		tw_calls_end(hit, calls, call, to);
	else if (calls)
		tw_notes_unlock(hit);
}

/* At a return address, which a jump may have reached too. */
static void tw_calls_land(struct tw_hit *hit, bool has_goroutines)
{
	struct pt_regs *regs = hit->regs;
	unsigned long stack = regs->sp - TW_ARCH_CALL_PUSHES * tw_word_size(regs);
	struct tw_frame frame = tw_frame_at(regs, stack, has_goroutines);
	struct rb_root *calls = tw_notes_lock(hit, TW_NOTE_CALL, false);
	struct tw_note *call =
		calls ? tw_call_ending(calls, frame, instruction_pointer(regs)) : NULL;

	if (call && tw_arch_user_has_returned(regs, stack - (frame.position - call->frame.position),
					      call->return_address))
		tw_calls_end(
			hit, calls, call,
			(struct tw_return){ .address = call->return_address, .stack = regs->sp });
	else if (calls)
		tw_notes_unlock(hit);
}

/* An exception or a long jump begins. Those above a call that is marked were marked with it. */
static void tw_calls_unwind(struct tw_hit *hit, const struct tw_action *action)
{
	struct tw_frame frame = tw_hit_frame(hit, action->hook);
	unsigned long target =
		action->point->role == TW_POINT_JUMPS_FAR ? tw_arch_long_jump_stack(hit->regs) : 0;
	struct rb_root *calls = tw_notes_lock(hit, TW_NOTE_CALL, false);
	struct tw_note *call = calls ? tw_note_from(calls, frame) : NULL;

	while (call && (frame.goroutine ? call->frame.goroutine == frame.goroutine :
					  call->thread == current->pid)) {
		if (call->frame.position < target) {
			call = tw_note_drop(calls, call);
			continue;
		}
		if (target || call->was_unwound)
			break;
		call->was_unwound = true;
		call = tw_note_next(call);
	}
	if (calls)
		tw_notes_unlock(hit);
}
