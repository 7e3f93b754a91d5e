// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes what layout_plan.c has decided, with the comments, and breaks the lines that are too long. */
#include "syntax/layout.h"

#include <ctype.h>

#include "syntax/layout_plan.h"
#include "syntax/lexer.h"
#include "syntax/printer.h"

/* A bracket further right than this is not lined up with. */
#define ALIGNMENT_MAX 56

struct writer {
	struct arena *arena;
	struct strbuf out;
	const char *line_end;
	unsigned column;
	bool follows_opening;
	struct VEC_OF(unsigned) brackets; /* the column after each that is open */
};

static void put(struct writer *writer, const char *text, size_t length)
{
	const char *newline = memrchr(text, '\n', length);

	strbuf_add(&writer->out, text, length);
	writer->column = newline ? text_width(newline + 1, text + length - newline - 1) :
				   writer->column + text_width(text, length);
}

static void start_line(struct writer *writer, unsigned column, bool after_blank)
{
	for (int i = 0; i <= after_blank && writer->out.length; i++)
		strbuf_puts(&writer->out, writer->line_end);
	for (unsigned i = 0; i < column / LAYOUT_TAB; i++)
		strbuf_putc(&writer->out, '\t');
	strbuf_printf(&writer->out, "%*s", (int)(column % LAYOUT_TAB), "");
	writer->column = column;
}

static unsigned column_for(const struct writer *writer, const struct piece *piece)
{
	unsigned indent = piece->indent * LAYOUT_TAB;

	if (piece->newline || token_is_one_of(piece->token, " { else catch "))
		return indent;
	if (writer->brackets.count &&
	    vec_last(&writer->brackets) <= MAX(ALIGNMENT_MAX, indent + 16))
		return vec_last(&writer->brackets);
	return indent + LAYOUT_TAB * (1 + !!writer->brackets.count);
}

static bool is_too_long(const struct writer *writer, const struct piece *piece)
{
	unsigned column = writer->column + piece_width(piece);

	for (const struct piece *next = piece + 1;
	     column <= LAYOUT_COLUMNS && !next->newline &&
	     (!next->cohesion || next->cohesion > piece->cohesion);
	     next++) {
		column += piece_width(next);
		if (memchr(piece_text(next), '\n', next->token->length))
			break;
	}
	return column > LAYOUT_COLUMNS && column_for(writer, piece) + LAYOUT_TAB < writer->column;
}

static unsigned skip_space(const char **at, const char *end)
{
	unsigned newlines = 0;

	for (; *at < end && isspace((unsigned char)**at); ++*at)
		newlines += **at == '\n';
	return newlines;
}

/* The comments from @at to the piece, and the white space around them. */
static void write_gap(struct writer *writer, const struct piece *piece, const char *at)
{
	const char *end = piece_text(piece);
	bool closes = piece->newline && token_is_one_of(piece->token, " } %: %) ");
	bool wants_blank = piece->blank_line, must_break = false,
	     has_own_line = !writer->out.length;
	bool has_comment = false;
	unsigned newlines;

	while ((newlines = skip_space(&at, end), at < end)) {
		bool is_block = starts_with(at, "/*");
		size_t length =
			is_block ? (size_t)(strstr(at + 2, "*/") + 2 - at) : strcspn(at, "\n");

		while (isspace((unsigned char)at[length - 1]))
			length--;
		if (newlines || !writer->out.length) {
			start_line(writer, column_for(writer, piece) + closes * LAYOUT_TAB,
				   piece->newline && !writer->follows_opening &&
					   (newlines > 1 || wants_blank));
			has_own_line = true;
			wants_blank = writer->follows_opening = false;
		} else {
			put(writer, " ", 1);
		}
		put(writer, at, length);
		at += length;
		must_break = !is_block;
		has_comment = true;
	}
	if (piece->token->kind == TOKEN_END)
		return;
	bool joins_comment = has_comment && has_own_line && !must_break && !newlines && !closes;

	if (!joins_comment && (piece->newline || must_break || (has_own_line && newlines) ||
			       (piece->cohesion && is_too_long(writer, piece))))
		start_line(writer, column_for(writer, piece),
			   piece->newline && !closes && !writer->follows_opening &&
				   (newlines > 1 || wants_blank));
	else if (piece->space || has_comment)
		put(writer, " ", 1);
}

