/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compiles POSIX extended regular expressions, over bytes, for runtime/lib/regex.c. */
#ifndef TW_SEMA_REGEX_H
#define TW_SEMA_REGEX_H

#include "common/vec.h"
#include "runtime/shared/regex_code.h"

#define REGEX_STEPS_MAX 4000
#define REGEX_DEPTH_MAX 100

struct regex {
	struct VEC_OF(struct tw_regex_step) steps;
	struct VEC_OF(struct tw_byte_set) sets;
	int group_count;
	const char *error; /* if set, the rest means nothing */
};

struct regex *regex_compile(struct arena *arena, const char *pattern);

#endif
