// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/reference.h"

#include <ctype.h>

#include "common/file.h"
#include "syntax/macros.h"
#include "syntax/printer.h"

#define ALIAS_DEPTH_MAX 8
#define TEXT_COLUMNS 80

struct reader {
	struct arena *arena;
	struct library *library;
	struct entries entries;
	struct table by_name; /* "KIND NAME" */
};

static struct entry *find_entry(struct reader *reader, const char *kind, const char *name)
{
	return table_get(&reader->by_name, arena_printf(reader->arena, "%s %s", kind, name));
}

static struct entry *add_entry(struct reader *reader, const char *kind, const char *name,
			       const struct source *source, const char *summary)
{
	struct entry *entry = arena_new(reader->arena, struct entry, .kind = kind, .name = name,
					.source = source, .summary = summary);

	vec_push(reader->arena, &reader->entries, entry);
	table_put(reader->arena, &reader->by_name, arena_printf(reader->arena, "%s %s", kind, name),
		  entry);
	return entry;
}

/* A line of a comment, without the star that may start it, or the space at its ends. */
static const char *take_line(struct arena *arena, const char **at, const char *end,
			     bool *is_indented)
{
	const char *start = *at + strspn(*at, " \t"), *stop = MIN(strchrnul(start, '\n'), end);

	*at = stop + 1;
	start += start < stop && *start == '*';
	*is_indented = strspn(start, " \t") > 1;
	while (start < stop && isspace((unsigned char)*start))
		start++;
	while (start < stop && isspace((unsigned char)stop[-1]))
		stop--;
	return arena_strndup(arena, start, MAX(stop - start, 0));
}

static void read_details(struct arena *arena, struct entry *entry, const char *at, const char *end)
{
	struct strings *open = NULL;

	while (at < end) {
		bool is_indented;
		const char *line = take_line(arena, &at, end, &is_indented);

		if (!*line) {
			open = NULL;
		} else if (*line == '@' && line[1 + strcspn(line + 1, " :(")] == ':') {
			open = &entry->terms;
			vec_push(arena, open, line + 1);
		} else if (open == &entry->paragraphs || (open && is_indented)) {
			vec_last(open) = arena_printf(arena, "%s %s", vec_last(open), line);
		} else {
			open = &entry->paragraphs;
			vec_push(arena, open, line);
		}
	}
}

/* "KIND NAME - SUMMARY", where a name may go on as its synopsis does, or be a list with commas. */
static void read_comment(struct reader *reader, const struct source *source, const char *at,
			 const char *end)
{
	static const char *const kinds[] = { "sfunction", "probe", "macro", "global", "builtin" };
	struct arena *arena = reader->arena;
	const char *line = "", *dash, *head;
	struct strings names;
	bool is_indented;
	size_t kind = 0;

	while (!*line && at < end)
		line = take_line(arena, &at, end, &is_indented);
	while (kind < ARRAY_SIZE(kinds) &&
	       !(starts_with(line, kinds[kind]) && line[strlen(kinds[kind])] == ' '))
		kind++;
	dash = kind < ARRAY_SIZE(kinds) ? strstr(line + strlen(kinds[kind]) + 1, " - ") : NULL;
	if (!dash)
		return;
	line += strlen(kinds[kind]) + 1;
	head = arena_strndup(arena, line, dash - line);
	names = strings_split(arena, arena_strndup(arena, head, strcspn(head, "(")), ", ");
	vec_for_each(name, &names) {
		struct entry *entry =
			add_entry(reader, kinds[kind] + !kind, name, source, dash + strlen(" - "));

		if (strchr(head, '('))
			vec_push(arena, &entry->synopsis, head);
		read_details(arena, entry, at, end);
	}
}

static void read_comments(struct reader *reader, const struct source *source)
{
	const char *end;

	for (const char *at = source->text;
	     (at = strstr(at, "/**")) && (end = strstr(at + 2, "*/")); at = end + 2)
		read_comment(reader, source, at + strlen("/**"), end);
}

