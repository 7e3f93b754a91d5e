/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for numbers, from a table that stap writes. Handler context; no shared data. */
#ifndef TW_LIB_NAMES_H
#define TW_LIB_NAMES_H

#include "script/text.h"
#include "shared/unnamed.h"

/* A table ends with a row that has no name. */
struct tw_name {
	long value;
	const char *name;
};

/* The first name for @value, or else the number. */
void tw_name_of(struct tw_context *c, char *to, long table, long value, long unnamed);

/* As ftrace shows flags: each name whose bits are all set takes them, and any left are in hexadecimal. */
void tw_names_of_flags(struct tw_context *c, char *to, long table, long flags,
		       const char *delimiter);

#endif
