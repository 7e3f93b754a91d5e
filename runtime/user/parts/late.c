// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stacks that are finished later, once a file's tables have come or the memory map is free. The thread
 * does not wait: it leaves a snapshot. One worker finishes them, and only it touches the waiting list.
 */
#include <linux/llist.h>
#include <linux/workqueue.h>

#include "user/private.h"

#define TW_STEPS_PER_AREA_LISTED 300
#define TW_LATE_BATCH 8

static struct {
	struct llist_head fresh;
	struct llist_node *waiting;
	atomic_t has_news; /* tables have come since the worker looked at those that wait */
	atomic_t fresh_count, is_urgent;
	struct tw_stack_frame *room; /* allocated with the store */
} tw_late;

static void tw_late_work_now(struct work_struct *work);
static DECLARE_DELAYED_WORK(tw_late_work, tw_late_work_now);

static void tw_late_queue(struct irq_work *work)
{
	if (atomic_xchg(&tw_late.is_urgent, 0))
		mod_delayed_work(system_highpri_wq, &tw_late_work, 0);
	else
		queue_delayed_work(system_highpri_wq, &tw_late_work, 1);
}

static DEFINE_IRQ_WORK(tw_late_call, tw_late_queue);

/* Process context. */
static void tw_late_note_tables(void)
{
	atomic_set(&tw_late.has_news, 1);
	atomic_set(&tw_late.is_urgent, 1);
	tw_late_queue(NULL);
}

static struct tw_snapshot *tw_snapshot_begin(const struct tw_subject *subject,
					     const struct tw_user_walk *walk)
{
	struct tw_snapshot *snapshot = tw_sheet_take(subject->context);

	BUILD_BUG_ON(sizeof(*snapshot) > TW_SHEET_SIZE);
	if (!snapshot)
		return NULL;
	memset(snapshot, 0, sizeof(*snapshot));
	snapshot->process = tw_process_name_of(subject->task);
	snapshot->walk = *walk;
	snapshot->walk.mm = NULL;
	snapshot->walk.trail = NULL;
	snapshot->walk.snapshot = snapshot;
	snapshot->walk.readable_page = 0;
	if (walk->regs) {
		snapshot->regs = *walk->regs;
		snapshot->walk.regs = &snapshot->regs;
	}
	return snapshot;
}

/* What is learnt with the map locked, and used when it may no longer be. */
struct tw_survey {
	unsigned long stack_end;
	const struct tw_image *interpreter;
	unsigned long interpreter_state;
};

static struct tw_survey tw_snapshot_survey(const struct tw_snapshot *snapshot, struct mm_struct *mm)
{
	const struct vm_area_struct *stack = tw_area_at(mm, snapshot->walk.sp);
	struct tw_survey survey = { .stack_end = stack ? stack->vm_end : 0 };
	const struct tw_mapping *mapping;

	for (int i = 0; !survey.interpreter && (mapping = tw_snapshot_mapping(snapshot, i)); i++) {
		if (snapshot->walk.word != 8 || !tw_mapping_is_interpreter(mapping))
			continue;
		survey.interpreter = mapping->image;
		survey.interpreter_state = tw_interpreter_state(mm, mapping);
	}
	return survey;
}

/* Sets gathering->stored, unless there is no room. The worker frees the snapshot in either case. */
static void tw_snapshot_finish(const struct tw_subject *subject, struct tw_snapshot *snapshot,
			       struct tw_gathering *gathering, struct tw_survey survey)
{
	size_t size = gathering->count * sizeof(*gathering->frames);
	struct tw_stored *stack = tw_store_begin_item(subject->context, TW_STORED_LATE_STACK, size);
	bool needs_worker_now = snapshot->mm || subject->task != current;

	if (gathering->is_whole && !gathering->has_looked_for_scripts && survey.interpreter)
		tw_gathering_list_scripts(gathering, subject, survey.interpreter,
					  survey.interpreter_state);
	tw_snapshot_keep_scripts(subject->context, snapshot, &gathering->scripts);
	tw_snapshot_copy_stack(subject, snapshot, survey.stack_end);
	snapshot->limit = gathering->limit;
	snapshot->is_whole = gathering->is_whole;
	snapshot->has_looked_for_scripts = gathering->has_looked_for_scripts;
	if (stack)
		memcpy(stack->words, gathering->frames, size);
	if (stack && tw_store_give_number(subject->context, stack))
		gathering->stored = snapshot->stack = stack;
	llist_add(&snapshot->node, &tw_late.fresh);
	/* The worker preempts the thread, whose return to the CPU may be the next event: so not for each. */
	if (needs_worker_now || atomic_inc_return(&tw_late.fresh_count) >= TW_LATE_BATCH)
		atomic_set(&tw_late.is_urgent, 1);
	irq_work_queue(&tw_late_call);
}

/* In a handler, where @walk of the current thread must wait. */
static noinline void tw_leave_for_later(struct tw_gathering *gathering, struct tw_context *c,
					const struct tw_user_walk *walk)
{
	const struct tw_subject subject = { .context = c, .task = current };
	struct tw_snapshot *snapshot = tw_snapshot_begin(&subject, walk);
	struct tw_survey survey = {};

	if (snapshot && walk->mm &&
	    tw_snapshot_list_code(c, snapshot, walk->mm, TW_AREAS_IN_HANDLER_MAX)) {
		survey = tw_snapshot_survey(snapshot, walk->mm);
		tw_charge(c, walk->mm->map_count * TW_STEPS_PER_AREA_LISTED);
	} else if (snapshot) {
		snapshot->mm = current->mm;
		mmgrab(snapshot->mm);
		if (walk->word == 8)
			survey.interpreter =
				tw_interpreter_recall(current, &survey.interpreter_state);
	}
	if (snapshot)
		tw_snapshot_finish(&subject, snapshot, gathering, survey);
	if (gathering->stored)
		return;
	tw_gathering_add(gathering, walk->pc, walk->place);
	tw_gathering_cut(gathering,
			 walk->mm ? &tw_user_counts.early_stacks : &tw_user_counts.locked_stacks);
}

