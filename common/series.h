/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a numbered series of files that earlier runs left. */
#ifndef TW_COMMON_SERIES_H
#define TW_COMMON_SERIES_H

#include "common/vec.h"

struct series_part {
	const char *name;
	unsigned number;
};

struct series_parts VEC_OF(struct series_part);

/* The files that strftime's @pattern, @suffix and ".NUMBER" could have named at any time, by number. */
struct series_parts series_find(struct arena *arena, const char *pattern, const char *suffix);

#endif
