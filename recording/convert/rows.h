/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every record as a named row of typed values, for the formats that have fields. Text, messages and
 * losses are rows too, and a stack or a kernel event's flags bring another field, with their names.
 */
#ifndef TW_RECORDING_CONVERT_ROWS_H
#define TW_RECORDING_CONVERT_ROWS_H

#include "recording/convert/conversion.h"
#include "recording/convert/frames.h"

struct rows {
	struct conversion *conversion;
	struct record_formats types; /* the recording's formats, and then the built-in ones */
	bool skips_symbols; /* the fields with functions' names are left unset */

	/* The current row. */
	struct event event;
	const struct record_format *type;
	unsigned type_number;
	union tw_value values[2 * TW_FORMAT_ARGS_MAX];

	struct strbuf texts[2 * TW_FORMAT_ARGS_MAX];
	struct frames frames;
};

#define ROWS(name, conversion) struct rows *name CLEANUP(rows_close) = rows_open(conversion)

struct rows *rows_open(struct conversion *conversion);
void rows_close(struct rows **rows);
bool rows_next(struct rows *rows);

static inline bool field_is_text(struct field field)
{
	return field.kind == FIELD_STRING || field.kind == FIELD_STACK;
}

/* The position of the first of these space-separated names that @type has, as text or not; or -1. */
int find_field(const struct record_format *type, const char *names, bool is_text);

/* The row's fields as a JSON object. JavaScript would round addresses, so they can be strings. */
void write_json_fields(FILE *out, const struct rows *rows, bool addresses_as_text);

/* @name, or else @name with a number, so that it differs from those in @taken even in case. */
const char *unique_name(struct arena *arena, struct table *taken, const char *name);

#endif
