/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tapsets' comments say, joined with what the tapsets declare. doc/tapsets.md has the forms. */
#ifndef TW_EDITOR_REFERENCE_H
#define TW_EDITOR_REFERENCE_H

#include "sema/library.h"

struct entry {
	const char *kind; /* function, probe, macro, global or builtin */
	const char *name; /* a macro's has no @ */
	const struct source *source;
	const char *summary;
	struct strings synopsis, paragraphs;
	struct strings terms; /* each "NAME: MEANING" */
	struct strings variables; /* that an alias sets */
};

struct entries VEC_OF(struct entry *);

/* Of the whole library. The system calls' aliases take longest, so they may be left out. */
struct entries reference_read(struct library *library, bool with_system_calls);

/* With or without a macro's @. */
bool entry_is_named(const struct entry *entry, const char *name);
const char *entry_text(struct arena *arena, const struct entry *entry, bool as_markdown);

/* As "name:long(a:long)". */
const char *function_synopsis(struct arena *arena, const struct function *function);

/* Those that it sets on every way to its sites, sorted. */
struct strings alias_variables(struct library *library, const struct probe *alias);

#endif
