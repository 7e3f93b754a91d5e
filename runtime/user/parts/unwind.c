// SPDX-License-Identifier: GPL-2.0-or-later
/* Walking the current thread's user stack. Inside a handler. */
#include <linux/sched/task_stack.h>
#include <linux/uprobes.h>

#include "../private.h"

struct tw_walk {
	const struct pt_regs *regs; /* of the innermost frame, while the walk is there */
	struct mm_struct *mm;
	const struct vm_area_struct *area; /* the last that was used, and its file */
	struct tw_image *image;
	unsigned long pc, sp;
	unsigned long value[TW_SAVED_COUNT];
	unsigned long stored_at[TW_SAVED_COUNT]; /* a register is read only when it is needed */
	const struct tw_user_rule *rule; /* NULL: the walk ends here */
	bool after_call;
	long frames_left;
};

static const unsigned char tw_saved_numbers[TW_SAVED_COUNT] = TW_DWARF_SAVED;

#ifdef CONFIG_X86_64

#define TW_CALL_PUSHES 8
#define tw_is_native(regs) user_64bit_mode((struct pt_regs *)(regs))
#define tw_return_address(word) (word)

static unsigned long tw_dwarf_register(const struct pt_regs *regs, unsigned int number)
{
#define AT(name) offsetof(struct pt_regs, name)
	static const unsigned char offsets[] = { AT(ax),  AT(dx),  AT(cx),  AT(bx),
						 AT(si),  AT(di),  AT(bp),  AT(sp),
						 AT(r8),  AT(r9),  AT(r10), AT(r11),
						 AT(r12), AT(r13), AT(r14), AT(r15) };
#undef AT

	return number < ARRAY_SIZE(offsets) ?
		       *(const long *)((const void *)regs + offsets[number]) :
		       0;
}

#else

#define TW_CALL_PUSHES 0
#define tw_is_native(regs) (!compat_user_mode(regs))
#define tw_return_address(word) ((word) & (BIT(48) - 1)) /* without its authentication code */

static unsigned long tw_dwarf_register(const struct pt_regs *regs, unsigned int number)
{
	return number < ARRAY_SIZE(regs->regs) ? regs->regs[number] : 0;
}

#endif

/* For code with no tables, such as a JIT compiler's. */
static const struct tw_user_rule tw_frame_pointer_rule = {
	.offset = 16,
	.saved = { -8, -16 },
	.base = IS_ENABLED(CONFIG_X86_64) ? 6 : 29,
	.flags = TW_RULE_KNOWN,
};

static const struct pt_regs *tw_user_registers(struct tw_context *c)
{
	if (c->task != current || !current->mm || (current->flags & (PF_KTHREAD | PF_IO_WORKER)) ||
	    tw_cpu_of(c)->may_sleep)
		return NULL;
	return task_pt_regs(current);
}

/* Finds the rule for walk->pc. Returns false if there is no code there. */
static bool tw_walk_arrive(struct tw_walk *walk)
{
	unsigned long inside = walk->pc - walk->after_call;
	const struct vm_area_struct *area = walk->area;
	const struct tw_user_rule *rule = NULL;
	struct tw_user_place place;

	walk->rule = NULL;
	if (!area || inside < area->vm_start || inside >= area->vm_end) {
		area = vma_lookup(walk->mm, inside);
		if (!area || !(area->vm_flags & VM_EXEC))
			return false;
		walk->area = area;
		walk->image = tw_image_of(area, current->tgid);
	}
	place = (struct tw_user_place){ walk->image, tw_offset_in(area, walk->pc) };
	if (place.image && !tw_image_is_ready(place.image)) {
		atomic_long_add(walk->frames_left > 0, &tw_user_counts.early_stacks);
	} else {
		if (place.image && place.image->tables)
			rule = tw_search(place.image->rules, place.image->tables->rule_count,
					 sizeof(*rule), place.offset - walk->after_call);
		walk->rule = rule && (rule->flags & TW_RULE_KNOWN) ? rule : &tw_frame_pointer_rule;
	}
	tw_history_add(walk->pc, place,
		       walk->after_call && !(rule && (rule->flags & TW_RULE_SIGNAL)));
	return true;
}

/* Returns whether there is a first frame. */
static bool tw_walk_start(struct tw_walk *walk, struct tw_context *c, long frames, long pc, long sp,
			  long fp)
{
	const struct pt_regs *regs = tw_user_registers(c);

	if (!regs || frames < 1)
		return false;
	*walk = (struct tw_walk){ pc ? NULL : regs, tw_map_lock(),
				  .pc = pc ?: instruction_pointer((struct pt_regs *)regs),
				  .sp = pc ? sp : user_stack_pointer((struct pt_regs *)regs),
				  .frames_left = frames - 1 };
	for (int i = 0; i < TW_SAVED_COUNT && !pc; i++)
		walk->value[i] = tw_dwarf_register(regs, tw_saved_numbers[i]);
	if (pc)
		walk->value[TW_SAVED_FRAME] = fp;
	if (!walk->mm)
		atomic_long_inc(&tw_user_counts.locked_stacks);
	else if (tw_walk_arrive(walk) && !tw_is_native(regs))
		walk->rule = NULL;
	return walk->pc;
}

