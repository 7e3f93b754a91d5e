// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/completion.h"

#include <ctype.h>

#include "common/file.h"
#include "probes/registry.h"
#include "probes/syscall/aliases.h"
#include "syntax/lexer.h"

struct completer {
	struct study *study;
	struct arena *arena;
	const char *typed;
	struct table seen;
	struct choices choices;
};

static void offer(struct completer *completer, struct choice choice)
{
	if (!starts_with(choice.label, completer->typed) ||
	    table_get(&completer->seen, choice.label))
		return;
	/* Internal names are for those who ask. */
	if (choice.kind != CHOICE_MEMBER && choice.kind != CHOICE_POINT &&
	    choice.label[choice.label[0] == '@'] == '_' && !strchr(completer->typed, '_'))
		return;
	table_put(completer->arena, &completer->seen, choice.label, choice.label);
	if (completer->choices.list.count == CHOICES_MAX)
		completer->choices.is_partial = true;
	else
		vec_push(completer->arena, &completer->choices.list, choice);
}

static void offer_typed_names(struct completer *completer, struct typed_names names,
			      enum choice_kind kind)
{
	vec_for_each(name, &names)
		offer(completer,
		      (struct choice){ .label = name.name, .kind = kind, .detail = name.type });
}

static void offer_files(struct completer *completer)
{
	const char *slash = strrchr(completer->typed, '/');
	const char *folder = arena_strndup(completer->arena, completer->typed,
					   slash ? slash + 1 - completer->typed : 0);
	struct strings names = list_directory(completer->arena, *folder ? folder : ".");

	vec_for_each(name, &names) {
		const char *path = arena_printf(completer->arena, "%s%s", folder, name);

		offer(completer, (struct choice){ .label = path,
						  .kind = CHOICE_FILE,
						  .closing = is_directory(path) ? "/" : "\")" });
	}
}

/* Inside the string of a probe point's component. */
static void offer_arguments(struct completer *completer, const struct word *string)
{
	struct arena *arena = completer->arena;
	const char *component = string[-2].token->text, *typed = completer->typed;
	const char *start = study_text(completer->study, point_start(string), string - 1);
	/* The kernel has too many for one answer, so a blank gets the first page. */
	bool is_paged = !*typed && streq(start, "kernel.function(");
	struct strings sites;

	if (streq(component, "process") || streq(component, "library"))
		return offer_files(completer);
	completer->choices.is_partial = is_paged;
	sites = study_sites(
		completer->study,
		arena_printf(arena, "%s%s)", start,
			     quoted(arena, arena_printf(arena, "%s*", is_paged ? "a" : typed))));
	vec_for_each(site, &sites) {
		const char *opening = arena_printf(arena, ".%s(\"", component),
			   *name = strstr(site, opening), *colon;

		if (!name)
			continue;
		name += strlen(opening);
		name = arena_strndup(arena, name, strcspn(name, "@\""));
		colon = starts_with(component, "trace") && !strchr(typed, ':') ? strchr(name, ':') :
										 NULL;
		offer(completer, (struct choice){ .label = colon ? colon + 1 : name,
						  .kind = CHOICE_POINT,
						  .closing = "\")" });
	}
}

static void offer_next_component(struct completer *completer, const struct strings *given,
				 const struct probe_point *point)
{
	const struct component *next = point->components.items + given->count;

	if (point->components.count <= given->count || next->name[0] == '_')
		return;
	vec_for_each(name, given)
		if (!streq(name, point->components.items[name_at].name))
			return;
	offer(completer,
	      (struct choice){ .label = next->name,
			       .kind = CHOICE_POINT,
			       .closing =
				       next->argument ?
					       next->argument->kind == NODE_STRING ? "(\"" : "(" :
				       point->components.count > given->count + 1 ? "." :
										    NULL });
}

/* @before is the word before the component. */
static void offer_components(struct completer *completer, const struct word *before)
{
	struct library *library = completer->study->library;
	struct strings given = {}, roots;

	if (before->role == WORD_POINT)
		for (const struct word *word = point_start(before); word <= before; word++)
			if (!word->opener && word->token->kind != TOKEN_OPERATOR)
				vec_push(completer->arena, &given, word->token->text);
	if (given.count) {
		roots = (struct strings){ given.items, 1 };
	} else {
		library_load_all(library);
		roots = table_keys(completer->arena, &library->names);
		for (const char *const *root = (const char *[]){ "syscall", "nd_syscall", NULL };
		     *root; root++)
			offer(completer, (struct choice){ .label = *root,
							  .kind = CHOICE_POINT,
							  .closing = "." });
	}
	vec_for_each(root, &roots)
		if (given.count || !is_syscall_alias_root(root))
			vec_for_each(alias, library_aliases(library, root))
				offer_next_component(completer, &given, alias->name);
	for (size_t i = 0; probe_family_at(i); i++) {
		struct point_list points =
			probe_family_points(completer->arena, probe_family_at(i));

		vec_for_each(point, &points)
			offer_next_component(completer, &given, point);
	}
}

