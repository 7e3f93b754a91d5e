/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Command-line options as a table, from which the help text comes too. */
#ifndef TW_COMMON_FLAGS_H
#define TW_COMMON_FLAGS_H

#include <stdio.h>

#include "common/vec.h"

enum flag_kind {
	FLAG_SWITCH, /* sets a bool */
	FLAG_COUNTER, /* adds 1 to an int */
	FLAG_TEXT, /* sets a const char * */
	FLAG_NUMBER, /* sets an int64_t, to 0 or more */
	FLAG_SECONDS, /* sets an int64_t to milliseconds, 1 or more */
	FLAG_LIST, /* adds to a struct strings */
	FLAG_CALL, /* calls the handler */
	FLAG_REFUSED, /* the help says why */
};

struct flag {
	char letter; /* or 0 */
	const char *name; /* or NULL */
	const char *argument; /* its name in the help, in brackets if it is optional; or NULL */
	enum flag_kind kind;
	size_t offset; /* of the field in the settings */
	const char *help;
	bool (*handler)(void *settings,
			const char *argument); /* also called for the other kinds, if set */
};

/* @flags ends with a row that has no help. What is not an option goes to @rest. */
bool flags_parse(struct arena *arena, const struct flag *flags, void *settings, int argc,
		 char **argv, struct strings *rest);

/* Each option of a command line that has been parsed, as one word: -Xvalue, or else --name=value. */
struct strings flags_spell(struct arena *arena, const struct flag *flags, int argc, char **argv);

void flags_print_help(FILE *out, const struct flag *flags);

#endif
