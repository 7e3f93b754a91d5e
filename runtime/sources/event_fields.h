/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fields of a tracepoint's format file. The first use in a hit has the kernel's own code fill
 * them in. If it cannot, the run is counted as missed. Handler context, in a TW_PROBE_FIELDS probe.
 */
#ifndef TW_SOURCES_EVENT_FIELDS_H
#define TW_SOURCES_EVENT_FIELDS_H

#include "lib/notation.h"
#include "shared/event_field.h"

struct tw_field_bytes {
	const char *at; /* NULL after an error */
	unsigned long size;
};

struct tw_field_bytes tw_field_find(struct tw_context *c, long offset, long size, long storage);

/* @size is 1, 2, 4 or 8. */
tw_inline unsigned long tw_field_word(const char *at, unsigned long size)
{
	unsigned long word = 0;

	if (size == sizeof(word)) {
		__builtin_memcpy(&word, at, sizeof(word));
		return word;
	}
	while (size--)
		word = word << 8 | (unsigned char)at[size];
	return word;
}

long tw_field_number(struct tw_context *c, long offset, long size, long storage);
long tw_field_address(struct tw_context *c, long offset, long size, long storage);
long tw_field_size(struct tw_context *c, long offset, long size, long storage);
void tw_field_string(struct tw_context *c, char *to, long offset, long size, long storage);
void tw_field_pointed_string(struct tw_context *c, char *to, long offset, long size, long storage);

/* As the kernel's "%p" and then @notation. */
void tw_field_notation(struct tw_context *c, char *to, long offset, long size, long storage,
		       const char *notation);

#endif
