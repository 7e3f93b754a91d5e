/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The colours of messages. */
#ifndef TW_SYNTAX_PALETTE_H
#define TW_SYNTAX_PALETTE_H

#include "common/arena.h"

enum paint {
	PAINT_ERROR,
	PAINT_WARNING,
	PAINT_NOTE,
	PAINT_PLACE,
	PAINT_SOURCE,
	PAINT_CARET,
	PAINT_END_
};

struct palette {
	const char *codes[PAINT_END_]; /* a terminal's parameters, such as "1;31"; NULL: plain */
};

/* @setting is "error=1;31:caret=1" or the like; NULL gives the usual colours, and a faulty one none. */
struct palette palette_read(struct arena *arena, const char *setting);

#endif
