/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A recording's layout, which doc/recording.md describes. Every later release must read it. */
#ifndef TW_RECORDING_LAYOUT_H
#define TW_RECORDING_LAYOUT_H

#include "common/module_file.h"

#define RECORDING_MAGIC "\x89TWREC\r\n"
#define RECORDING_VERSION 1

/* Numbers are little-endian. */
struct recording_start {
	char magic[8];
	uint32_t version;
};

/* A reader skips a kind that it does not know. */
enum chunk_kind {
	CHUNK_HEADER = 1, /* keys and values, as in a module's metadata */
	CHUNK_DATA, /* whole units of one ring */
	CHUNK_SYMBOL, /* "ADDRESS\0NAME\0", for the process in the chunk's source; 0 is the kernel.
			 Where code is inlined, NAME has several, outermost first, between semicolons. */
	CHUNK_END, /* keys and values */
	CHUNK_STACK, /* "TOKEN\0TEXT\0", and then the names of all its stack, folded, unless TEXT is that */
	CHUNK_PLACE, /* "ADDRESS\0NAME+0xOFFSET/0xSIZE [MODULE]\0", for a field of a kernel event */
};

struct chunk {
	uint32_t kind;
	uint32_t source; /* the ring's number */
	uint32_t size; /* of what follows */
};

static inline void metadata_put(struct strbuf *out, const char *key, const char *value)
{
	strbuf_add(out, key, strlen(key) + 1);
	strbuf_add(out, value, strlen(value) + 1);
}

#endif
