/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file that takes its name only when it is whole, so that a failure leaves the old one as it was. */
#ifndef TW_COMMON_DRAFT_H
#define TW_COMMON_DRAFT_H

#include "common/arena.h"

struct draft {
	const char *name; /* to write to */
	const char *final_name; /* NULL if it is written in place, as a pipe or a device is */
};

/* These set errno if they fail. The first makes an empty file, with the old one's mode. */
bool draft_begin(struct draft *draft, struct arena *arena, const char *path);
bool draft_keep(struct draft *draft);

/* Does nothing to one that is kept or zeroed. */
void draft_drop(struct draft *draft);

/* All of that, for bytes in memory. */
bool file_replace(const char *path, const void *data, size_t size);

#endif