static void write_piece(struct writer *writer, const struct piece *piece)
{
	const struct token *token = piece->token;

	put(writer, piece_text(piece), token->length);
	writer->follows_opening =
		token_is_one_of(token, " { %( %? %: ) else ") && piece[1].indent > piece->indent;
	if (token_is_one_of(token, " ( [ "))
		vec_push(writer->arena, &writer->brackets, writer->column);
	else if (token_is_one_of(token, " ) ] ") && writer->brackets.count)
		writer->brackets.count--;
}

static const char *write_pieces(struct arena *arena, const struct source *source,
				const struct piece *piece)
{
	const char *at = source->text, *newline = strchr(at, '\n');
	const char *mark = starts_with(at, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
	struct writer writer = { .arena = arena,
				 .line_end = newline && newline > at && newline[-1] == '\r' ?
						     "\r\n" :
						     "\n" };

	for (at += strlen(mark);; at = piece_text(piece) + piece->token->length, piece++) {
		write_gap(&writer, piece, at);
		if (piece->token->kind == TOKEN_END)
			break;
		write_piece(&writer, piece);
	}
	start_line(&writer, 0, false);
	return arena_printf(arena, "%s%s", mark, strbuf_finish(&writer.out, arena));
}

/* What -p1 would print; NULL, with the errors recorded, if it does not parse. */
static const char *meaning_of(struct diagnostics *diag, const struct parse_settings *settings,
			      const struct source *source)
{
	unsigned mark = diag_mark(diag);
	const struct unit *unit = parse_source(diag, settings, source);
	STRBUF(text);

	if (diag_error_since(diag, mark))
		return NULL;
	diag_drop_since(diag, mark);
	print_unit(&text, unit);
	return strbuf_finish(&text, diag->arena);
}

/* Arguments, and the macros of tapsets that are not at hand, can be the cause of a syntax error. */
static bool may_parse_elsewhere(const struct token_list *tokens, const struct diagnostic *error)
{
	vec_for_each(token, tokens)
		if (token->kind == TOKEN_ARGUMENT && token->text[0] == '$')
			return true;
	return error->token && error->token->kind == TOKEN_NAME && error->token->text[0] == '@';
}

static bool is_sound(struct diagnostics *diag, const struct token_list *tokens)
{
	struct token_list open = {};
	bool has_conditional = false;

	vec_for_each(token, tokens) {
		if (token->kind == TOKEN_JUNK)
			return diag_error(diag, token, "%s", token->text);
		has_conditional |= token_is(token, "%?");
		if (token_opens(token))
			vec_push(diag->arena, &open, token);
		else if (token_closes(token) && open.count)
			open.count--;
	}
	return has_conditional || !open.count ||
	       diag_error(diag, vec_last(&open), "this '%s' is never closed",
			  vec_last(&open)->text);
}

const char *layout_source(struct diagnostics *diag, const struct parse_settings *settings,
			  const struct source *source)
{
	struct token_list tokens = lex_as_written(diag->arena, source);
	struct parse_settings lenient = *settings;
	struct source laid_out = *source;
	unsigned mark = diag_mark(diag);
	const struct piece *pieces;
	const char *meaning;

	lenient.conditions.guru = true;
	lenient.arguments = placeholder_arguments(diag->arena, &tokens);
	meaning = meaning_of(diag, &lenient, source);
	if (!meaning && !may_parse_elsewhere(&tokens, diag_error_since(diag, mark)))
		return NULL;
	diag_drop_since(diag, mark);
	if (!meaning && !is_sound(diag, &tokens))
		return NULL;
	pieces = layout_plan(diag->arena, &tokens);
	if (!pieces) {
		diag_error(diag, NULL, "%s nests more than %d deep", source->name, NESTING_MAX);
		return NULL;
	}
	laid_out.text = write_pieces(diag->arena, source, pieces);
	laid_out.length = strlen(laid_out.text);
	if (!meaning || streq(meaning, meaning_of(diag, &lenient, &laid_out) ?: ""))
		return laid_out.text;
	diag_drop_since(diag, mark);
	diag_error(diag, NULL,
		   "%s is left as it is, since a macro in it depends on its white space",
		   source->name);
	return NULL;
}
