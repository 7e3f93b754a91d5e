// SPDX-License-Identifier: GPL-2.0-or-later
/* What is shown over a name, and beside a call that is being typed. */
#include "editor/answers.h"

const char *point_name(struct study *study, const struct word *word)
{
	struct strings parts = {};

	for (word = point_start(word); word->role == WORD_POINT; word++)
		if (!word->opener && word->token->kind != TOKEN_OPERATOR)
			vec_push(study->arena, &parts, word->token->text);
	return strings_join(study->arena, &parts, ".");
}

static const char *as_code(struct arena *arena, const char *name, const char *type)
{
	return arena_printf(arena, "```stp\n%s%s%s\n```\n", name, type ? ":" : "", type ?: "");
}

static const char *explain_from(struct arena *arena, struct typed_names names, const char *name)
{
	vec_for_each(known, &names)
		if (starts_with(name, known.name) &&
		    !name[strlen(known.name) + strspn(name + strlen(known.name), "$")])
			return as_code(arena, known.name, known.type);
	return NULL;
}

static const char *explain_entry(struct study *study, enum role role, const char *name)
{
	const struct entry *entry = study_entry(study, role, name);

	return entry ? entry_text(study->arena, entry, true) : NULL;
}

/* A suffix such as .call has no entry of its own, and nor has a program's path. */
static const char *explain_point(struct study *study, const struct word *word)
{
	char *name = arena_strdup(study->arena, point_name(study, word));
	const char *text = explain_entry(study, WORD_POINT, name);

	while (!text && strchr(name, '.')) {
		*strrchr(name, '.') = '\0';
		text = explain_entry(study, WORD_POINT, name);
	}
	return text;
}

static struct strings function_forms(struct study *study, const char *name)
{
	struct strings forms = {};

	vec_for_each(function, library_functions(study->library, name))
		if (!function->is_private || function->unit == study->unit)
			vec_push(study->arena, &forms, function_synopsis(study->arena, function));
	return forms;
}

static const char *explain_function(struct study *study, const struct word *word)
{
	const char *name = word->token->text;
	struct strings forms;

	if (word_declaration(&study->outline, word))
		study_analyse(study);
	forms = function_forms(study, name);
	return explain_entry(study, WORD_FUNCTION, name) ?:
		       forms.count ?
		       as_code(study->arena, strings_join(study->arena, &forms, "\n"), NULL) :
		       NULL;
}

static const char *explain_variable(struct study *study, const struct word *word)
{
	const struct word *declaration = word_declaration(&study->outline, word);
	const char *name = word->token->text, *text;

	text = declaration ? NULL : explain_entry(study, WORD_VARIABLE, name);
	if (text)
		return text;
	study_analyse(study);
	text = study_variable_type(study, word);
	if (!text && !declaration)
		return explain_from(study->arena, study_probe_variables(study, word), name) ?:
			       as_code(study->arena, name, NULL);
	return as_code(study->arena,
		       declaration && !declaration->opener ?
			       arena_printf(study->arena, "global %s", name) :
			       name,
		       text);
}

static const char *explain(struct study *study, const struct word *word)
{
	const char *name = word->token->text;

	switch (word->role) {
	case WORD_POINT:
		return explain_point(study, word);
	case WORD_FUNCTION:
		return explain_function(study, word);
	case WORD_VARIABLE:
		return explain_variable(study, word);
	case WORD_MACRO:
		return explain_entry(study, WORD_MACRO, name);
	case WORD_CONTEXT:
		return explain_from(study->arena, study_probe_variables(study, word), name) ?:
			       explain_entry(study, WORD_CONTEXT, name);
	case WORD_MEMBER:
		return explain_from(study->arena, study_members(study, word - 1), name);
	default:
		return NULL;
	}
}

struct json_object *answer_hover(struct question *question)
{
	const struct word *word = word_at(&question->study.outline, question->offset);
	const char *text = word ? explain(&question->study, word) : NULL;

	if (!text)
		return NULL;
	return JSON("contents", JSON("kind", json_text("markdown"), "value", json_text(text)),
		    "range", range_of_token(word->token));
}

static struct json_object *signature_of(struct arena *arena, const char *form,
					const struct entry *entry)
{
	const char *list = strchr(form, '(') ?: "(";
	struct strings names = strings_split(arena, list + 1, ",)");
	struct json_object *parameters = json_object_new_array();

	vec_for_each(name, &names)
		json_object_array_add(parameters, JSON("label", json_text(name + (*name == ' '))));
	return JSON("label", json_text(form), "parameters", parameters, "documentation",
		    json_text(entry ? entry->summary : ""));
}

/* The "(" of the innermost call that @offset is in; or NULL. */
static const struct word *open_call(const struct outline *outline, size_t offset)
{
	const struct word *last = word_before(outline, offset), *open = last ? last->opener : NULL;

	if (last && token_opens(last->token))
		open = last;
	else if (open && token_closes(last->token))
		open = open->opener;
	while (open && !(open > open->head && token_is(open->token, "(") &&
			 (open[-1].role == WORD_FUNCTION || open[-1].role == WORD_MACRO)))
		open = open->opener;
	return open;
}

struct json_object *answer_signature(struct question *question)
{
	struct study *study = &question->study;
	const struct word *open = open_call(&study->outline, question->offset);
	const struct entry *entry =
		open ? study_entry(study, open[-1].role, open[-1].token->text) : NULL;
	struct strings forms = entry ? entry->synopsis :
			       open  ? function_forms(study, open[-1].token->text) :
				       (struct strings){};
	struct json_object *signatures;
	int position = 0, chosen = -1;

	if (!forms.count)
		return NULL;
	for (const struct word *word = open;
	     word->token->kind != TOKEN_END && word->token->offset < question->offset; word++)
		position += word->opener == open && token_is(word->token, ",");
	signatures = json_object_new_array();
	vec_for_each(form, &forms) {
		struct json_object *signature = signature_of(study->arena, form, entry);
		int count = (int)json_object_array_length(
			json_at(signature, "/parameters", json_type_array));

		if (strstr(form, "..."))
			position = MIN(position, count - 1);
		if (chosen < 0 && count > position)
			chosen = (int)form_at;
		json_object_array_add(signatures, signature);
	}
	return JSON("signatures", signatures, "activeSignature",
		    json_object_new_int(MAX(chosen, 0)), "activeParameter",
		    json_object_new_int(position));
}
