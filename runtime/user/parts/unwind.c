// SPDX-License-Identifier: GPL-2.0-or-later
/* Walking a user stack: the current thread's, inside a handler; or a snapshot's, in any context. */
#include <linux/sched/task_stack.h>
#include <linux/uprobes.h>

#include "arch/contract.h"
#include "user/private.h"

#define TW_STEPS_PER_USER_FRAME 500
#define TW_FRAME_SIZE_MAX (8UL << 20)
#define TW_CALLERS_WAIT_MS 30

static const unsigned char tw_saved_numbers[TW_SAVED_COUNT] = { TW_ARCH_DWARF_SAVED };

/* 0 if there is none of that number. */
static __always_inline unsigned long tw_dwarf_register(const struct pt_regs *regs, int wanted)
{
#define TW_READ_IF_WANTED(name, member, at, number, ...) \
	if ((number) >= 0 && wanted == (number))         \
		return *(const unsigned long *)((const void *)regs + (at));
	TW_ARCH_REGISTERS(TW_READ_IF_WANTED)
	return 0;
}

/* For code with no tables, such as a JIT compiler's: in 64-bit and in 32-bit programs. */
static const struct tw_user_rule tw_frame_pointer_rules[] = {
	{ .offset = 16, .saved = { -8, -16 }, .base = TW_ARCH_DWARF_FRAME, .flags = TW_RULE_KNOWN },
	{ .offset = 8, .saved = { -4, -8 }, .base = TW_ARCH_DWARF_FRAME, .flags = TW_RULE_KNOWN },
};

static struct pt_regs *tw_user_registers(struct tw_context *c)
{
	if (c->task != current || !current->mm || (current->flags & (PF_KTHREAD | PF_IO_WORKER)) ||
	    tw_cpu_of(c)->may_sleep)
		return NULL;
	if (in_nmi() && c->regs && !tw_arch_user_registers_are_saved(c->regs)) {
		atomic_long_inc(&tw_state.unsaved_stacks);
		return NULL;
	}
	return task_pt_regs(current);
}

static const struct tw_user_rule *tw_rule_at(const struct tw_image *image, unsigned long offset)
{
	const struct tw_user_rule *rule = NULL;

	if (image && image->tables)
		rule = tw_search(image->rules, image->tables->rule_count, sizeof(*rule), offset);
	return rule && (rule->flags & TW_RULE_KNOWN) ? rule : NULL;
}

/* No call comes before the code that a signal handler returns to, so its rule may start only there. */
static const struct tw_user_rule *tw_signal_rule_at(const struct tw_image *image,
						    unsigned long offset)
{
	const struct tw_user_rule *rule = tw_rule_at(image, offset);

	return rule && (rule->flags & TW_RULE_SIGNAL) ? rule : NULL;
}

static void tw_walk_break_trail(struct tw_user_walk *walk)
{
	if (walk->trail)
		walk->trail->is_incomplete = true;
}

static void tw_walk_note_mapping(struct tw_user_walk *walk)
{
	struct tw_trail *trail = walk->trail;

	if (trail && trail->mapping_count < TW_TRAIL_MAPPINGS && walk->mapping.image)
		trail->mappings[trail->mapping_count++] = walk->mapping;
	else
		tw_walk_break_trail(walk);
}

/* Makes walk->mapping the code at @address. Returns false if there is none. */
static noinline bool tw_walk_find_code(struct tw_user_walk *walk, unsigned long address)
{
	const struct vm_area_struct *area;
	const struct tw_mapping *mapping;

	swap(walk->mapping, walk->earlier_mapping);
	if (address >= walk->mapping.start && address < walk->mapping.end)
		return true;
	area = walk->mm ? tw_area_at(walk->mm, address) : NULL;
	if (area && (area->vm_flags & VM_EXEC)) {
		walk->mapping = tw_mapping_of(area, current->tgid);
		tw_walk_note_mapping(walk);
		return true;
	}
	tw_walk_break_trail(walk);
	for (int i = 0; walk->snapshot && (mapping = tw_snapshot_mapping(walk->snapshot, i)); i++) {
		if (address >= mapping->start && address < mapping->end) {
			walk->mapping = *mapping;
			return true;
		}
	}
	swap(walk->mapping, walk->earlier_mapping);
	return false;
}

static noinline u64 tw_generated_place(const struct tw_user_walk *walk)
{
	struct tw_process_name process =
		walk->snapshot ? walk->snapshot->process : tw_process_name_of(current);
	struct tw_image *image = tw_generated_image(&process);

	return image ? TW_PLACE(TW_FRAME_GENERATED, image - tw_images,
				(u64)atomic_read(&image->generation)) :
		       0;
}