const char *function_synopsis(struct arena *arena, const struct function *function)
{
	struct strings parameters = {};

	for (unsigned i = 0; i < function->parameter_count; i++) {
		const struct variable *parameter = function->body.locals.items[i];

		vec_push(arena, &parameters,
			 parameter->type ? arena_printf(arena, "%s:%s", parameter->name,
							type_name(parameter->type)) :
					   parameter->name);
	}
	return arena_printf(
		arena,
		function->type && function->type != TYPE_NONE ? "%1$s:%3$s(%2$s)" : "%1$s(%2$s)",
		function->name, strings_join(arena, &parameters, ", "), type_name(function->type));
}

static void add_assigned(struct arena *arena, struct node *node, struct table *names)
{
	if (node->kind == NODE_ASSIGN && node->op == OP_NONE && node->left->kind == NODE_VARIABLE &&
	    node->left->text[0] != '_')
		table_put(arena, names, node->left->text, node);
	node_for_each_slot(slot, node)
		add_assigned(arena, *slot, names);
}

static const struct probe *alias_named(struct library *library, const struct probe_point *point)
{
	vec_for_each(alias, library_aliases(library, point->components.items[0].name)) {
		bool is_same = alias->name->components.count == point->components.count;

		for (unsigned i = 0; is_same && i < point->components.count; i++)
			is_same = streq(alias->name->components.items[i].name,
					point->components.items[i].name);
		if (is_same)
			return alias->definition;
	}
	return NULL;
}

static struct table variables_of(struct library *library, const struct probe *alias, unsigned depth)
{
	struct arena *arena = library->diag->arena;
	struct table names = {};
	bool is_first = true;

	vec_for_each(point, &alias->points) {
		const struct probe *below =
			depth < ALIAS_DEPTH_MAX ? alias_named(library, point) : NULL;
		struct table theirs, shared = {};
		struct strings keys;

		if (!below || below == alias)
			continue;
		theirs = variables_of(library, below, depth + 1);
		keys = table_keys(arena, &theirs);
		vec_for_each(name, &keys)
			if (is_first || table_get(&names, name))
				table_put(arena, &shared, name, name);
		names = shared;
		is_first = false;
	}
	if (alias->code)
		add_assigned(arena, alias->code, &names);
	return names;
}

struct strings alias_variables(struct library *library, const struct probe *alias)
{
	struct table all = variables_of(library, alias, 0);
	struct strings keys = table_keys(library->diag->arena, &all), names = {};

	vec_for_each(name, &keys)
		if (!library_globals(library, name)->count)
			vec_push(library->diag->arena, &names, name);
	return names;
}

/* An alias needs no comment if it shares a definition with one that has one, or is that one's .return. */
static const char *implied_summary(struct reader *reader, const struct probe *alias,
				   const char *name)
{
	struct arena *arena = reader->arena;
	const char *first = point_text(arena, alias->names.items[0]);
	const char *entry = replace_all(arena, name, ".return", "");

	if (starts_with(name, "syscall."))
		return arena_printf(arena, "The system call %s %s", entry + strlen("syscall."),
				    streq(entry, name) ? "starts" : "returns");
	if (!streq(name, first) && find_entry(reader, "probe", first))
		return arena_printf(arena, "The same as %s", first);
	return find_entry(reader, "probe", entry) ?
		       arena_printf(arena, "What %s saw start is done", entry) :
		       NULL;
}

static void read_alias(struct reader *reader, const struct probe *alias)
{
	vec_for_each(point, &alias->names) {
		const char *name = point_text(reader->arena, point);
		struct entry *entry = find_entry(reader, "probe", name);
		const char *summary =
			entry || *name == '_' ? NULL : implied_summary(reader, alias, name);

		if (summary)
			entry = add_entry(reader, "probe", name, alias->unit->source, summary);
		if (entry && !entry->variables.count)
			entry->variables = alias_variables(reader->library, alias);
	}
}

