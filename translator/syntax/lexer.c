// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/lexer.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/strbuf.h"

#define PLACEHOLDERS_MAX 1000

struct lexer {
	struct arena *arena;
	const struct source *source;
	const struct strings *arguments; /* NULL inside an argument, or to leave them as written */
	const struct token
		*pasted_at; /* the $1 that is being read, which gives its tokens their place */
	const char *at, *end;
	unsigned line, column;
	struct token_list *tokens;
};

const char *const lex_keywords[] = {
	"break",    "catch",  "continue", "delete", "else",  "for",   "foreach",
	"function", "global", "if",	  "in",	    "limit", "long",  "next",
	"private",  "probe",  "return",	  "string", "try",   "while", NULL,
};

/* Longest first. */
static const char *const operators[] = {
	"<<<", ">>>", "<<=", ">>=", "==", "!=", "<=", ">=", "=~", "!~", "&&", "||", "<<", ">>",
	"++",  "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", ".=", "->", "%(", "%?",
	"%:",  "%)",  "(",   ")",   "{",  "}",	"[",  "]",  ",",  ";",	".",  "=",  "+",  "-",
	"*",   "/",   "%",   "<",   ">",  "!",	"~",  "&",  "|",  "^",	"?",  ":",
};

/* What word processors and web pages put in place of plain characters. */
static const struct {
	const char *bytes, *name, *plain;
} lookalikes[] = {
	{ .bytes = "\u201c", .name = "curly quote (U+201C)", .plain = "\"" },
	{ .bytes = "\u201d", .name = "curly quote (U+201D)", .plain = "\"" },
	{ .bytes = "\u2018", .name = "curly quote (U+2018)", .plain = "\"" },
	{ .bytes = "\u2019", .name = "curly quote (U+2019)", .plain = "\"" },
	{ .bytes = "\u00a0", .name = "no-break space (U+00A0)", .plain = " " },
	{ .bytes = "\u202f", .name = "no-break space (U+202F)", .plain = " " },
	{ .bytes = "\u2013", .name = "dash (U+2013)", .plain = "-" },
	{ .bytes = "\u2014", .name = "dash (U+2014)", .plain = "-" },
	{ .bytes = "\u2212", .name = "minus sign (U+2212)", .plain = "-" },
	{ .bytes = "\u200b", .name = "zero-width space (U+200B)", .plain = " " },
};

static void advance(struct lexer *lexer, size_t count)
{
	for (; count && lexer->at < lexer->end; count--, lexer->at++) {
		if (*lexer->at == '\n') {
			lexer->line++;
			lexer->column = 1;
		} else if ((*lexer->at & 0xc0) != 0x80) {
			lexer->column++;
		}
	}
}

/* Stops at a comment that never ends. */
static bool skip_space(struct lexer *lexer)
{
	const char *start = lexer->at, *close;

	for (;;) {
		const char *at = lexer->at;

		if (isspace((unsigned char)*at))
			advance(lexer, 1);
		else if (*at == '#' || (at[0] == '/' && at[1] == '/'))
			advance(lexer, strcspn(at, "\n"));
		else if (at[0] == '/' && at[1] == '*' && (close = strstr(at + 2, "*/")))
			advance(lexer, close + 2 - at);
		else
			return at != start;
	}
}

static void take(struct lexer *lexer, struct token *token, enum token_kind kind, const char *text,
		 size_t length)
{
	token->kind = kind;
	token->text = text;
	if (!lexer->pasted_at)
		token->length = length;
	advance(lexer, length);
	vec_push(lexer->arena, lexer->tokens, token);
}

/* @at follows the backslash. Returns what follows the escape. */
static const char *decode_escape(const char *at, struct strbuf *text)
{
	static const char letters[] = "abtnvfr";
	const char *letter = strchr(letters, *at);
	int value = 0, digits = 0;

	if (*at == 'x' && isxdigit((unsigned char)at[1])) {
		for (at++; digits < 2 && isxdigit((unsigned char)*at); at++, digits++)
			value = value * 16 +
				(isdigit((unsigned char)*at) ? *at - '0' : tolower(*at) - 'a' + 10);
	} else if (*at >= '0' && *at <= '7') {
		for (; digits < 3 && *at >= '0' && *at <= '7'; at++, digits++)
			value = value * 8 + *at - '0';
	} else {
		value = letter ? '\a' + (int)(letter - letters) : *at;
		at++;
	}
	strbuf_putc(text, value);
	return at;
}

static void lex_string(struct lexer *lexer, struct token *token)
{
	const char *at = lexer->at + 1;
	STRBUF(text);

	while (*at && *at != '"' && *at != '\n') {
		if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n"))
			at = strchr(at, '\n') + 1;
		else if (*at == '\\' && at[1])
			at = decode_escape(at + 1, &text);
		else
			strbuf_putc(&text, *at++);
	}
	if (*at == '"')
		take(lexer, token, TOKEN_STRING, strbuf_finish(&text, lexer->arena),
		     at + 1 - lexer->at);
	else
		take(lexer, token, TOKEN_JUNK, "this string has no closing quote on its line",
		     at - lexer->at);
}

static void lex_embedded(struct lexer *lexer, struct token *token)
{
	const char *start = lexer->at + 2, *close = strstr(start, "%}");

	if (close)
		take(lexer, token, TOKEN_EMBEDDED,
		     arena_strndup(lexer->arena, start, close - start), close + 2 - lexer->at);
	else
		take(lexer, token, TOKEN_JUNK, "this embedded C has no closing %}",
		     lexer->end - lexer->at);
}

static void lex_all(struct lexer *lexer);