/* Finds the place and the rule for walk->pc. Returns false if there is no code there. */
static bool tw_walk_arrive(struct tw_user_walk *walk)
{
	unsigned long inside = walk->pc - walk->after_call, offset;
	const struct tw_user_rule *rule;
	struct tw_image *image;

	walk->rule = NULL;
	walk->place = 0;
	walk->is_waiting = !walk->mm && !walk->snapshot;
	if ((inside < walk->mapping.start || inside >= walk->mapping.end) &&
	    !tw_walk_find_code(walk, inside))
		return false;
	image = walk->mapping.image;
	offset = walk->pc - walk->mapping.start + walk->mapping.offset;
	walk->place = image ? tw_place_in(image, offset) : tw_generated_place(walk);
	if (image && !tw_image_is_ready(image)) {
		WRITE_ONCE(image->is_needed, true);
		walk->place |= walk->after_call ? TW_PLACE_AFTER_CALL : 0;
		walk->is_waiting = true;
		return true;
	}
	rule = tw_rule_at(image, offset - walk->after_call);
	if (!rule && walk->after_call)
		rule = tw_signal_rule_at(image, offset);
	if (walk->after_call && !(rule && (rule->flags & TW_RULE_SIGNAL)))
		walk->place |= TW_PLACE_AFTER_CALL;
	if (TW_ARCH_KNOWS_32_BIT || walk->word == 8)
		walk->rule = rule ?: &tw_frame_pointer_rules[walk->word == 4];
	return true;
}

/* @mm is the current process's locked map, or NULL. A @pc other than 0 starts from there, with @sp and @fp. */
static void tw_walk_prepare(struct tw_user_walk *walk, struct pt_regs *regs, struct mm_struct *mm,
			    long pc, long sp, long fp)
{
	*walk = (struct tw_user_walk){ .regs = pc ? NULL : regs,
				       .mm = mm,
				       .pc = pc ?: instruction_pointer(regs),
				       .sp = pc ? sp : user_stack_pointer(regs),
				       .word = tw_arch_is_32_bit(regs) ? 4 : 8 };
	if (pc) {
		walk->value[TW_SAVED_FRAME] = fp;
	} else {
		walk->value[TW_SAVED_FRAME] =
			tw_dwarf_register(regs, tw_saved_numbers[TW_SAVED_FRAME]);
		walk->value[TW_SAVED_SPARE] =
			tw_dwarf_register(regs, tw_saved_numbers[TW_SAVED_SPARE]);
		if (!TW_ARCH_CALL_PUSHES)
			walk->value[TW_SAVED_RETURN] =
				tw_dwarf_register(regs, tw_saved_numbers[TW_SAVED_RETURN]);
	}
}

static void tw_walk_begin(struct tw_user_walk *walk, struct pt_regs *regs, struct mm_struct *mm,
			  long pc, long sp, long fp)
{
	tw_walk_prepare(walk, regs, mm, pc, sp, fp);
	tw_walk_arrive(walk);
}

/* Returns whether there is a first frame. */
static bool tw_walk_start(struct tw_user_walk *walk, struct tw_context *c, long pc, long sp,
			  long fp)
{
	struct pt_regs *regs = tw_user_registers(c);

	if (regs)
		tw_walk_begin(walk, regs, tw_map_lock(), pc, sp, fp);
	return regs && walk->pc;
}

static noinline unsigned long tw_walk_read_elsewhere(struct tw_user_walk *walk,
						     unsigned long address)
{
	unsigned long word = 0;

	if (walk->snapshot) {
		walk->is_beyond_snapshot |=
			!tw_snapshot_read(walk->snapshot, &word, address, walk->word) &&
			address - walk->sp < TW_FRAME_SIZE_MAX;
		return word;
	}
	if (!tw_read_user_memory(&word, address, walk->word))
		return 0;
	if (walk->word == sizeof(word) && irqs_disabled())
		walk->readable_page = address | ~PAGE_MASK;
	return word;
}

/* Most frames are in a page that has just been checked and read. Page faults are disabled. */
static __always_inline unsigned long tw_walk_fetch(struct tw_user_walk *walk, unsigned long address)
{
	unsigned long word = 0;

	if ((address | ~PAGE_MASK) != walk->readable_page || !IS_ALIGNED(address, sizeof(word)))
		return tw_walk_read_elsewhere(walk, address);
	return __get_user(word, (const unsigned long __user *)address) ? 0 : word;
}

static __always_inline unsigned long tw_walk_read(struct tw_user_walk *walk, unsigned long address)
{
	struct tw_trail *trail = walk->trail;
	unsigned long word;

	pagefault_disable();
	word = tw_walk_fetch(walk, address);
	pagefault_enable();
	if (trail && trail->word_count < TW_TRAIL_WORDS)
		trail->words[trail->word_count++] =
			(struct tw_trail_word){ .address = address, .value = word };
	else
		tw_walk_break_trail(walk);
	return word;
}

/* 0 if it is not known. */
static unsigned long tw_walk_register(struct tw_user_walk *walk, unsigned int number)
{
	if (number == TW_ARCH_DWARF_STACK)
		return walk->sp;
	for (int i = 0; i < TW_SAVED_COUNT; i++) {
		if (number != tw_saved_numbers[i])
			continue;
		if (walk->stored_at[i])
			return tw_walk_read(walk, walk->stored_at[i]);
		if (walk->trail)
			walk->trail->used_registers |= BIT(i);
		return walk->value[i];
	}
	tw_walk_break_trail(walk);
	return walk->regs ? tw_dwarf_register(walk->regs, (int)number) : 0;
}

