/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which tapset file declares which name. It is cached, so that a script parses only what it uses. */
#ifndef TW_SEMA_TAPSET_INDEX_H
#define TW_SEMA_TAPSET_INDEX_H

#include "common/cache.h"
#include "syntax/parse.h"

enum index_kind {
	INDEX_FUNCTION = 'f',
	INDEX_GLOBAL = 'g',
	INDEX_ALIAS = 'a', /* by its first component */
	INDEX_ALWAYS =
		'!', /* with an empty name: the file is broken, or uses the script's arguments */
};

struct file_numbers VEC_OF(unsigned);

/* Changes with any of the files, and with anything that their conditionals can test. */
const char *tapset_index_key(struct arena *arena, const struct strings *paths,
			     const struct conditions *conditions, const char *more);

/* @unit is NULL for a file that must always be read. */
void tapset_index_add(struct strbuf *index, unsigned file, const struct unit *unit);
struct file_numbers tapset_index_find(struct arena *arena, const char *index, enum index_kind kind,
				      const char *name);

bool source_uses_arguments(const struct source *source);

#endif
