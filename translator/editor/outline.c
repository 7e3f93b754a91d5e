// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/outline.h"

static bool is_define(const struct token *token)
{
	return token->kind == TOKEN_NAME && streq(token->text, "@define");
}

static bool starts_declaration(const struct word *word)
{
	const struct token *before = word[-1].token;

	/* What a macro's body declares is the macro's. */
	if (is_define(word[-1].head->token))
		return is_define(word->token) ||
		       (token_is(before, "%)") && word[-1].opener && !word[-1].opener->opener);
	return is_define(word->token) ||
	       (token_is_one_of(word->token, " probe function global private ") &&
		!token_is_one_of(before, " . -> private "));
}

/* @is_in_head is whether the declaration's body is yet to start. */
static enum role role_of(const struct word *word, bool is_in_head)
{
	const struct token *token = word->token,
			   *before = word == word->head ? token : word[-1].token;
	const struct word *opener = word->opener;

	if (word != word->head && is_define(before))
		return WORD_MACRO;
	if (token->kind == TOKEN_NAME && token->text[0] == '@')
		return is_define(token) ? WORD_OTHER : WORD_MACRO;
	while (opener && opener->opener)
		opener = opener->opener;
	if (is_in_head && word != word->head && word_is_in(word, "probe") &&
	    !(opener && token_is(opener[-1].token, "if")) && !token_is_one_of(token, " if = += ") &&
	    (opener || !token_is(token, ",")))
		return WORD_POINT;
	if (token_is(before, "->") && (token->kind == TOKEN_NAME || token->kind == TOKEN_KEYWORD))
		return WORD_MEMBER;
	if (token->kind != TOKEN_NAME)
		return WORD_OTHER;
	if (token->text[0] == '$')
		return WORD_CONTEXT;
	if (is_in_head && word_is_in(word, "@define"))
		return WORD_MACRO;
	return token_is(before, "function") || token_is(word[1].token, "(") ? WORD_FUNCTION :
									      WORD_VARIABLE;
}

static bool starts_body(const struct word *word)
{
	if (word_is_in(word, "@define"))
		return token_is(word->token, "%(");
	return word->token->kind == TOKEN_EMBEDDED ||
	       (token_is(word->token, "{") && !word->opener &&
		!token_is_one_of(word[-1].token, " . probe , = += "));
}

struct outline outline_of(struct arena *arena, const struct token_list *tokens)
{
	struct outline outline = {};
	const struct word *open = NULL;
	bool is_in_head = false;

	vec_for_each(token, tokens)
		vec_push(arena, &outline, (struct word){ .token = token });
	for (struct word *word = outline.items; word < outline.items + outline.count; word++) {
		bool starts = word == outline.items || starts_declaration(word);

		word->head = starts ? word : word[-1].head;
		open = starts ? NULL : open;
		word->opener = open;
		is_in_head = starts ? is_define(word->token) || word->token->kind == TOKEN_KEYWORD :
				      is_in_head && !starts_body(word);
		word->role =
			word->token->kind == TOKEN_END ? WORD_OTHER : role_of(word, is_in_head);
		word->declares = is_in_head && !word_is_in(word, "probe") && word->role &&
				 word->token->text[0] != '@';
		if (token_opens(word->token))
			open = word;
		else if (token_closes(word->token) && open)
			open = open->opener;
	}
	return outline;
}

const struct word *word_before(const struct outline *outline, size_t offset)
{
	const struct word *found = NULL;

	for (const struct word *word = outline->items;
	     word->token->kind != TOKEN_END && word->token->offset < offset; word++)
		found = word;
	return found;
}

const struct word *word_at(const struct outline *outline, size_t offset)
{
	const struct word *word = word_before(outline, offset + 1),
			  *before = word_before(outline, offset);

	if (word && offset < word_end(word) && word->token->kind != TOKEN_OPERATOR)
		return word;
	return before && offset == word_end(before) && before->token->kind == TOKEN_NAME ? before :
											   NULL;
}

const struct word *point_start(const struct word *word)
{
	while (word[-1].role == WORD_POINT)
		word--;
	return word;
}

static bool has_same_name(const struct word *a, const struct word *b)
{
	return a->role == b->role && streq(word_name(a), word_name(b));
}

/* A function's or a macro's, of that name, if @word is in it. */
static const struct word *parameter_for(const struct word *word)
{
	for (const struct word *other = word->head;
	     other <= word && !starts_body(other + (other == word->head)); other++)
		if (other->declares && other->opener && has_same_name(other, word))
			return other;
	return NULL;
}

const struct word *word_declaration(const struct outline *outline, const struct word *word)
{
	const struct word *found = parameter_for(word);

	for (const struct word *other = outline->items; !found && other->token->kind != TOKEN_END;
	     other++)
		if (other->declares && !other->opener && has_same_name(other, word))
			found = other;
	return found;
}

bool words_are_one_symbol(const struct word *a, const struct word *b, bool is_global)
{
	if (!has_same_name(a, b) || parameter_for(a) != parameter_for(b))
		return false;
	return is_global || a->head == b->head ||
	       (a->role != WORD_VARIABLE && a->role != WORD_CONTEXT);
}
