// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A stack as a string of addresses. Inside a handler. A probe tends to meet the same few stacks, so
 * each CPU keeps its last ones with their trails, which are far quicker to check than to walk again.
 */
#include <linux/hash.h>

#include "user/private.h"

/* The first @count, as far as they fit before @end. Returns how many. */
static unsigned int tw_write_addresses(const struct tw_gathering *gathering, char *to,
				       const char *end, unsigned int count)
{
	unsigned int done;
	char *at = to;

	for (done = 0; done < count; done++) {
		unsigned long address = gathering->frames[done].address;
		int digits = (fls64(address) + 3) / 4;

		if (end - at < digits + 2 + (at > to))
			break;
		if (at > to)
			*at++ = ' ';
		*at++ = '0';
		*at++ = 'x';
		while (digits--)
			*at++ = "0123456789abcdef"[address >> 4 * digits & 15];
	}
	*at = '\0';
	return done;
}

/* A token stands for at least one frame. */
static noinline void tw_end_with_token(struct tw_gathering *gathering, struct tw_context *c,
				       char *to)
{
	bool is_late = tw_gathering_is_late(gathering);
	char token[TW_TOKEN_LENGTH + 1];
	unsigned int done;

	if (is_late)
		atomic_long_inc(&tw_user_counts.late_stacks);
	if (MAXSTRINGLEN <= TW_TOKEN_LENGTH + 1 ||
	    !tw_gathering_token(gathering, c, token, TW_STYLE_ADDRESSES, 0))
		return;
	done = tw_write_addresses(gathering, to, to + MAXSTRINGLEN - TW_TOKEN_LENGTH - 2,
				  gathering->count - (gathering->stored->kind == TW_STORED_STACK));
	to += strlen(to);
	if (done)
		*to++ = ' ';
	tw_write_token(to, gathering->stored, TW_STYLE_ADDRESSES, done);
}

/* Returns whether the text is all addresses, and would be the same for the same trail. */
static bool tw_backtrace_walk(struct tw_context *c, char *to, long limit, struct tw_user_walk *walk)
{
	struct tw_gathering gathering;
	bool is_known = true;

	if (!tw_gathering_begin(&gathering, c, limit, false))
		return false;
	tw_walk_arrive(walk);
	tw_gather_now_or_later(&gathering, c, walk);
	for (unsigned int i = 0; i < gathering.count; i++)
		is_known &= tw_history_add(gathering.frames[i].address, gathering.frames[i].place);
	if (tw_write_addresses(&gathering, to, to + MAXSTRINGLEN - 1, gathering.count) ==
		    gathering.count &&
	    is_known && !gathering.stored)
		return walk->mm && !walk->is_waiting;
	tw_end_with_token(&gathering, c, to);
	return false;
}

/* NULL if there is no room. */
static struct tw_known_backtrace *tw_known_backtrace_for(struct tw_cpu *cpu,
							 const struct tw_user_walk *walk)
{
	if (unlikely(!cpu->backtraces))
		cpu->backtraces = tw_reserve_take(
			cpu, sizeof(*cpu->backtraces) << TW_KNOWN_BACKTRACE_BITS, TW_PRIVATE);
	return cpu->backtraces ?
		       &cpu->backtraces[hash_64(walk->pc ^ walk->sp, TW_KNOWN_BACKTRACE_BITS)] :
		       NULL;
}

static bool tw_mapping_is_still_there(const struct tw_mapping *mapping, struct mm_struct *mm)
{
	const struct vm_area_struct *area = tw_area_at(mm, mapping->start);

	if (!area || !(area->vm_flags & VM_EXEC) || area->vm_end != mapping->end ||
	    tw_offset_in(area, mapping->start) != mapping->offset)
		return false;
	return area->vm_file ? tw_image_key(file_inode(area->vm_file)) == mapping->image->key :
			       tw_image_of(area, current->tgid) == mapping->image;
}

static noinline bool tw_trail_words_are_there(const struct tw_trail *trail,
					      struct tw_user_walk *walk)
{
	const struct tw_trail_word *word = trail->words, *end = word + trail->word_count;

	pagefault_disable();
	while (word < end && tw_walk_fetch(walk, word->address) == word->value)
		word++;
	pagefault_enable();
	return word == end;
}

static bool tw_backtrace_is_known(const struct tw_known_backtrace *known, struct tw_user_walk *walk,
				  long limit)
{
	const struct tw_trail *trail = &known->trail;

	if (known->pc != walk->pc || known->sp != walk->sp || known->limit != limit ||
	    known->word != walk->word || !walk->mm)
		return false;
	for (int i = 0; i < TW_SAVED_COUNT; i++)
		if ((trail->used_registers & BIT(i)) && known->registers[i] != walk->value[i])
			return false;
	if (!tw_trail_words_are_there(trail, walk))
		return false;
	for (unsigned int i = 0; i < trail->mapping_count; i++)
		if (!tw_mapping_is_still_there(&trail->mappings[i], walk->mm))
			return false;
	return true;
}

static noinline void tw_backtrace_learn(struct tw_known_backtrace *known, struct tw_context *c,
					char *to, long limit, struct tw_user_walk *walk)
{
	unsigned long pc = walk->pc;

	memset(known, 0, offsetof(struct tw_known_backtrace, trail.mappings));
	known->sp = walk->sp;
	known->limit = limit;
	known->word = walk->word;
	memcpy(known->registers, walk->value, sizeof(known->registers));
	walk->trail = &known->trail;
	if (!tw_backtrace_walk(c, to, limit, walk) || known->trail.is_incomplete ||
	    tw_string_length(to) >= sizeof(known->text))
		return;
	known->text_words = DIV_ROUND_UP(
		tw_string_copy((char *)known->text, to) - (char *)known->text, sizeof(long));
	known->pc = pc;
}

void tw_user_backtrace(struct tw_context *c, char *to, long count)
{
	long limit = min(count, tw_limits.max_backtrace);
	struct pt_regs *regs = limit > 0 && !c->last_error ? tw_user_registers(c) : NULL;
	struct tw_known_backtrace *known;
	struct tw_user_walk walk;

	to[0] = '\0';
	if (!regs || !instruction_pointer(regs))
		return;
	tw_walk_prepare(&walk, regs, tw_map_lock(), 0, 0, 0);
	known = tw_known_backtrace_for(tw_cpu_of(c), &walk);
	if (!known) {
		tw_backtrace_walk(c, to, limit, &walk);
	} else if (!tw_backtrace_is_known(known, &walk, limit)) {
		tw_backtrace_learn(known, c, to, limit, &walk);
	} else {
		for (unsigned long i = 0; i < known->text_words; i++)
			((tw_word *)to)[i] = known->text[i];
		tw_charge(c, known->text_words * TW_STEPS_PER_USER_FRAME / 2);
	}
}
