// SPDX-License-Identifier: GPL-2.0-or-later
/* Lines, names and literals of the generated C. */
#include <inttypes.h>

#include "emit/emitter.h"

#define INDENT_MAX 24

static void add_line(struct coder *coder, const char *ending, const char *format, va_list args)
{
	for (int i = 0; i < MIN(coder->indent, INDENT_MAX); i++)
		strbuf_putc(&coder->code, '\t');
	strbuf_vprintf(&coder->code, format, args);
	strbuf_puts(&coder->code, ending);
}

void line(struct coder *coder, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_line(coder, "\n", format, args);
	va_end(args);
}

void open_block(struct coder *coder, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_line(coder, "{\n", format, args);
	va_end(args);
	coder->indent++;
}

void close_block(struct coder *coder)
{
	coder->indent--;
	line(coder, "}");
}

void open_action(struct coder *coder, bool acts)
{
	if (acts && coder->asks_to_act)
		open_block(coder, "if (tw_may_act(c)) ");
}

void close_action(struct coder *coder, bool acts)
{
	if (acts && coder->asks_to_act)
		close_block(coder);
}

const char *new_name(struct coder *coder, const char *prefix)
{
	return arena_printf(coder->arena, "%s%u", prefix, coder->next_name++);
}

const char *new_number(struct coder *coder, const char *format, ...)
{
	const char *name = new_name(coder, "tw_n");
	va_list args;

	va_start(args, format);
	line(coder, "long %s = %s;", name, arena_vprintf(coder->arena, format, args));
	va_end(args);
	return name;
}

const char *new_string(struct coder *coder)
{
	coder->own.strings = MAX(coder->own.strings, coder->strings + 1);
	return arena_printf(coder->arena, "(tw_frame + TW_FRAME_SIZE(%u, %u))", coder->strings++,
			    coder->own.numbers);
}

/* An error in the standard library is reported where the script led to it. */
const char *place_of(struct coder *coder, const struct token *token)
{
	token = token_origin(token);
	if (token->source->kind == SOURCE_STANDARD)
		token = coder->handler && coder->handler->probe->unit->source->kind !=
						  SOURCE_STANDARD ?
				coder->handler->probe->token :
				NULL;
	return token ? literal(coder, TYPE_STRING,
			       quoted(coder->arena, token_place(coder->arena, token))) :
		       "0";
}

void check_error(struct coder *coder, const struct node *at)
{
	coder->may_fail = true;
	line(coder, "TW_CHECK(%s, %s);", coder->on_error, place_of(coder, at->token));
}

const char *number_literal(struct arena *arena, int64_t number)
{
	if (number == INT64_MIN)
		return "(-9223372036854775807L - 1)";
	return arena_printf(arena, number < 0 ? "(%" PRId64 "L)" : "%" PRId64 "L", number);
}

const char *string_literal(struct emitter *emitter, const char *text)
{
	const char *kept =
		arena_strndup(emitter->arena, text, strnlen(text, emitter->string_size - 1));

	return arena_printf(emitter->arena, "TW_LITERAL(%s)", quoted(emitter->arena, kept));
}

const char *global_name(struct arena *arena, const struct variable *global)
{
	return arena_printf(arena, "tw_g%u_%s", global->number,
			    replace_all(arena, global->name, "$", "_"));
}

const char *variable_storage(struct coder *coder, const struct variable *variable)
{
	if (variable->storage != STORAGE_GLOBAL)
		return table_get(&coder->storage, variable->name);
	return global_name(coder->arena, variable);
}

void store(struct coder *coder, enum type type, const char *target, const char *value)
{
	line(coder, type == TYPE_STRING ? "tw_string_copy(%s, %s);" : "%s = %s;", target, value);
}

/* The compiler's complaints about a user's C point into their script. */
const char *embedded_code(struct arena *arena, const struct node *node)
{
	const struct token *token = node->token;

	if (token->source->kind == SOURCE_STANDARD)
		return node->text;
	return arena_printf(arena, "\n#line %u %s\n%*s%s\n", token->line,
			    quoted(arena, token->source->name), (int)token->column + 1, "",
			    node->text);
}
