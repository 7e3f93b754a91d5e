// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/commands.h"

#include <errno.h>
#include <stdio.h>

#include "common/draft.h"
#include "common/file.h"
#include "driver/tools.h"
#include "editor/completion.h"
#include "editor/protocol.h"
#include "editor/server.h"
#include "syntax/layout.h"

#define NEAR_MATCHES_MAX 20

static bool format_source(struct compilation *compilation, const struct source *source)
{
	const char *mode = compilation->options->format;
	const char *text =
		source ? layout_source(&compilation->diag, &compilation->parse_settings, source) :
			 NULL;

	diag_flush(&compilation->diag);
	if (!text)
		return false;
	if (!*mode)
		return fputs(text, stdout) >= 0;
	if (streq(text, source->text))
		return true;
	if (streq(mode, "check"))
		return complain("%s is not laid out as --format would", source->name);
	return file_replace(source->name, text, strlen(text)) ||
	       complain("cannot write %s: %s", source->name, strerror(errno));
}

static bool format_files(struct compilation *compilation)
{
	const struct options *options = compilation->options;
	bool fine = true;

	if (*options->format && !streq(options->format, "write") &&
	    !streq(options->format, "check"))
		return complain("--format takes write or check, not '%s'", options->format);
	if (streq(options->format, "write") &&
	    (options->script_text || strings_contain(&options->arguments, "-")))
		return complain("--format=write needs files");
	if (options->script_text)
		return format_source(compilation,
				     source_of_text(options->arena, "<input>", options->script_text,
						    SOURCE_USER));
	if (!options->arguments.count)
		return complain("give --format a script, or - for the standard input");
	vec_for_each(path, &options->arguments)
		fine &= format_source(compilation,
				      source_of_file(&compilation->diag, path, SOURCE_TAPSET));
	return fine;
}

static void list_entries(const char *title, const struct entries *entries)
{
	if (entries->count)
		printf("%s\n", title);
	vec_for_each(entry, entries)
		if (entry_at < NEAR_MATCHES_MAX)
			printf("    %-28s %s\n", entry->name, entry->summary);
	if (entries->count > NEAR_MATCHES_MAX)
		printf("    and %u more\n", entries->count - NEAR_MATCHES_MAX);
}

/* Those spelt almost so, then those whose names hold it, then those whose summaries do. */
static struct entries near_matches(struct arena *arena, const struct entries *all, const char *name)
{
	struct strings names = {}, closest;
	struct entries near = {};

	vec_for_each(entry, all)
		vec_push(arena, &names, entry->name);
	closest = closest_names(arena, name, &names);
	for (int round = 0; round < 3; round++)
		vec_for_each(entry, all)
			if (round ? !!strcasestr(round == 1 ? entry->name : entry->summary, name) :
				    strings_contain(&closest, entry->name))
				vec_add_once(arena, &near, entry);
	return near;
}

static bool print_doc(struct compilation *compilation, const char *wanted)
{
	struct arena *arena = compilation->arena;
	const char *name = replace_all(
		arena, strstr(wanted, "::") ? strstr(wanted, "::") + 2 : wanted, "()", "");
	struct entries all = reference_read(&compilation->library, true), setters = {}, near;
	struct strings tools = tool_names(arena);
	unsigned found = 0;

	vec_for_each(entry, &all) {
		if (entry_is_named(entry, name))
			printf("%s%s", found++ ? "\n" : "", entry_text(arena, entry, false));
		if (strings_contain(&entry->variables, name))
			vec_push(arena, &setters, entry);
	}
	list_entries(arena_printf(arena, "%s%s is a variable of:", found ? "\n" : "", name),
		     &setters);
	if (found || setters.count)
		return true;
	if (strings_contain(&tools, name))
		return tool_print_help(arena, name);
	near = near_matches(arena, &all, name);
	complain("nothing is named '%s'", name);
	list_entries("Near matches:", &near);
	return false;
}

static struct json_object *json_of_strings(const struct strings *texts)
{
	struct json_object *array = json_object_new_array();

	vec_for_each(text, texts)
		json_object_array_add(array, json_text(text));
	return array;
}

static bool dump_reference(struct compilation *compilation)
{
	struct entries all = reference_read(&compilation->library, true);
	struct json_object *list CLEANUP(json_release) = json_object_new_array();

	vec_for_each(entry, &all)
		json_object_array_add(list, JSON("kind", json_text(entry->kind), "name",
						 json_text(entry->name), "file",
						 json_text(entry->source->name), "summary",
						 json_text(entry->summary), "synopsis",
						 json_of_strings(&entry->synopsis), "terms",
						 json_of_strings(&entry->terms), "paragraphs",
						 json_of_strings(&entry->paragraphs), "variables",
						 json_of_strings(&entry->variables)));
	return puts(json_object_to_json_string(list)) >= 0;
}

static bool complete_point(struct compilation *compilation, const char *start)
{
	const char *text = arena_printf(compilation->arena, "probe %s", start);
	struct study study;
	struct choices choices;

	study_start(&study, compilation,
		    source_of_text(compilation->arena, "<input>", text, SOURCE_USER));
	choices = complete(&study, strlen(text));
	vec_for_each(choice, &choices.list)
		printf("%.*s%s%s\n", (int)(choices.start - strlen("probe ")), start, choice.label,
		       choice.closing ?: "");
	return true;
}

int editor_answer(struct options *options)
{
	struct compilation compilation;
	bool done;

	if (options->language_server)
		return serve(options);
	done = compilation_open(&compilation, options);
	if (done && options->point_to_complete) {
		done = complete_point(&compilation, options->point_to_complete);
	} else if (done) {
		compilation_load_library(&compilation);
		diag_flush(&compilation.diag);
		done = options->format ? format_files(&compilation) :
		       options->doc    ? print_doc(&compilation, options->doc) :
					 dump_reference(&compilation);
	}
	compilation_close(&compilation);
	return !done;
}
