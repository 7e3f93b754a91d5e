// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/study.h"

#include "lower/lower.h"
#include "sema/passes.h"
#include "syntax/lexer.h"

#define WANTED_MEMBER "__wanted_by_the_editor"

void study_start(struct study *study, struct compilation *compilation, const struct source *source)
{
	struct options *options = compilation->options;
	struct token_list tokens = lex_as_written(compilation->arena, source);

	*study = (struct study){ .arena = compilation->arena,
				 .compilation = compilation,
				 .library = &compilation->library,
				 .source = source,
				 .outline = outline_of(compilation->arena, &tokens) };
	/* How it will be run is not known. */
	options->guru = true;
	options->arguments = placeholder_arguments(study->arena, &tokens);
	compilation->debuginfo.compiles_nothing = true;
	compilation_load_library(compilation);
	study->first_diagnostic = diag_mark(&compilation->diag);
	if (ends_with(source->name, ".stpm"))
		parse_macro_library(&compilation->diag, &compilation->parse_settings, source);
	else
		study->unit = library_add(study->library, source);
}

static struct unit *add_text(struct study *study, const char *text)
{
	return library_add(study->library,
			   source_of_text(study->arena, "<editor>", text, SOURCE_USER));
}

void study_analyse(struct study *study)
{
	struct program *program = &study->compilation->program;

	if (!study->unit)
		return;
	compilation_prepare_analysis(study->compilation, false);
	program->keeps_going = program->may_be_idle = true;
	/* A tapset has no probe of its own. */
	if (!study->unit->probes.count)
		add_text(study, "probe never {}");
	analyse(program);
	vec_for_each(function, &study->unit->functions)
		if (!function->body.bound)
			bind_body(program, &function->body);
}

static const char *type_text(struct arena *arena, const struct variable *variable)
{
	struct strings keys = {};

	if (!variable->type)
		return NULL;
	for (int i = 0; i < variable->arity; i++)
		vec_push(arena, &keys, type_name(variable->key_types[i]));
	if (keys.count)
		return arena_printf(arena, "%s [%s]", type_name(variable->type),
				    strings_join(arena, &keys, ", "));
	return variable->ctype ? arena_printf(arena, "long /* %s */", variable->ctype->name) :
				 type_name(variable->type);
}

static const char *local_type(struct study *study, const struct body *body,
			      const struct token *owner, const struct word *word)
{
	const struct word *inside = word_before(&study->outline, token_origin(owner)->offset + 1);

	if (token_origin(owner)->source == study->source && inside->head == word->head)
		vec_for_each(local, &body->locals)
			if (streq(local->name, word->token->text))
				return type_text(study->arena, local);
	return NULL;
}

const char *study_variable_type(struct study *study, const struct word *word)
{
	const char *type = NULL;

	vec_for_each(handler, &study->compilation->program.handlers)
		type = type ?: local_type(study, &handler->body, handler->probe->token, word);
	if (study->unit)
		vec_for_each(function, &study->unit->functions)
			type = type ?: local_type(study, &function->body, function->token, word);
	vec_for_each(global, library_globals(study->library, word->token->text))
		type = type ?: type_text(study->arena, global);
	return type;
}

const char *study_text(const struct study *study, const struct word *first, const struct word *last)
{
	return arena_strndup(study->arena, study->source->text + first->token->offset,
			     word_end(last) - first->token->offset);
}

/* An alias's come after its last "=". */
static const char *points_of(const struct study *study, const struct word *word)
{
	const struct word *first = word->head + 1, *last = word->head;

	if (!word_is_in(word, "probe"))
		return "begin";
	while (last[1].head == word->head && last[1].token->kind != TOKEN_END &&
	       (last[1].role == WORD_POINT || !token_is(last[1].token, "{"))) {
		last++;
		if (token_is_one_of(last->token, " = += ") && !last->opener)
			first = last + 1;
	}
	return first <= last ? study_text(study, first, last) : "begin";
}

static struct program *expand_text(struct study *study, const char *points, const char *code)
{
	struct unit *unit =
		add_text(study, arena_printf(study->arena, "probe %s\n{ %s }", points, code));

	compilation_prepare_analysis(study->compilation, true);
	vec_for_each(probe, &unit->probes)
		expand_probe(&study->compilation->program, probe);
	return &study->compilation->program;
}