/*
 * A return probe puts its trampoline in place of the return address. An NMI may find the list
 * half changed, so it is read with care.
 */
static unsigned long tw_displaced_return(const struct tw_user_walk *walk)
{
	struct return_instance call = { .next = current->utask ? current->utask->return_instances :
								 NULL };

	for (int i = 0; i < MAX_URETPROBE_DEPTH && call.next; i++) {
		if (!tw_copy_kernel(&call, (long)call.next, sizeof(call)))
			break;
		if (call.stack + (TW_ARCH_CALL_PUSHES ? walk->word : 0) == walk->sp)
			return call.orig_ret_vaddr;
	}
	return 0;
}

/* Moves to the caller, if there is one. */
static bool tw_walk_step(struct tw_user_walk *walk)
{
	const struct tw_user_rule *rule = walk->rule;
	unsigned long base, frame;

	if (!rule || (rule->flags & TW_RULE_OUTERMOST))
		return false;
	base = tw_walk_register(walk, rule->base);
	frame = base + rule->offset;
	if (rule->flags & TW_RULE_INDIRECT)
		frame = tw_walk_read(walk, frame);
	if ((rule->flags & TW_RULE_PLT) && (walk->pc & 15) >= 11)
		frame += walk->word;
	/* Only a signal handler may be on another stack. */
	if (!base || (frame < walk->sp && !(rule->flags & TW_RULE_SIGNAL)))
		return false;
	for (int i = 0; i < TW_SAVED_COUNT; i++)
		if (rule->flags & TW_RULE_FROM_BASE << i)
			walk->stored_at[i] = base + rule->saved[i];
		else if (rule->saved[i])
			walk->stored_at[i] = frame + rule->saved[i];
	walk->pc = tw_arch_user_code_address(
		tw_walk_register(walk, tw_saved_numbers[TW_SAVED_RETURN]));
	walk->stored_at[TW_SAVED_RETURN] = 0;
	walk->value[TW_SAVED_RETURN] = 0;
	walk->sp = frame;
	walk->regs = NULL;
	walk->after_call = !(rule->flags & TW_RULE_SIGNAL);
	if (!walk->pc)
		return false;
	/* The trampoline starts a mapping of no file. */
	if (PAGE_ALIGNED(walk->pc) && walk->after_call && walk->mm) {
		const struct vm_area_struct *area = tw_area_at(walk->mm, walk->pc);

		tw_walk_break_trail(walk);
		if (area && !area->vm_file)
			walk->pc = tw_displaced_return(walk) ?: walk->pc;
	}
	return tw_walk_arrive(walk);
}

/* The answer is needed at once, so here a thread waits for a file: briefly, and once. */
static bool tw_walk_wait_briefly(struct tw_user_walk *walk)
{
	struct tw_image *image = walk->mapping.image;

	if (walk->is_waiting && !READ_ONCE(image->was_waited_for)) {
		mmap_read_unlock(walk->mm);
		wait_event_killable_timeout(tw_image_queue, tw_image_is_ready(image),
					    msecs_to_jiffies(TW_CALLERS_WAIT_MS));
		WRITE_ONCE(image->was_waited_for, true);
		mmap_read_lock(walk->mm);
		walk->earlier_mapping = (struct tw_mapping){};
		tw_walk_arrive(walk);
	}
	if (walk->is_waiting)
		atomic_long_inc(&tw_state.missed);
	return !walk->is_waiting;
}

bool tw_user_called_through(const long *callers, long count, unsigned long bias, long first)
{
	struct tw_user_walk walk;
	bool same = true;

	mmap_read_lock(current->mm);
	tw_walk_begin(&walk, task_pt_regs(current), current->mm, 0, 0, 0);
	for (long i = -first; same && i < count; i++)
		same = (i == -first || (tw_walk_wait_briefly(&walk) && tw_walk_step(&walk))) &&
		       (i < 0 || walk.pc == bias + callers[i]);
	mmap_read_unlock(current->mm);
	return same;
}

long tw_user_frame(struct tw_context *c, long depth)
{
	struct tw_user_walk walk;
	bool found = depth >= 0 && depth < tw_limits.max_backtrace &&
		     tw_charge(c, depth * TW_STEPS_PER_USER_FRAME) &&
		     tw_walk_start(&walk, c, 0, 0, 0);

	while (found && depth--) {
		if (walk.is_waiting)
			atomic_long_inc(walk.mm ? &tw_user_counts.early_stacks :
						  &tw_user_counts.locked_stacks);
		found = tw_walk_step(&walk);
	}
	if (!found)
		return 0;
	tw_history_add(walk.pc, walk.place);
	return (long)walk.pc;
}

long tw_user_pc(struct tw_context *c)
{
	return tw_user_frame(c, 0);
}
