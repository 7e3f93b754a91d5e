// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a name is declared and used, and giving it another. */
#include "editor/answers.h"
#include "syntax/lexer.h"
#include "syntax/macros.h"
#include "syntax/printer.h"

static void add_location(struct question *question, struct json_object *list,
			 const struct token *token)
{
	const struct source *source = token_origin(token)->source;

	/* Text that the translator made up is in no file. */
	if (source != question->study.source && source->name[0] == '<')
		return;
	json_object_array_add(
		list, JSON("uri",
			   json_text(source == question->study.source ?
					     question->uri :
					     uri_of_path(question->study.arena, source->name)),
			   "range", range_of_token(token_origin(token))));
}

/* In the tapsets, or for an alias in the script too. */
static struct token_list library_declarations(struct study *study, const struct word *word)
{
	const char *name = word->role == WORD_POINT ? point_name(study, word) : word_name(word);
	const struct macro *macro = table_get(&study->library->settings->library_macros, name);
	struct token_list found = {};

	if (word->role == WORD_MACRO && macro)
		vec_push(study->arena, &found, macro->name);
	if (word->role == WORD_FUNCTION)
		vec_for_each(function, library_functions(study->library, name))
			if (!function->is_private)
				vec_push(study->arena, &found, function->token);
	if (word->role == WORD_VARIABLE)
		vec_for_each(global, library_globals(study->library, name))
			if (!global->is_private)
				vec_push(study->arena, &found, global->token);
	if (word->role == WORD_POINT)
		vec_for_each(alias, library_aliases(study->library, point_start(word)->token->text))
			if (streq(point_text(study->arena, alias->name), name))
				vec_push(study->arena, &found, alias->name->token);
	return found;
}

static bool is_global(struct study *study, const struct word *word)
{
	const struct word *declaration = word_declaration(&study->outline, word);

	return declaration ? !declaration->opener : library_declarations(study, word).count;
}

struct words VEC_OF(const struct word *);

static struct words uses_of(struct study *study, const struct word *word)
{
	bool is_wide = is_global(study, word);
	struct words uses = {};

	for (const struct word *other = study->outline.items; other->token->kind != TOKEN_END;
	     other++)
		if (word->role == WORD_POINT ?
			    other->role == WORD_POINT && other[-1].role != WORD_POINT &&
				    streq(point_name(study, other), point_name(study, word)) :
			    words_are_one_symbol(word, other, is_wide))
			vec_push(study->arena, &uses, other);
	return uses;
}

static const struct word *symbol_at(struct question *question)
{
	const struct word *word = word_at(&question->study.outline, question->offset);

	return word && word->role ? word : NULL;
}

struct json_object *answer_definition(struct question *question)
{
	struct study *study = &question->study;
	const struct word *word = symbol_at(question),
			  *declaration = word ? word_declaration(&study->outline, word) : NULL;
	struct json_object *list = json_object_new_array();
	struct token_list found = {};

	if (declaration)
		vec_push(study->arena, &found, declaration->token);
	else if (word)
		found = library_declarations(study, word);
	/* A local is declared by its first use. */
	if (word && !found.count && word->role == WORD_VARIABLE)
		vec_push(study->arena, &found, uses_of(study, word).items[0]->token);
	vec_for_each(token, &found)
		add_location(question, list, token);
	return list;
}

struct json_object *answer_references(struct question *question)
{
	struct json_object *wanted =
		json_at(question->parameters, "/context/includeDeclaration", json_type_boolean);
	const struct word *word = symbol_at(question);
	struct words uses = word ? uses_of(&question->study, word) : (struct words){};
	struct json_object *list = json_object_new_array();

	vec_for_each(use, &uses)
		if (!use->declares || !wanted || json_object_get_boolean(wanted))
			add_location(question, list, use->token);
	return list;
}

static bool is_set_by_alias(struct study *study, const struct word *word, const char *name)
{
	struct typed_names variables = study_probe_variables(study, word);

	vec_for_each(variable, &variables)
		if (streq(variable.name, name))
			return true;
	return false;
}

static bool is_new_name(struct study *study, const struct word *word, const char *name)
{
	struct token token = *word->token;
	struct word renamed = *word;
	bool is_wide = word->role != WORD_VARIABLE || is_global(study, word);

	token.text = name;
	renamed.token = &token;
	for (const struct word *other = study->outline.items; other->token->kind != TOKEN_END;
	     other++)
		if (other->role == word->role && streq(word_name(other), name) &&
		    (is_wide || other->head == word->head || (other->declares && !other->opener)))
			return false;
	return !library_declarations(study, &renamed).count &&
	       !(word->role == WORD_VARIABLE && is_set_by_alias(study, word, name));
}

/* Why renaming would change what the script means; or NULL. */
static const char *rename_problem(struct study *study, const struct word *word, const char *name)
{
	struct token_list tokens =
		lex_as_written(study->arena, source_of_text(study->arena, "", name, SOURCE_USER));
	const struct word *declaration = word_declaration(&study->outline, word);
	const char *old = word_name(word);
	bool is_local = word->role == WORD_VARIABLE && !is_global(study, word);

	if (!is_identifier(name) || tokens.items[0]->kind != TOKEN_NAME)
		return arena_printf(study->arena, "'%s' cannot be a name", name);
	if (!declaration && (!is_local || is_set_by_alias(study, word, old)))
		return arena_printf(study->arena, "'%s' is not the script's own name", old);
	if (!declaration && word_is_in(word, "probe"))
		for (const struct word *other = word->head; other < word; other++)
			if (token_is_one_of(other->token, " = += ") && !other->opener)
				return arena_printf(study->arena,
						    "the users of this alias may read '%s'", old);
	for (const struct word *other = study->outline.items; other->token->kind != TOKEN_END;
	     other++) {
		if (other->token->kind == TOKEN_EMBEDDED && word->role == WORD_VARIABLE &&
		    (!is_local || other->head == word->head) &&
		    (strstr(other->token->text, arena_printf(study->arena, "_%s", old)) ||
		     strstr(other->token->text, arena_printf(study->arena, ":%s", old))))
			return arena_printf(study->arena, "embedded C uses '%s'", old);
		if (is_local && word_is_in(other, "@define") && other->role == WORD_VARIABLE &&
		    streq(word_name(other), old))
			return arena_printf(study->arena, "a macro uses '%s'", old);
	}
	return is_new_name(study, word, name) ?
		       NULL :
		       arena_printf(study->arena, "'%s' is already in use", name);
}

struct json_object *answer_rename(struct question *question)
{
	struct study *study = &question->study;
	const char *name =
		json_object_get_string(json_at(question->parameters, "/newName", json_type_string)) ?:
			"";
	const struct word *word = symbol_at(question);
	struct json_object *edits;
	struct words uses;

	name += word && word->role == WORD_MACRO && *name == '@';
	question->refusal = word ? rename_problem(study, word, name) : "there is no name here";
	if (question->refusal)
		return NULL;
	uses = uses_of(study, word);
	edits = json_object_new_array();
	vec_for_each(use, &uses)
		json_object_array_add(edits,
				      JSON("range",
					   range_of_offsets(study->source->text,
							    word_end(use) - strlen(word_name(use)),
							    word_end(use)),
					   "newText", json_text(name)));
	return JSON("changes", JSON(question->uri, edits));
}