/* In a handler, from @walk's first frame. */
static void tw_gather_now_or_later(struct tw_gathering *gathering, struct tw_context *c,
				   struct tw_user_walk *walk)
{
	unsigned int before = gathering->count;

	tw_gather(gathering, c, walk);
	if (unlikely(walk->is_waiting))
		tw_leave_for_later(gathering, c, walk);
	tw_charge(c, (gathering->count - before) * TW_STEPS_PER_USER_FRAME);
}

/* In a handler: adds the current thread's user frames. A @pc is as for tw_walk_begin(). */
static void tw_gather_current(struct tw_gathering *gathering, struct tw_context *c, long pc,
			      long sp, long fp)
{
	struct tw_user_walk walk;

	if (gathering->limit && !c->last_error && tw_walk_start(&walk, c, pc, sp, fp))
		tw_gather_now_or_later(gathering, c, &walk);
}

/* Returns false if the process has gone. */
static bool tw_late_list_code(struct tw_snapshot *snapshot)
{
	struct mm_struct *mm = snapshot->mm;
	bool is_there = mmget_not_zero(mm);

	if (is_there) {
		mmap_read_lock(mm);
		tw_snapshot_list_code(NULL, snapshot, mm, LONG_MAX);
		mmap_read_unlock(mm);
		mmput(mm);
	}
	snapshot->mm = NULL;
	mmdrop(mm);
	return is_there;
}

static bool tw_passes_interpreter(const struct tw_gathering *gathering)
{
	for (unsigned int i = 0; i < gathering->count; i++) {
		const struct tw_image *image = tw_image_at(gathering->frames[i].place);

		if (image && image->interpreter)
			return true;
	}
	return false;
}

/* Returns false if it must wait for another file. It starts again then, since few meet many. */
static bool tw_late_try(struct tw_snapshot *snapshot)
{
	bool is_lost = snapshot->mm && !tw_late_list_code(snapshot);
	struct tw_user_walk walk = snapshot->walk;
	struct tw_gathering gathering;
	struct tw_stored *whole;

	tw_gathering_init(&gathering, tw_late.room, snapshot->limit, snapshot->is_whole);
	gathering.has_looked_for_scripts = true;
	gathering.count = tw_stored_count(snapshot->stack);
	memcpy(gathering.frames, snapshot->stack->words, snapshot->stack->size);
	for (; gathering.scripts.count < snapshot->script_count; gathering.scripts.count++)
		gathering.scripts.items[gathering.scripts.count] = *TW_IN_SHEETS(
			struct tw_script_frame, snapshot->script_sheets, gathering.scripts.count);
	tw_walk_arrive(&walk);
	tw_gather(&gathering, NULL, &walk);
	if (walk.is_waiting) {
		tw_snapshot_await(snapshot, walk.mapping.image);
		return false;
	}
	if (gathering.is_whole && !snapshot->has_looked_for_scripts &&
	    tw_passes_interpreter(&gathering))
		atomic_long_inc(&tw_user_counts.native_stacks);
	if (is_lost)
		tw_gathering_cut(&gathering, &tw_user_counts.locked_stacks);
	for (unsigned int i = 0; i < gathering.count && !gathering.is_whole; i++)
		tw_history_add(gathering.frames[i].address, gathering.frames[i].place);
	whole = tw_store_stack(NULL, gathering.frames, gathering.count);
	/* Pairs with tw_stack_finished(). */
	smp_store_release(&snapshot->stack->whole, whole ?: snapshot->stack);
	return true;
}

static void tw_late_go_through(struct llist_node *list)
{
	struct tw_snapshot *snapshot, *next;

	llist_for_each_entry_safe(snapshot, next, list, node) {
		bool can_go_on = !snapshot->awaited || tw_image_is_ready(snapshot->awaited);

		if (!snapshot->stack || (can_go_on && tw_late_try(snapshot))) {
			tw_snapshot_free(snapshot);
		} else {
			snapshot->node.next = tw_late.waiting;
			tw_late.waiting = &snapshot->node;
		}
		cond_resched();
	}
}

static void tw_late_work_now(struct work_struct *work)
{
	if (atomic_xchg(&tw_late.has_news, 0))
		tw_late_go_through(xchg(&tw_late.waiting, NULL));
	atomic_set(&tw_late.fresh_count, 0);
	tw_late_go_through(llist_del_all(&tw_late.fresh));
	wake_up_all(&tw_image_queue);
}

/* What @stack has come to; NULL if that is not known yet. */
static struct tw_stored *tw_stack_finished(struct tw_stored *stack, bool may_wait)
{
	if (may_wait && !smp_load_acquire(&stack->whole))
		tw_wait_for_tables(READ_ONCE(stack->whole));
	return smp_load_acquire(&stack->whole);
}

/* At unload. The worker has seen every snapshot, so none of them holds a process's memory. */
static void tw_late_stop(void)
{
	irq_work_sync(&tw_late_call);
	flush_delayed_work(&tw_late_work);
}
