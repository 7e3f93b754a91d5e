// SPDX-License-Identifier: GPL-2.0-or-later
/* What happens at a hooked instruction. It runs in the probed thread, and may sleep. */
#include "sources/user/private.h"

static bool tw_any_site_has_goroutines;

/* Takes the thread's note for @hook out, if it is at @frame; or else above it, if it @may_be_above. */
static struct tw_note *tw_note_take(struct tw_hit *hit, enum tw_note_kind kind,
				    const struct tw_user_hook *hook, bool may_be_above)
{
	struct tw_frame frame = tw_hit_frame(hit, hook);
	struct rb_root *notes = tw_notes_lock(hit, kind, false);
	struct tw_note *note;

	if (!notes)
		return NULL;
	for (note = tw_note_from(notes, frame); note; note = tw_note_next(note)) {
		if (!may_be_above && !tw_note_if_at(note, frame))
			note = NULL;
		if (!note ||
		    (note->hook == hook && (frame.goroutine || note->thread == current->pid)))
			break;
	}
	if (note)
		rb_erase(&note->node, notes);
	tw_notes_unlock(hit);
	if (!note || tw_note_is_current(note))
		return note;
	tw_note_free(note);
	return NULL;
}

static bool tw_hit_is_repeat(struct tw_hit *hit, const struct tw_user_hook *hook)
{
	struct tw_note *note =
		hook->has_repeats ? tw_note_take(hit, TW_NOTE_REPEAT, hook, false) : NULL;

	tw_note_free(note);
	return note;
}

static void tw_hit_note_repeat(struct tw_hit *hit, const struct tw_action *action)
{
	struct tw_note *note;

	if (!tw_arch_branch_is_taken(hit->regs, action->point->value))
		return;
	note = tw_hit_note(hit, action->hook, tw_hit_frame(hit, action->hook), 0);
	if (note)
		tw_note_keep(hit, TW_NOTE_REPEAT, note);
}

/* With the notes locked. */
static struct tw_note *tw_kept_registers(struct rb_root *notes, struct tw_frame frame,
					 unsigned long function)
{
	struct tw_note *note;

	tw_for_each_note_at(note, notes, frame)
		if (instruction_pointer((struct pt_regs *)note->bytes) == function)
			break;
	return note;
}

static void tw_hit_keep_registers(struct tw_hit *hit, enum tw_note_kind kind,
				  const struct tw_user_hook *hook)
{
	struct tw_frame frame = tw_hit_frame(hit, hook);
	struct tw_note *note = tw_hit_note(hit, hook, frame, sizeof(struct pt_regs)), *earlier;
	struct rb_root *notes = tw_notes_lock(hit, kind, true);

	if (!notes) {
		tw_note_free(note);
		return;
	}
	earlier = kind == TW_NOTE_REGISTERS ?
			  tw_kept_registers(notes, frame, instruction_pointer(hit->regs)) :
			  NULL;
	if (earlier)
		tw_note_drop(notes, earlier);
	if (note) {
		memcpy(note->bytes, hit->regs, sizeof(struct pt_regs));
		tw_note_insert(notes, note);
	}
	tw_notes_unlock(hit);
}

static bool tw_hit_recall_registers(struct tw_hit *hit, const struct tw_uprobe_site *site,
				    struct pt_regs *entry)
{
	unsigned long stack =
		*(unsigned long *)((char *)hit->regs + site->frame_register) + site->frame_offset;
	struct tw_frame frame = tw_frame_at(
		hit->regs, tw_arch_is_32_bit(hit->regs) ? (u32)stack : stack, site->has_goroutines);
	struct rb_root *notes = tw_notes_lock(hit, TW_NOTE_REGISTERS, false);
	const struct tw_note *note;

	if (!notes)
		return false;
	note = tw_kept_registers(notes, frame, tw_hit_bias(hit) + site->function_address);
	if (note)
		memcpy(entry, note->bytes, sizeof(*entry));
	tw_notes_unlock(hit);
	return note;
}

long tw_user_entry_register(struct tw_context *c, long offset)
{
	if (c->args[TW_USER_ENTRY_REGISTERS])
		return *(const long *)(c->args[TW_USER_ENTRY_REGISTERS] + offset);
	tw_error(
		c,
		"this value was only known at the function's entry, and was not kept for this call");
	return 0;
}

static bool tw_is_chosen(const struct tw_hit *hit, const struct tw_uprobe_site *site)
{
	unsigned long bias = tw_hit_bias(hit),
		      chosen = tw_user_word(hit->regs, bias + site->choice);

	/* The uprobe may be an instruction or two into the function. */
	return bias + tw_entry_address(site) - chosen < TW_LANDING_REACH;
}

