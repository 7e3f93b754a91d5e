// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/series.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/strbuf.h"

#define CONVERSION_FLAGS "_-^#0123456789EO"

/* Each conversion becomes a wildcard, with one more for each folder that it makes. */
static void add_wildcards(struct strbuf *out, const char *pattern)
{
	for (const char *at = pattern; *at; at++) {
		if (*at != '%') {
			strbuf_printf(out, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
			continue;
		}
		at += 1 + strspn(at + 1, CONVERSION_FLAGS);
		strbuf_puts(out, *at == 'D' || *at == 'x' ? "*/*/*" : "*");
		if (!*at)
			break;
	}
}

/* Parts may be removed, so a name that only the wildcards match must not pass for one. */
static bool read_part(const char *name, const char *pattern, const char *suffix, unsigned *number)
{
	const char *rest = strchr(pattern, '%') ? strptime(name, pattern, &(struct tm){}) :
						  name + strlen(pattern);
	char digits[16];

	if (!rest || !starts_with(rest, suffix) || rest[strlen(suffix)] != '.')
		return false;
	rest += strlen(suffix) + 1;
	*number = strtoul(rest, NULL, 10);
	snprintf(digits, sizeof(digits), "%u", *number);
	return streq(rest, digits) && *number < INT_MAX;
}

static int compare_parts(const void *left, const void *right)
{
	const struct series_part *a = left, *b = right;

	return a->number != b->number ? (int)a->number - (int)b->number : strcmp(a->name, b->name);
}

struct series_parts series_find(struct arena *arena, const char *pattern, const char *suffix)
{
	struct series_parts parts = {};
	unsigned number;
	STRBUF(wildcards);
	glob_t found;

	add_wildcards(&wildcards, pattern);
	strbuf_printf(&wildcards, "%s.[0-9]*", suffix);
	if (glob(strbuf_text(&wildcards), GLOB_NOSORT | GLOB_MARK, NULL, &found))
		return parts;
	for (char **name = found.gl_pathv; *name; name++)
		if (read_part(*name, pattern, suffix, &number))
			vec_push(arena, &parts,
				 (struct series_part){ .name = arena_strdup(arena, *name),
						       .number = number });
	globfree(&found);
	if (parts.count)
		qsort(parts.items, parts.count, sizeof(*parts.items), compare_parts);
	return parts;
}
