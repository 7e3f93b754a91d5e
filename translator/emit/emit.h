/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From an analysed program to the C of its module. */
#ifndef TW_EMIT_EMIT_H
#define TW_EMIT_EMIT_H

#include "sema/program.h"

#define STRING_SIZE_DEFAULT 512
#define STRING_SIZE_MIN 2
#define STRING_SIZE_MAX 65536

struct emit_settings {
	struct strings defines; /* from -D: "NAME" or "NAME=VALUE" */
	bool suppress_errors;
	bool suppress_time_limits;
	const char *script_name;
	bool timing;
	struct strings module_info; /* "NAME=VALUE" */
};

/* NULL, with an error recorded, if a -D value cannot be used. */
const char *emit_module(struct program *program, const struct emit_settings *settings);

#endif
