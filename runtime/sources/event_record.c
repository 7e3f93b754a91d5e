// SPDX-License-Identifier: GPL-2.0-or-later
#include "event_record.h"

#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#include "lib/kernel_address.h"
#include "script/arithmetic.h"
#include "script/descriptor.h"
#include "script/memory.h"
#include "script/output.h"

static struct tw_field_bytes tw_step_field(struct tw_context *c, const struct tw_record_step *step)
{
	return tw_field_find(c, step->offset, step->size, step->storage);
}

static unsigned long tw_step_room(struct tw_context *c, const struct tw_record_step *step)
{
	switch (step->kind) {
	case TW_STEP_TEXT:
		return tw_step_field(c, step).size + 1;
	case TW_STEP_ARRAY:
		/* The most for its size is taken by a 16-bit element, as "0xffff,". */
		return 4 * tw_step_field(c, step).size + sizeof("{}") + sizeof(u64);
	case TW_STEP_POINTED_TEXT:
		return TW_POINTED_TEXT_MAX + 1;
	default:
		return TW_VARINT_MAX;
	}
}

static unsigned char *tw_put_text(unsigned char *at, const char *text, unsigned long size)
{
	while (size-- && *text)
		*at++ = *text++;
	*at = '\0';
	return at + 1;
}

/* What cannot be read is spelled as the kernel's printf spells it. */
static unsigned char *tw_put_pointed_text(unsigned char *at, long address)
{
	char piece[16];

	for (long i = 0; i < TW_POINTED_TEXT_MAX; i++, at++) {
		long within = (address + i) & (sizeof(piece) - 1);

		/* An aligned piece stays inside its page. */
		if ((!i || !within) && !tw_copy_kernel(piece, address + i - within, sizeof(piece)))
			return tw_put_text(at,
					   i	   ? "" :
					   address ? "(efault)" :
						     "(null)",
					   sizeof("(efault)"));
		if (!piece[within])
			break;
		*at = piece[within];
	}
	return tw_put_text(at, "", 0);
}

/* All eight digits are made at once, each in a byte, and eight bytes are written. */
static __always_inline unsigned char *tw_put_hex32(unsigned char *at, u32 word, unsigned int digits)
{
	u64 text = word << 4 * (8 - digits), letters;
	__be64 bytes;

	text = (text | text << 16) & 0x0000ffff0000ffffUL;
	text = (text | text << 8) & 0x00ff00ff00ff00ffUL;
	text = (text | text << 4) & REPEAT_BYTE(15);
	letters = (text + REPEAT_BYTE(6)) >> 4 & REPEAT_BYTE(1);
	bytes = cpu_to_be64(text + REPEAT_BYTE('0') + letters * ('a' - '9' - 1));
	__builtin_memcpy(at, &bytes, sizeof(bytes));
	return at + digits;
}

static unsigned char *tw_put_hex(unsigned char *at, unsigned long word, unsigned int digits)
{
	if (digits <= 8)
		return tw_put_hex32(at, word, digits);
	return tw_put_hex32(tw_put_hex32(at, word >> 32, digits - 8), word, 8);
}

static unsigned char *tw_put_array(unsigned char *at, struct tw_field_bytes field,
				   unsigned long element_size)
{
	if (element_size == 1) {
		for (unsigned long i = 0; i < field.size; i++)
			at = tw_put_hex(at, (unsigned char)field.at[i], 2);
		return tw_put_text(at, "", 0);
	}
	*at++ = '{';
	for (unsigned long i = 0; i + element_size <= field.size; i += element_size) {
		unsigned long word = tw_field_word(field.at + i, element_size);

		__builtin_memcpy(at, "0x", 2);
		at = tw_put_hex(at + 2, word, __fls(word | 1) / 4 + 1);
		*at++ = ',';
	}
	return tw_put_text(at - (at[-1] == ','), "}", 1);
}

static long tw_step_number(struct tw_context *c, const struct tw_record_step *step)
{
	long word = 0;

	switch (step->kind) {
	case TW_STEP_NUMBER:
		return tw_field_number(c, step->offset, step->size, step->storage);
	case TW_STEP_ARGUMENT:
		return c->args[step->offset];
	case TW_STEP_GLOBAL:
		tw_copy_kernel(&word, tw_kernel_address(c, step->offset), sizeof(word));
		return word;
	case TW_STEP_THREAD_OF_ARGUMENT:
		tw_copy_kernel(&word, c->args[step->offset] + offsetof(struct task_struct, pid),
			       sizeof(pid_t));
		return word;
	default:
		return tw_event_in_interrupt(c);
	}
}

static unsigned char *tw_put_step(struct tw_context *c, unsigned char *at,
				  const struct tw_record_step *step)
{
	struct tw_field_bytes field;

	switch (step->kind) {
	case TW_STEP_FORMAT:
		return tw_put_code(at, TW_RECORD_FORMAT + step->offset);
	case TW_STEP_TEXT:
		field = tw_step_field(c, step);
		return tw_put_text(at, field.at, field.size);
	case TW_STEP_ARRAY:
		return tw_put_array(at, tw_step_field(c, step), step->element_size);
	case TW_STEP_POINTED_TEXT:
		return tw_put_pointed_text(
			at, tw_field_number(c, step->offset, step->size, step->storage));
	default:
		return tw_put_number(at, tw_extract(c, tw_step_number(c, step), 0, 8 * step->size,
						    step->is_signed));
	}
}

long tw_record_event(struct tw_context *c)
{
	const struct tw_record_step *steps = c->probe->kind->record;
	unsigned long room = 0;
	unsigned char *at;

	if (!tw_field_find(c, 0, 0, TW_FIELD_IN_PLACE).at)
		return 0;
	for (const struct tw_record_step *step = steps; step->kind; step++)
		room += tw_step_room(c, step);
	at = tw_charge(c, 4 * room) && !c->last_error ? tw_output_reserve(c, room) : NULL;
	if (!at)
		return 0;
	for (const struct tw_record_step *step = steps; step->kind; step++)
		at = tw_put_step(c, at, step);
	c->out = at;
	return 0;
}