static unsigned long tw_user_word(unsigned long address)
{
	unsigned long word;

	return copy_from_user_nofault(&word, (const void __user *)address, sizeof(word)) ? 0 : word;
}

/* 0 if it is not known. */
static unsigned long tw_walk_register(struct tw_walk *walk, unsigned int number)
{
	if (number == TW_DWARF_STACK)
		return walk->sp;
	for (int i = 0; i < TW_SAVED_COUNT; i++)
		if (number == tw_saved_numbers[i])
			return walk->stored_at[i] ? tw_user_word(walk->stored_at[i]) :
						    walk->value[i];
	return walk->regs ? tw_dwarf_register(walk->regs, number) : 0;
}

/*
 * A return probe puts its trampoline in place of the return address. An NMI may find the list
 * half changed, so it is read with care.
 */
static unsigned long tw_displaced_return(unsigned long frame)
{
	struct return_instance call = { .next = current->utask ? current->utask->return_instances :
								 NULL };

	for (int i = 0; i < MAX_URETPROBE_DEPTH && call.next; i++) {
		if (!tw_copy_kernel(&call, (long)call.next, sizeof(call)))
			break;
		if (call.stack + TW_CALL_PUSHES == frame)
			return call.orig_ret_vaddr;
	}
	return 0;
}

/* Moves to the caller, if there is one. */
static bool tw_walk_step(struct tw_walk *walk)
{
	const struct tw_user_rule *rule = walk->rule;
	unsigned long base, frame;

	if (!rule || (rule->flags & TW_RULE_OUTERMOST) || walk->frames_left-- <= 0)
		return false;
	base = tw_walk_register(walk, rule->base);
	frame = base + rule->offset;
	if (rule->flags & TW_RULE_INDIRECT)
		frame = tw_user_word(frame);
	if ((rule->flags & TW_RULE_PLT) && (walk->pc & 15) >= 11)
		frame += 8;
	/* Only a signal handler may be on another stack. */
	if (!base || (frame < walk->sp && !(rule->flags & TW_RULE_SIGNAL)))
		return false;
	for (int i = 0; i < TW_SAVED_COUNT; i++)
		if (rule->flags & TW_RULE_FROM_BASE << i)
			walk->stored_at[i] = base + rule->saved[i];
		else if (rule->saved[i])
			walk->stored_at[i] = frame + rule->saved[i];
	walk->pc = tw_return_address(tw_walk_register(walk, tw_saved_numbers[TW_SAVED_RETURN]));
	walk->stored_at[TW_SAVED_RETURN] = 0;
	walk->value[TW_SAVED_RETURN] = 0;
	walk->sp = frame;
	walk->regs = NULL;
	walk->after_call = !(rule->flags & TW_RULE_SIGNAL);
	if (!walk->pc)
		return false;
	/* The trampoline starts a mapping of no file. */
	if (PAGE_ALIGNED(walk->pc) && walk->after_call) {
		const struct vm_area_struct *area = vma_lookup(walk->mm, walk->pc);

		if (area && !area->vm_file)
			walk->pc = tw_displaced_return(frame) ?: walk->pc;
	}
	return tw_walk_arrive(walk);
}

#define tw_for_each_frame(walk, ...) \
	for (bool more = tw_walk_start(walk, __VA_ARGS__); more; more = tw_walk_step(walk))

long tw_user_frame(struct tw_context *c, long depth)
{
	struct tw_walk walk;

	tw_for_each_frame(&walk, c, min(depth, tw_limits.max_backtrace - 1) + 1, 0, 0,
			  0) if (!depth--) return (long)walk.pc;
	return 0;
}

long tw_user_pc(struct tw_context *c)
{
	return tw_user_frame(c, 0);
}

void tw_user_backtrace(struct tw_context *c, char *to, long count)
{
	char *at = to, *end = to + MAXSTRINGLEN - 1;
	struct tw_walk walk;

	tw_for_each_frame(&walk, c, min(count, tw_limits.max_backtrace), 0, 0, 0)
	{
		int digits = (fls64(walk.pc) + 3) / 4;

		if (end - at < digits + 2 + (at > to))
			break;
		if (at > to)
			*at++ = ' ';
		*at++ = '0';
		*at++ = 'x';
		while (digits--)
			*at++ = "0123456789abcdef"[walk.pc >> 4 * digits & 15];
	}
	*at = '\0';
}
