// SPDX-License-Identifier: GPL-2.0-or-later
/* The index is a line for each declaration: its kind, its name, a space, and its file's number. */
#include "sema/tapset_index.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/digest.h"

static void add_file_facts(struct strbuf *facts, const char *path)
{
	struct stat status = {};

	stat(path, &status);
	strbuf_printf(facts, "%s %lu %ld %ld.%ld\n", path, status.st_ino, status.st_size,
		      status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

const char *tapset_index_key(struct arena *arena, const struct strings *paths,
			     const struct conditions *conditions, const char *more)
{
	STRBUF(facts);

	strbuf_printf(&facts, "%s %s %s %s %d %s\n", conditions->kernel_release, conditions->arch,
		      conditions->language_version, conditions->privilege, conditions->guru, more);
	/* Another translator may accept other files. */
	add_file_facts(&facts, "/proc/self/exe");
	vec_for_each(path, paths)
		add_file_facts(&facts, path);
	return arena_printf(arena, "tapsets-%s", digest(arena, facts.data, facts.length));
}

void tapset_index_add(struct strbuf *index, unsigned file, const struct unit *unit)
{
	if (!unit) {
		strbuf_printf(index, "\n%c %u", INDEX_ALWAYS, file);
		return;
	}
	vec_for_each(function, &unit->functions)
		strbuf_printf(index, "\n%c%s %u", INDEX_FUNCTION, function->name, file);
	vec_for_each(global, &unit->globals)
		strbuf_printf(index, "\n%c%s %u", INDEX_GLOBAL, global->name, file);
	vec_for_each(alias, &unit->aliases)
		vec_for_each(name, &alias->names)
			strbuf_printf(index, "\n%c%s %u", INDEX_ALIAS,
				      name->components.items[0].name, file);
}

struct file_numbers tapset_index_find(struct arena *arena, const char *index, enum index_kind kind,
				      const char *name)
{
	const char *start = arena_printf(arena, "\n%c%s ", kind, name);
	struct file_numbers files = {};

	for (const char *at = index; (at = strstr(at, start)); at++)
		vec_push(arena, &files, strtoul(at + strlen(start), NULL, 10));
	return files;
}

bool source_uses_arguments(const struct source *source)
{
	for (const char *at = source->text; (at = strpbrk(at, "$@")); at++)
		if (at[1] == '#' || isdigit((unsigned char)at[1]))
			return true;
	return false;
}
