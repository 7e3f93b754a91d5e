// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/vec.h"

#include <stdlib.h>

#include "common/strbuf.h"

void *vec_reserve(struct arena *arena, void *items, unsigned count, unsigned *room, size_t size)
{
	void *larger;

	if (count + 1 < *room)
		return items;
	*room = MAX(size > sizeof(void *) ? 2 : 4, (count + 1) * 2);
	larger = arena_alloc(arena, *room * size);
	return count ? memcpy(larger, items, count * size) : larger;
}

void strings_add_all(struct arena *arena, struct strings *vec, const char *const *texts)
{
	for (; *texts; texts++)
		vec_push(arena, vec, *texts);
}

bool strings_contain(const struct strings *vec, const char *text)
{
	vec_for_each(item, vec)
		if (streq(item, text))
			return true;
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *vec)
{
	if (vec->count)
		qsort(vec->items, vec->count, sizeof(*vec->items), compare_strings);
}

char *strings_join(struct arena *arena, const struct strings *vec, const char *separator)
{
	struct strbuf joined = {};

	vec_for_each(item, vec)
		strbuf_printf(&joined, "%s%s", item_at ? separator : "", item);
	return strbuf_finish(&joined, arena);
}

struct strings strings_split(struct arena *arena, const char *text, const char *separators)
{
	struct strings parts = {};

	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		vec_push(arena, &parts, arena_strndup(arena, text, length));
		text += length;
	}
	return parts;
}
