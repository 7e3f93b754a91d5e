/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing records, as abi.h lays them out, to the context's own ring. */
#ifndef TW_SCRIPT_OUTPUT_H
#define TW_SCRIPT_OUTPUT_H

#include "shared/abi.h"
#include "shared/value.h"
#include "text.h"

unsigned char *tw_output_extend(struct tw_context *c, unsigned long size);

/*
 * Room for one record of at most @size bytes; the caller stores its end in c->out.
 * NULL if it is dropped, which has been counted.
 */
tw_inline unsigned char *tw_output_reserve(struct tw_context *c, unsigned long size)
{
	c->out_count++;
	return (unsigned long)(c->out_end - c->out) >= size ? c->out : tw_output_extend(c, size);
}

tw_inline unsigned char *tw_put_varint(unsigned char *at, unsigned long value)
{
	for (; value > 0x7f; value >>= 7)
		*at++ = (unsigned char)(value | 0x80);
	*at = (unsigned char)value;
	return at + 1;
}

tw_inline unsigned char *tw_put_code(unsigned char *at, unsigned long code)
{
	return tw_put_varint(at, code << 1);
}

static inline unsigned char *tw_put_number(unsigned char *at, long value)
{
	return tw_put_varint(at, (unsigned long)value << 1 ^ (unsigned long)(value >> 63));
}

tw_inline unsigned char *tw_put_string(unsigned char *at, const char *text)
{
	return (unsigned char *)tw_string_copy((char *)at, text);
}

/* The most that tw_put_string() writes. Measuring pays only when strings can be very long. */
tw_inline unsigned long tw_string_record_size(const char *text)
{
	return MAXSTRINGLEN <= 512 ? TW_STRING_ROOM : tw_string_length(text) + 8;
}

/* Whether the event came from an interrupt, and so not from the current thread's own work. */
long tw_event_in_interrupt(struct tw_context *c);

/* A record that is a run of bytes: text, a warning, an error or a command. */
void tw_output_bytes(struct tw_context *c, enum tw_record code, const char *bytes,
		     unsigned long length);

/* Formats in the kernel, into a string buffer; or, if @to is NULL, to the output. */
void tw_sprintf(struct tw_context *c, char *to, const char *format, const union tw_value *args);

/* Kernel printf conversions, for C code. The text is cut at TW_FORMAT_MEMORY_MAX bytes. */
void tw_output_printf(struct tw_context *c, enum tw_record code, const char *format, ...)
	tw_printf_like(3, 4);

#endif
