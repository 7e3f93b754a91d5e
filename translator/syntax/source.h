/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Script text, and the tokens cut from it. */
#ifndef TW_SYNTAX_SOURCE_H
#define TW_SYNTAX_SOURCE_H

#include "common/vec.h"

#define SOURCE_SIZE_MAX ((size_t)16 << 20)

enum source_kind {
	SOURCE_USER,
	SOURCE_TAPSET, /* from -I or SYSTEMTAP_TAPSET */
	SOURCE_STANDARD, /* ours: its embedded C needs no kernel header */
};

struct source {
	const char *name;
	const char *text; /* NUL-terminated */
	size_t length;
	enum source_kind kind;
};

enum token_kind {
	TOKEN_END,
	TOKEN_NAME, /* also $name and @name */
	TOKEN_KEYWORD,
	TOKEN_NUMBER,
	TOKEN_STRING, /* text has its escapes decoded */
	TOKEN_OPERATOR,
	TOKEN_EMBEDDED, /* text is the C between %{ and %} */
	TOKEN_ARGUMENT, /* $1, @1, $# or @#, from lex_as_written() */
	TOKEN_JUNK, /* text says what is wrong; an error only if the parser gets to see it */
};

struct token {
	enum token_kind kind;
	bool spaced; /* white space or a comment comes before it */
	const char *text;
	const struct source *source;
	unsigned offset, length, line, column; /* the first two in bytes of the source */
	const struct token *expanded_from; /* the use of the macro that it came from */
};

struct token_list VEC_OF(const struct token *);

/* For operators and keywords. */
static inline bool token_is(const struct token *token, const char *text)
{
	return (token->kind == TOKEN_OPERATOR || token->kind == TOKEN_KEYWORD) &&
	       token->text[0] == text[0] && streq(token->text, text);
}

/* @choices has a space before and after each, as " , ) ". */
static inline bool token_is_one_of(const struct token *token, const char *choices)
{
	size_t length = strlen(token->text);

	if (token->kind != TOKEN_OPERATOR && token->kind != TOKEN_KEYWORD)
		return false;
	for (const char *at = choices; (at = strstr(at + 1, token->text));)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

static inline bool token_opens(const struct token *token)
{
	return token_is_one_of(token, " ( [ { %( ");
}

static inline bool token_closes(const struct token *token)
{
	return token_is_one_of(token, " ) ] } %) ");
}

/* Where the token stands in its file once macros are set aside. */
static inline const struct token *token_origin(const struct token *token)
{
	while (token->expanded_from)
		token = token->expanded_from;
	return token;
}

static inline bool token_is_users(const struct token *token)
{
	return token_origin(token)->source->kind == SOURCE_USER;
}

#endif
