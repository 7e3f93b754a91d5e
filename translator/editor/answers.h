/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answer to each of an editor's questions about one script. */
#ifndef TW_EDITOR_ANSWERS_H
#define TW_EDITOR_ANSWERS_H

#include "editor/protocol.h"
#include "editor/study.h"

struct question {
	struct study study;
	struct json_object *parameters;
	const char *uri;
	size_t offset;
	const char *refusal; /* set if there is no answer to give, and the user should know why */
};

/* Each gives the protocol's result, which may be NULL. */
struct json_object *answer_diagnostics(struct question *question);
struct json_object *answer_completion(struct question *question);
struct json_object *answer_formatting(struct question *question);

/* explanations.c */
struct json_object *answer_hover(struct question *question);
struct json_object *answer_signature(struct question *question);

/* navigation.c */
struct json_object *answer_definition(struct question *question);
struct json_object *answer_references(struct question *question);
struct json_object *answer_rename(struct question *question);

/* The name of the alias or family that a word of a probe point is part of, without arguments. */
const char *point_name(struct study *study, const struct word *word);

static inline struct json_object *range_of_token(const struct token *token)
{
	return range_of_offsets(token->source->text, token->offset, token->offset + token->length);
}

#endif
