/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the runtime that a script links. base.c is always one. Any other X.c is one if the
 * script, or another part, includes X.h and base.c does not hold it.
 */
#ifndef TW_BUILD_UNITS_H
#define TW_BUILD_UNITS_H

#include "build/build.h"

#define SCRIPT_STEM "tw_script"

/* One C file of the module, in the build directory. */
struct build_unit {
	const char *stem;
	const char *text;
	const char *digest; /* of the text and of all that it includes from the runtime */
};

struct build_units VEC_OF(struct build_unit);

/* The script comes first. What it ends with under "#ifdef TW_SECOND_UNIT" is a unit of its own. */
struct build_units find_units(struct build *build, const char *code);

#endif