static void lex_argument(struct lexer *lexer, struct token *token)
{
	size_t length = lexer->at[1] == '#' ? 2 : 1 + strspn(lexer->at + 1, "0123456789");
	unsigned long number = strtoul(lexer->at + 1, NULL, 10);
	struct lexer inner = { .arena = lexer->arena,
			       .source = lexer->source,
			       .arguments = NULL,
			       .pasted_at = token,
			       .tokens = lexer->tokens };
	const char *text;

	if (!lexer->arguments && !lexer->pasted_at) {
		take(lexer, token, TOKEN_ARGUMENT, arena_strndup(lexer->arena, lexer->at, length),
		     length);
		return;
	}
	if (!lexer->arguments) {
		take(lexer, token, TOKEN_JUNK, "a script argument cannot refer to another", length);
		return;
	}
	if (lexer->at[1] != '#' && (number < 1 || number > lexer->arguments->count)) {
		take(lexer, token, TOKEN_JUNK,
		     arena_printf(lexer->arena,
				  "%.*s needs a script argument that was not given (there are %u)",
				  (int)length, lexer->at, lexer->arguments->count),
		     length);
		return;
	}
	text = lexer->at[1] == '#' ? arena_printf(lexer->arena, "%u", lexer->arguments->count) :
				     lexer->arguments->items[number - 1];
	if (*lexer->at == '@') {
		take(lexer, token, TOKEN_STRING, text, length);
		return;
	}
	token->length = length;
	inner.at = text;
	inner.end = text + strlen(text);
	lex_all(&inner);
	advance(lexer, length);
}

static void lex_word(struct lexer *lexer, struct token *token)
{
	enum token_kind kind = isdigit((unsigned char)*lexer->at) ? TOKEN_NUMBER : TOKEN_NAME;
	size_t length = 1;
	const char *text;

	while (isalnum((unsigned char)lexer->at[length]) || lexer->at[length] == '_' ||
	       (lexer->at[length] == '$' && kind == TOKEN_NAME))
		length++;
	text = arena_strndup(lexer->arena, lexer->at, length);
	for (const char *const *keyword = lex_keywords; *keyword; keyword++)
		if (**keyword == text[0] && streq(*keyword, text))
			kind = TOKEN_KEYWORD;
	take(lexer, token, kind, text, length);
}

static void lex_symbol(struct lexer *lexer, struct token *token)
{
	unsigned char byte = *lexer->at;
	const char *message;
	size_t length = 1;

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (operators[i][0] == (char)byte && starts_with(lexer->at, operators[i])) {
			take(lexer, token, TOKEN_OPERATOR, operators[i], strlen(operators[i]));
			return;
		}
	}
	if (byte == '\'')
		message = "strings take double quotes, not '";
	else if (isprint(byte))
		message = arena_printf(lexer->arena, "stray '%c'", byte);
	else
		message = arena_printf(lexer->arena, "stray byte 0x%02x", byte);
	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++)
		if (starts_with(lexer->at, lookalikes[i].bytes))
			message = arena_printf(lexer->arena,
					       "this is a %s; type a plain '%s' instead",
					       lookalikes[i].name, lookalikes[i].plain);
	while ((lexer->at[length] & 0xc0) == 0x80)
		length++;
	take(lexer, token, TOKEN_JUNK, message, length);
}

static struct token *start_token(struct lexer *lexer, bool spaced)
{
	struct token *token = arena_alloc(lexer->arena, sizeof(*token));

	if (lexer->pasted_at)
		*token = *lexer->pasted_at;
	else
		*token = (struct token){ .source = lexer->source,
					 .offset = lexer->at - lexer->source->text,
					 .line = lexer->line,
					 .column = lexer->column };
	token->spaced |= spaced;
	return token;
}

static void lex_all(struct lexer *lexer)
{
	for (bool spaced = skip_space(lexer); lexer->at < lexer->end; spaced = skip_space(lexer)) {
		struct token *token = start_token(lexer, spaced);
		unsigned char first = lexer->at[0], second = lexer->at[1];

		if (first == '"')
			lex_string(lexer, token);
		else if (first == '%' && second == '{')
			lex_embedded(lexer, token);
		else if (first == '/' && second == '*')
			take(lexer, token, TOKEN_JUNK, "this comment has no closing */",
			     lexer->end - lexer->at);
		else if ((first == '$' || first == '@') && (second == '#' || isdigit(second)))
			lex_argument(lexer, token);
		else if (isalnum(first) || first == '_' || first == '$' || first == '@')
			lex_word(lexer, token);
		else
			lex_symbol(lexer, token);
	}
}

struct token_list lex(struct arena *arena, const struct source *source,
		      const struct strings *arguments)
{
	struct token_list tokens = {};
	struct lexer lexer = { .arena = arena,
			       .source = source,
			       .arguments = arguments,
			       .pasted_at = NULL,
			       .at = source->text,
			       .end = source->text + source->length,
			       .line = 1,
			       .column = 1,
			       .tokens = &tokens };

	if (starts_with(lexer.at, BYTE_ORDER_MARK))
		lexer.at += 3;
	lex_all(&lexer);
	take(&lexer, start_token(&lexer, true), TOKEN_END, "the end of the file", 0);
	return tokens;
}

struct strings placeholder_arguments(struct arena *arena, const struct token_list *written)
{
	struct strings arguments = {};

	vec_for_each(token, written)
		while (token->kind == TOKEN_ARGUMENT &&
		       arguments.count < MIN(strtoul(token->text + 1, NULL, 10), PLACEHOLDERS_MAX))
			vec_push(arena, &arguments, "1");
	return arguments;
}