static noinline void tw_hit_arrive_slowly(struct tw_hit *hit, const struct tw_user_hook *hook)
{
	const struct tw_uprobe_site *site = hook->site;
	unsigned long args[TW_USER_WORDS] = { [TW_USER_BIAS] = tw_hit_bias(hit) };
	struct pt_regs *entry = hit->regs, kept;
	struct tw_note *prologue = NULL;

	if (hook->meets_entry) {
		prologue = tw_note_take(hit, TW_NOTE_PROLOGUE, hook, true);
		if (!prologue)
			return;
		entry = (struct pt_regs *)prologue->bytes;
		hit->serial = prologue->serial;
		args[TW_USER_ENTRY_REGISTERS] = (unsigned long)entry;
		args[TW_USER_IS_PAST_PROLOGUE] = true;
	} else if (site->function && tw_hit_recall_registers(hit, site, &kept)) {
		args[TW_USER_ENTRY_REGISTERS] = (unsigned long)&kept;
	}
	if (!tw_hit_is_repeat(hit, hook) && (!site->choice || tw_is_chosen(hit, site)) &&
	    tw_callers_match(site, args[TW_USER_BIAS], 1)) {
		if (site->is_return)
			tw_call_begin(hit, hook, entry, args);
		else
			tw_hook_fire(hook, site->site.probes,
				     (struct tw_event){ .regs = hit->regs, .args = args });
	}
	tw_note_free(prologue);
}

/* A turn of a loop is no new call. The note that says so is left for the arrival to take. */
static bool tw_hit_will_be_repeat(struct tw_hit *hit, const struct tw_user_hook *hook)
{
	struct tw_note *note =
		hook->has_repeats ? tw_note_take(hit, TW_NOTE_REPEAT, hook, false) : NULL;

	if (note)
		tw_note_keep(hit, TW_NOTE_REPEAT, note);
	return note;
}

static noinline void tw_hit_act(struct tw_hit *hit, const struct tw_action *action)
{
	const struct tw_user_hook *hook = action->hook;

	switch (action->kind) {
	case TW_ACTION_KEEP_REGISTERS:
		tw_hit_keep_registers(hit, TW_NOTE_REGISTERS, hook);
		break;
	case TW_ACTION_SETTLE_FRAME:
		if (!hit->serial && !tw_hit_will_be_repeat(hit, hook))
			tw_calls_settle_frame(hit, hook);
		break;
	case TW_ACTION_BEGIN_PROLOGUE:
		tw_hit_keep_registers(hit, TW_NOTE_PROLOGUE, hook);
		break;
	case TW_ACTION_ARRIVE:
		tw_hit_arrive_slowly(hit, hook);
		break;
	case TW_ACTION_WATCH_CALLER:
		tw_calls_watch_caller(hit, hook);
		break;
	case TW_ACTION_RETURN:
		tw_fire_returned(hit, hook, tw_return_from(hit, action->point), tw_hit_bias(hit),
				 NULL);
		break;
	case TW_ACTION_END_CALLS:
		tw_calls_return(hit, action);
		break;
	case TW_ACTION_REPEAT:
		tw_hit_note_repeat(hit, action);
		break;
	case TW_ACTION_UNWIND:
		tw_calls_unwind(hit, action);
		break;
	case TW_ACTION_RAISE_SEMAPHORES:
		tw_raise_semaphores(hit->spot->file);
		break;
	}
}

static __always_inline bool tw_action_is_due(const struct tw_action *action)
{
	return likely(READ_ONCE(action->hook->is_live)) || !tw_action_follows_arming(action);
}

/* A child inherits breakpoints, and other tracers' are shared, so each hit is checked. */
static noinline int tw_spot_act(struct tw_spot *spot, struct pt_regs *regs)
{
	struct tw_hit hit = { .regs = regs, .spot = spot };
	bool applies = spot->is_landing;

	if (unlikely(applies))
		tw_calls_land(&hit, tw_any_site_has_goroutines);
	for (const struct tw_action *action = spot->actions; action; action = action->next) {
		const struct tw_user_hook *hook = action->hook;

		if (!tw_task_filter_has(action->filter, current, current->mm))
			continue;
		applies = true;
		if (!tw_action_is_due(action))
			continue;
		if (likely(hook->only_fires)) {
			const unsigned long args[TW_USER_WORDS] = { [TW_USER_BIAS] =
									    tw_hit_bias(&hit) };

			tw_hook_fire(hook, hook->site->site.probes,
				     (struct tw_event){ .regs = regs, .args = args });
		} else {
			tw_hit_act(&hit, action);
		}
	}
	/* The kernel would ask a marker's filter next, without the lock that it needs. */
	if (likely(applies) || tw_spot_is_shadowed(spot) || tw_spot_is_for(spot, current->mm))
		return 0;
	return UPROBE_HANDLER_REMOVE;
}

static __no_stack_protector int tw_spot_hit(TW_UPROBE_HIT(self, regs))
{
	struct tw_spot *spot = container_of(self, struct tw_spot, uprobe.consumer);
	const struct tw_action *action = spot->actions;
	unsigned long args[TW_USER_WORDS] = {};

	if (unlikely(!action || action->next || !action->hook->fires_plainly || spot->is_landing ||
		     !READ_ONCE(action->hook->is_live) ||
		     !tw_task_filter_has_process(action->filter, current)))
		return tw_spot_act(spot, regs);
	args[TW_USER_BIAS] = instruction_pointer(regs) - spot->address;
	tw_user_fire_plainly(action->hook->site->site.probes, regs, args);
	return 0;
}

static int tw_spot_hit_metered(TW_UPROBE_HIT(self, regs))
{
	struct tw_spot *spot = container_of(self, struct tw_spot, uprobe.consumer);
	enum tw_meter_token token = tw_meter_enter(TW_HOOK_UPROBE);
	int result;

	tw_meter_note_uprobe(instruction_pointer(regs), token);
	result = tw_spot_act(spot, regs);
	tw_meter_leave_uprobe(spot->step_class, token);
	return result;
}