static void offer_documented(struct completer *completer)
{
	struct entries entries = reference_read(completer->study->library, false);

	vec_for_each(entry, &entries) {
		const char *label = streq(entry->kind, "macro") ?
					    arena_printf(completer->arena, "@%s", entry->name) :
					    entry->name;

		if (!streq(entry->kind, "probe") && !strchr(label, '$'))
			offer(completer, (struct choice){ .label = label,
							  .kind = streq(entry->kind, "global") ?
									  CHOICE_VARIABLE :
									  CHOICE_FUNCTION,
							  .detail = entry->synopsis.items[0],
							  .summary = entry->summary });
	}
}

static void offer_declared(struct completer *completer)
{
	struct library *library = completer->study->library;
	struct strings macros = table_keys(completer->arena, &library->settings->library_macros);

	vec_for_each(unit, &library->units) {
		vec_for_each(function, &unit->functions)
			if (!function->is_private || unit == completer->study->unit)
				offer(completer,
				      (struct choice){ .label = function->name,
						       .kind = CHOICE_FUNCTION,
						       .detail = function_synopsis(completer->arena,
										   function) });
		vec_for_each(global, &unit->globals)
			if (!global->is_private)
				offer(completer, (struct choice){ .label = global->name,
								  .kind = CHOICE_VARIABLE,
								  .detail = "global" });
	}
	vec_for_each(name, &macros)
		offer(completer,
		      (struct choice){ .label = arena_printf(completer->arena, "@%s", name),
				       .kind = CHOICE_FUNCTION });
}

/* @own is the word that is being typed, if there is one. */
static void offer_names(struct completer *completer, const struct word *place,
			const struct word *own)
{
	struct study *study = completer->study;

	if (*completer->typed != '@')
		offer_typed_names(completer, study_probe_variables(study, place), CHOICE_VARIABLE);
	if (*completer->typed == '$') {
		for (const char *const *name =
			     (const char *[]){ "$$vars", "$$parms", "$$locals", "$$return", NULL };
		     *name; name++)
			offer(completer, (struct choice){ .label = *name,
							  .kind = CHOICE_VARIABLE,
							  .detail = "string" });
		return;
	}
	for (const struct word *word = study->outline.items; word->token->kind != TOKEN_END;
	     word++) {
		bool is_near = word->head == place->head;

		if (word != own && word->role == WORD_VARIABLE &&
		    (is_near || (word->declares && !word->opener)))
			offer(completer, (struct choice){ .label = word->token->text,
							  .kind = CHOICE_VARIABLE });
		else if (word->role == WORD_MACRO && word->declares && (is_near || !word->opener))
			offer(completer,
			      (struct choice){ .label = arena_printf(completer->arena, "@%s",
								     word_name(word)),
					       .kind = CHOICE_FUNCTION });
	}
	offer_documented(completer);
	offer_declared(completer);
	for (const char *const *keyword = lex_keywords; *keyword; keyword++)
		offer(completer, (struct choice){ .label = *keyword, .kind = CHOICE_KEYWORD });
}

static bool is_in_comment(const char *gap, const char *cursor)
{
	for (const char *at = gap; at < cursor; at++) {
		const char *end = starts_with(at, "/*") ? (strstr(at + 2, "*/") ?: cursor) + 1 :
				  isspace((unsigned char)*at) || *at & 0x80 ? at :
									      strchrnul(at, '\n');

		if (end >= cursor)
			return true;
		at = end;
	}
	return false;
}

static bool is_open_string(const struct word *word, const char *text, size_t offset)
{
	return text[word->token->offset] == '"' &&
	       (offset < word_end(word) ||
		(offset == word_end(word) && word->token->kind == TOKEN_JUNK));
}

struct choices complete(struct study *study, size_t offset)
{
	const char *text = study->source->text;
	const struct word *last = word_before(&study->outline, offset), *own = NULL, *before = last;
	struct completer completer = { .study = study,
				       .arena = study->arena,
				       .choices.start = offset };
	bool is_string = last && is_open_string(last, text, offset);

	if (is_in_comment(text + (last ? word_end(last) : 0), text + offset))
		return completer.choices;
	if (last && offset <= word_end(last) && last->token->kind != TOKEN_OPERATOR) {
		own = last;
		before = own > study->outline.items ? own - 1 : NULL;
		completer.choices.start = own->token->offset + is_string;
	}
	completer.typed = arena_strndup(study->arena, text + completer.choices.start,
					offset - completer.choices.start);
	if (is_string && own->role == WORD_POINT && own->opener == own - 1)
		offer_arguments(&completer, own);
	else if (own && own->token->kind != TOKEN_NAME && own->token->kind != TOKEN_KEYWORD)
		return completer.choices;
	else if (before && token_is(before->token, "->"))
		offer_typed_names(&completer, study_members(study, before), CHOICE_MEMBER);
	else if (before && *completer.typed != '@' && word_is_in(before, "probe") &&
		 token_is_one_of(before->token, " probe . , = += ") &&
		 (before->role == WORD_POINT || !before->opener))
		offer_components(&completer, before);
	else
		offer_names(&completer, last ?: study->outline.items, own);
	return completer.choices;
}