static void add_synopsis(struct reader *reader, struct entry *entry)
{
	struct arena *arena = reader->arena;
	const struct macro *macro =
		table_get(&reader->library->settings->library_macros, entry->name);

	if (streq(entry->kind, "function"))
		vec_for_each(function, library_functions(reader->library, entry->name))
			if (function->unit->source == entry->source && !function->is_private)
				vec_push(arena, &entry->synopsis,
					 function_synopsis(arena, function));
	if (streq(entry->kind, "macro") && macro)
		vec_push(arena, &entry->synopsis,
			 arena_printf(arena, macro->parameters.count ? "@%s(%s)" : "@%s%s",
				      entry->name, strings_join(arena, &macro->parameters, ", ")));
	if (!entry->synopsis.count)
		vec_push(arena, &entry->synopsis, entry->name);
}

struct entries reference_read(struct library *library, bool with_system_calls)
{
	struct reader reader = { .arena = library->diag->arena, .library = library };
	unsigned count;

	library_load_all(library);
	if (with_system_calls)
		library_aliases(library, "syscall");
	count = library->units.count;
	for (unsigned i = 0; i < count; i++)
		read_comments(&reader, library->units.items[i]->source);
	vec_for_each(file, &library->files)
		if (ends_with(file.path, ".stpm"))
			read_comments(&reader,
				      source_of_text(reader.arena, file.path,
						     file_read_text(reader.arena, file.path) ?: "",
						     file.kind));
	for (unsigned i = 0; i < count; i++)
		if (with_system_calls ||
		    !streq(library->units.items[i]->source->name, "<syscalls>"))
			vec_for_each(alias, &library->units.items[i]->aliases)
				read_alias(&reader, alias);
	vec_for_each(entry, &reader.entries)
		add_synopsis(&reader, entry);
	return reader.entries;
}

bool entry_is_named(const struct entry *entry, const char *name)
{
	return streq(entry->name + (*entry->name == '@'), name + (*name == '@')) &&
	       (*name != '@' || *entry->name == '@' || streq(entry->kind, "macro"));
}

/* Markdown is left for the editor to wrap. */
static void add_paragraph(struct strbuf *text, const char *paragraph, bool as_markdown)
{
	const char *indent = as_markdown ? "" : "    ";

	while (*paragraph) {
		size_t room = TEXT_COLUMNS - strlen(indent), length = strlen(paragraph);
		const char *space =
			!as_markdown && length > room ? memrchr(paragraph, ' ', room + 1) : NULL;

		length = space ? (size_t)(space - paragraph) : length;
		strbuf_printf(text, "%s%.*s\n", indent, (int)length, paragraph);
		paragraph += length + !!space;
	}
}

const char *entry_text(struct arena *arena, const struct entry *entry, bool as_markdown)
{
	struct strings paragraphs = {};
	STRBUF(text);

	strbuf_printf(&text, as_markdown ? "```stp\n%s\n```\n" : "%s\n",
		      strings_join(arena, &entry->synopsis, "\n"));
	add_paragraph(&text, arena_printf(arena, "%s.", entry->summary), as_markdown);
	vec_for_each(term, &entry->terms) {
		strbuf_puts(&text, term_at ? "" : "\n");
		add_paragraph(&text, arena_printf(arena, as_markdown ? "- %s" : "%s", term),
			      as_markdown);
	}
	vec_extend(arena, &paragraphs, &entry->paragraphs);
	if (entry->variables.count)
		vec_push(arena, &paragraphs,
			 arena_printf(arena, "Variables: %s.",
				      strings_join(arena, &entry->variables, ", ")));
	vec_for_each(paragraph, &paragraphs) {
		strbuf_putc(&text, '\n');
		add_paragraph(&text, paragraph, as_markdown);
	}
	return strbuf_finish(&text, arena);
}