/* The first site stands for the rest, of which there may be thousands. */
static const struct handler *lower_at_first_site(struct study *study, const struct word *word,
						 const char *code)
{
	struct program *program = expand_text(study, points_of(study, word), code);

	if (!program->handlers.count)
		return NULL;
	program->handlers.count = program->handlers.items[0]->attachments.count = 1;
	program->unoptimised = program->skip_bad_variables = true;
	bind_body(program, &program->handlers.items[0]->body);
	find_usage(program);
	find_effects(program);
	instantiate_handlers(program);
	find_usage(program);
	infer_types(program, false);
	return program->handlers.items[0];
}

struct typed_names study_probe_variables(struct study *study, const struct word *word)
{
	const struct handler *handler =
		word_is_in(word, "probe") ? lower_at_first_site(study, word, "") : NULL;
	struct probe_context *context = &study->compilation->probe_context;
	struct site_variables variables;
	struct typed_names names = {};

	if (!handler)
		return names;
	vec_for_each(local, &handler->body.locals)
		if (local->writes && local->name[0] != '_')
			vec_push(study->arena, &names,
				 (struct typed_name){ local->name,
						      type_text(study->arena, local) ?: "" });
	site_list_variables(context, handler->attachments.items[0].site, &variables);
	site_add_fields(context, handler->attachments.items[0].site, &variables);
	vec_for_each(variable, &variables)
		if (!variable.is_hidden)
			vec_push(study->arena, &names,
				 (struct typed_name){
					 arena_printf(study->arena, "$%s", variable.name),
					 variable.type->name });
	return names;
}

/* Of the name, call or bracket that the chain of "->" and "[]" up to @last starts from. */
static const struct word *chain_start(const struct word *last)
{
	while (last > last->head) {
		if (token_is_one_of(last->token, " ) ] ") && last->opener)
			last = last->opener - (token_is(last->token, "]") ||
					       last->opener[-1].token->kind == TOKEN_NAME);
		else if (last->role == WORD_MEMBER)
			last -= 2;
		else
			break;
	}
	return last;
}

/* The last word of the chain that starts at @first, as far as @limit. */
static const struct word *chain_end(const struct word *first, const struct word *limit)
{
	const struct word *last = first + token_is(first->token, "&");

	while (last < limit && (last[1].opener != first->opener || last[1].role == WORD_MEMBER ||
				token_is_one_of(last[1].token, " -> ( [ ")))
		last++;
	return last;
}

struct typed_names study_members(struct study *study, const struct word *arrow)
{
	const struct word *start = arrow > arrow->head ? chain_start(arrow - 1) : arrow;
	struct probe_context *context = &study->compilation->probe_context;
	struct typed_names members = {};
	struct strings names = {};
	STRBUF(code);

	/* A variable has the type of the pointer that it was given. */
	for (const struct word *word = arrow->head; word + 2 < start; word++)
		if (word->role == WORD_VARIABLE && token_is(word[1].token, "=") &&
		    (word[2].token->kind == TOKEN_NAME || token_is(word[2].token, "&")) &&
		    chain_end(word + 2, start) < start)
			strbuf_printf(&code, "%s; ",
				      study_text(study, word, chain_end(word + 2, start)));
	strbuf_printf(&code, "print(%s" WANTED_MEMBER ")", study_text(study, start, arrow));
	if (!lower_at_first_site(study, arrow, code.data) ||
	    !streq(context->last_member ?: "", WANTED_MEMBER))
		return members;
	ctype_member_names(study->arena, context->last_record, &names);
	vec_for_each(name, &names) {
		struct cmember member;

		if (ctype_find_member(context->last_record, name, &member))
			vec_push(study->arena, &members,
				 (struct typed_name){ name, member.type->name });
	}
	return members;
}

struct strings study_sites(struct study *study, const char *point)
{
	struct program *program = expand_text(study, point, "");
	struct strings sites = {};

	vec_for_each(handler, &program->handlers)
		vec_for_each(attachment, &handler->attachments)
			vec_push(study->arena, &sites, attachment.site->point);
	return sites;
}

const struct entry *study_entry(struct study *study, enum role role, const char *name)
{
	struct entries all =
		reference_read(study->library, role == WORD_POINT && starts_with(name, "syscall."));
	const struct entry *found = NULL;

	vec_for_each(entry, &all)
		if (entry_is_named(entry, name) &&
		    (role == WORD_POINT) == streq(entry->kind, "probe") &&
		    (role == WORD_VARIABLE) == streq(entry->kind, "global") &&
		    (role == WORD_MACRO) == (*entry->name == '@' || streq(entry->kind, "macro")))
			found = entry;
	return found;
}
