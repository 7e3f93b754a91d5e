// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/c_type.h"

#include <stdlib.h>

/* DWARF, in its place, is slow to open and may have to be fetched. */
static struct kernel_module *owner_with_btf(const struct event *event)
{
	return debuginfo_has_btf(event->context->debuginfo, event->module) ? event->module : NULL;
}

bool event_enumerator(const struct event *event, const char *name, int64_t *value)
{
	struct debuginfo *info = event->context->debuginfo;

	return debuginfo_has_btf(info, NULL) &&
	       debuginfo_module_enumerator(info, owner_with_btf(event), name, value);
}

static bool apply_keyword(struct ctype *type, const char *word)
{
	static const struct {
		const char *word;
		unsigned size;
	} sizes[] = { { "char", 1 },  { "bool", 1 }, { "_Bool", 1 },
		      { "short", 2 }, { "long", 8 }, { "size_t", 8 } };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (!streq(word, sizes[i].word))
			continue;
		type->size = sizes[i].size;
		type->is_char = streq(word, "char");
		type->is_signed &= !ends_with(word, "ool") && !streq(word, "size_t");
		return true;
	}
	if (pattern_matches("{,__}{u,s,le,be,uint,int}{8,16,32,64}{,_t}", word)) {
		type->size = strtoul(strpbrk(word, "1368"), NULL, 10) / 8;
		type->is_signed = strchr("si", word[strspn(word, "_")]);
		return true;
	}
	type->is_signed &= !streq(word, "unsigned");
	return streq(word, "unsigned") || streq(word, "signed") || streq(word, "int");
}

static struct ctype *base_type(const struct event *event, const struct strings *words)
{
	struct arena *arena = event->context->arena;
	struct debuginfo *info = event->context->debuginfo;
	struct ctype *type =
		arena_new(arena, struct ctype, .kind = CTYPE_INTEGER,
			  .name = strings_join(arena, words, " "), .size = 4, .is_signed = true);
	bool is_builtin = words->count;

	vec_for_each(word, words)
		is_builtin &= apply_keyword(type, word);
	if (is_builtin)
		return type;
	if (streq(type->name, "void"))
		return arena_new(arena, struct ctype, .kind = CTYPE_VOID, .name = "void");
	if (!debuginfo_has_btf(info, NULL))
		return NULL;
	type = debuginfo_module_type(info, owner_with_btf(event), type->name);
	/* A bare name is not a tag. */
	return type && (words->count > 1 || !strchr(type->name, ' ')) ? type : NULL;
}

struct ctype *event_c_type(const struct event *event, const char *spelling)
{
	struct arena *arena = event->context->arena;
	struct strings written = strings_split(arena, spelling, " *"), words = {};
	struct ctype *type;

	vec_for_each(word, &written)
		if (!streq(word, "const") && !streq(word, "volatile"))
			vec_push(arena, &words, word);
	type = base_type(event, &words);
	if (!type && strchr(spelling, '*'))
		type = arena_new(arena, struct ctype, .kind = CTYPE_STRUCT,
				 .name = strings_join(arena, &words, " "));
	for (const char *star = spelling; type && (star = strchr(star, '*')); star++)
		type = ctype_pointer_to(arena, type);
	return type;
}
