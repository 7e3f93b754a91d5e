// SPDX-License-Identifier: GPL-2.0-or-later
/* --dump-probe-types, --dump-probe-aliases and --dump-functions. */
#include <stdio.h>

#include "driver/compilation.h"
#include "probes/registry.h"
#include "sema/passes.h"
#include "syntax/printer.h"

static void list_probe_types(struct arena *arena, bool unprivileged, struct strings *lines)
{
	for (size_t i = 0; probe_family_at(i); i++) {
		struct strings forms = expand_braces(arena, probe_family_at(i)->pattern);

		vec_for_each(form, &forms)
			if (!unprivileged || probe_family_at(i)->is_unprivileged)
				vec_push(arena, lines, form);
	}
}

static void list_aliases(struct arena *arena, const struct unit *unit, bool with_internal,
			 struct strings *lines)
{
	vec_for_each(alias, &unit->aliases) {
		struct strings points = {};

		vec_for_each(point, &alias->points)
			vec_push(arena, &points,
				 arena_printf(arena, "%s%s", point_text(arena, point),
					      point->sufficient ? "!" :
					      point->optional	? "?" :
								  ""));
		vec_for_each(name, &alias->names)
			if (with_internal || point_text(arena, name)[0] != '_')
				vec_push(arena, lines,
					 arena_printf(arena, "%s %s %s", point_text(arena, name),
						      alias->code ? "=" : "+=",
						      strings_join(arena, &points, ", ")));
	}
}

static void list_functions(struct arena *arena, const struct unit *unit, bool with_internal,
			   struct strings *lines)
{
	static const char *const tags[] = { "guru", "pure" };

	vec_for_each(function, &unit->functions) {
		struct strbuf line = {};

		if (function->is_private || (function->name[0] == '_' && !with_internal))
			continue;
		strbuf_printf(&line, "%s:%s (", function->name, type_name(function->type));
		for (unsigned i = 0; i < function->parameter_count; i++)
			strbuf_printf(&line, "%s%s:%s", i ? ", " : "",
				      function->body.locals.items[i]->name,
				      type_name(function->body.locals.items[i]->type));
		strbuf_putc(&line, ')');
		for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
			if (function_is_embedded(function) &&
			    embedded_has_tag(function->body.code, tags[i]))
				strbuf_printf(&line, " /* %s */", tags[i]);
		vec_push(arena, lines, strbuf_finish(&line, arena));
	}
}

void dump_library(struct compilation *compilation)
{
	const struct options *options = compilation->options;
	struct arena *arena = compilation->arena;
	struct strings lines = {};

	library_load_all(&compilation->library);
	if (options->dump_probe_types)
		list_probe_types(arena, compilation->program.unprivileged, &lines);
	vec_for_each(unit, &compilation->library.units) {
		if (options->dump_aliases)
			list_aliases(arena, unit, options->verbosity > 1, &lines);
		if (options->dump_functions)
			list_functions(arena, unit, options->verbosity > 1, &lines);
	}
	strings_sort(&lines);
	vec_for_each(line, &lines)
		if (!line_at || !streq(line, lines.items[line_at - 1]))
			puts(line);
}
