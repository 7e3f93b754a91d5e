// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/units.h"

#include "common/digest.h"
#include "common/file.h"

#define INCLUDE "#include \""
#define SECOND_UNIT "\n#ifdef TW_SECOND_UNIT\n"

/* What one unit includes from the runtime. */
struct closure {
	struct build *build;
	struct table files; /* from a path to its text */
};

/* As the compiler looks: beside the file that names it, then from the top of the runtime. */
static const char *find_included(const struct build *build, const char *directory, const char *name)
{
	struct arena *arena = build->arena;

	if (name[0] == '/')
		return path_resolve(arena, name);
	return path_resolve(arena, path_join(arena, directory, name)) ?:
		       path_resolve(arena, path_join(arena, build->runtime, name));
}

static void scan(struct closure *closure, const char *directory, const char *text)
{
	struct arena *arena = closure->build->arena;

	for (const char *at = text; (at = strstr(at, INCLUDE)); at++) {
		const char *start = at + strlen(INCLUDE),
			   *name = arena_strndup(arena, start, strcspn(start, "\"\n"));
		const char *path = find_included(closure->build, directory, name), *included;

		if (!path || table_get(&closure->files, path) ||
		    !(included = file_read_text(arena, path)))
			continue;
		table_put(arena, &closure->files, path, included);
		scan(closure, path_directory(arena, path), included);
	}
}

/* Adds the unit, and to @pending the sources of the headers that it includes. */
static struct table add_unit(struct build *build, struct build_units *units, const char *stem,
			     const char *text, struct strings *pending)
{
	struct closure closure = { build };
	struct strings names;
	STRBUF(contents);

	scan(&closure, build->runtime, text);
	strbuf_puts(&contents, build->answers);
	strbuf_puts(&contents, text);
	names = table_keys(build->arena, &closure.files);
	vec_for_each(path, &names) {
		const char *beside =
			arena_printf(build->arena, "%.*sc", (int)strlen(path) - 1, path);

		strbuf_puts(&contents, table_get(&closure.files, path));
		if (starts_with(path, build->runtime) && ends_with(path, ".h") &&
		    !strings_contain(pending, beside) && file_exists(beside))
			vec_push(build->arena, pending, beside);
	}
	vec_push(build->arena, units,
		 (struct build_unit){
			 .stem = stem,
			 .text = text,
			 .digest = digest(build->arena, contents.data, contents.length) });
	return closure.files;
}

struct build_units find_units(struct build *build, const char *code)
{
	struct arena *arena = build->arena;
	const char *second = strstr(code, SECOND_UNIT);
	struct build_units units = {};
	struct strings pending = {};
	struct table in_base, in_upkeep;

	add_unit(build, &units, SCRIPT_STEM, code, &pending);
	if (second)
		add_unit(build, &units, "tw_second",
			 arena_printf(arena, "#define TW_SECOND_UNIT%s", second), &pending);
	in_base = add_unit(build, &units, "tw_base", INCLUDE "base.c\"\n", &pending);
	in_upkeep =
		add_unit(build, &units, "tw_base_upkeep", INCLUDE "base_upkeep.c\"\n", &pending);
	vec_for_each(path, &pending) {
		const char *name = path + strlen(build->runtime) + 1;

		if (!table_get(&in_base, path) && !table_get(&in_upkeep, path))
			add_unit(build, &units,
				 replace_all(arena,
					     arena_printf(arena, "tw_%.*s", (int)strlen(name) - 2,
							  name),
					     "/", "_"),
				 arena_printf(arena, INCLUDE "%s\"\n", name), &pending);
	}
	return units;
}
