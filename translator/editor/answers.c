// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/answers.h"

#include "editor/completion.h"
#include "syntax/layout.h"

#define DIAGNOSTICS_MAX 500

/* Whether the error may come only from what the editor lacks: the command line, or a part that parses. */
static bool is_doubtful(struct study *study, const struct token *token,
			const struct diagnostic *item, bool is_syntax)
{
	const struct word *word = word_before(&study->outline, token->offset + 1);

	if (strstr(item->message, HEADERS_NOT_READ) || strstr(item->message, "use -c or -x"))
		return true;
	if (!word)
		return false;
	if (!is_syntax && word->role == WORD_FUNCTION &&
	    !library_functions(study->library, word->token->text)->count)
		return word_declaration(&study->outline, word);
	for (const struct word *other = word->head;
	     other->head == word->head && other->token->kind != TOKEN_END; other++)
		if (other->token->kind == TOKEN_ARGUMENT &&
		    (other == word || (!is_syntax && (other->role == WORD_POINT ||
						      other->token->line == token->line))))
			return true;
	return false;
}

/* The first of its own and its notes' places that is in the script; or NULL. @message gets them all. */
static const struct token *gather(struct study *study, const struct diagnostic *item,
				  struct strbuf *message)
{
	const struct diagnostics *diag = &study->compilation->diag;
	const struct token *place = NULL;

	for (const struct diagnostic *part = item;
	     part < diag->pending.items + diag->pending.count &&
	     (part == item || part->severity == SEVERITY_NOTE);
	     part++) {
		const struct token *token = part->token ? token_origin(part->token) : NULL;

		strbuf_printf(message, "%s%s", part == item ? "" : "\n", part->message);
		if (token && (token->source != study->source || place))
			strbuf_printf(message, " (%s)", token_place(study->arena, token));
		else if (token)
			place = token;
	}
	return place;
}

struct json_object *answer_diagnostics(struct question *question)
{
	struct study *study = &question->study;
	struct diagnostics *diag = &study->compilation->diag;
	struct json_object *list = json_object_new_array();
	unsigned parsed = diag_mark(diag);
	struct table seen = {};

	study_analyse(study);
	for (unsigned i = study->first_diagnostic;
	     i < diag->pending.count && seen.count < DIAGNOSTICS_MAX; i++) {
		const struct diagnostic *item = &diag->pending.items[i];
		bool is_error = item->severity == SEVERITY_ERROR;
		STRBUF(message);
		const struct token *place =
			item->severity == SEVERITY_NOTE ? NULL : gather(study, item, &message);
		const char *key = arena_printf(study->arena, "%u %s", place ? place->offset : 0,
					       item->message);

		/* All of a tapset is there for others to use. */
		if ((!place && !is_error) || table_get(&seen, key) ||
		    (place && is_doubtful(study, place, item, i < parsed)) ||
		    (!is_error && i >= parsed && !study->unit->probes.count))
			continue;
		table_put(study->arena, &seen, key, key);
		json_object_array_add(
			list,
			JSON("range", place ? range_of_token(place) : range_of_offsets("", 0, 0),
			     "severity", json_object_new_int(is_error ? 1 : 2), "source",
			     json_text("stap"), "message", json_text(message.data)));
	}
	return list;
}

struct json_object *answer_completion(struct question *question)
{
	struct choices choices = complete(&question->study, question->offset);
	struct json_object *range CLEANUP(json_release) =
		range_of_offsets(question->study.source->text, choices.start, question->offset);
	struct json_object *items = json_object_new_array();

	vec_for_each(choice, &choices.list) {
		struct json_object *item = JSON(
			"label", json_text(choice.label), "kind", json_object_new_int(choice.kind),
			"textEdit",
			JSON("range", json_object_get(range), "newText", json_text(choice.label)));

		if (choice.detail)
			json_object_object_add(item, "detail", json_text(choice.detail));
		if (choice.summary)
			json_object_object_add(item, "documentation", json_text(choice.summary));
		json_object_array_add(items, item);
	}
	return JSON("isIncomplete", json_object_new_boolean(choices.is_partial), "items", items);
}

struct json_object *answer_formatting(struct question *question)
{
	struct compilation *compilation = question->study.compilation;
	const struct source *source = question->study.source;
	unsigned mark = diag_mark(&compilation->diag);
	const char *text = layout_source(&compilation->diag, &compilation->parse_settings, source);
	struct json_object *edits;

	if (!text) {
		question->refusal = diag_error_since(&compilation->diag, mark)->message;
		return NULL;
	}
	edits = json_object_new_array();
	if (!streq(text, source->text))
		json_object_array_add(edits, JSON("range",
						  range_of_offsets(source->text, 0, source->length),
						  "newText", json_text(text)));
	return edits;
}
