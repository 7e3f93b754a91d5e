// SPDX-License-Identifier: GPL-2.0-or-later
/* The print family. Output goes to the ring unformatted, as a format's number and its arguments. */
#include "emit/emitter.h"
#include "lower/record.h"
#include "runtime/shared/format.h"

/* Gives any print as a printf, with its literal strings moved into the format. */
static const char *as_format(struct arena *arena, const struct node *print,
			     struct node_list *arguments)
{
	struct strbuf format = {};

	if (print->flags & PRINT_FORMATTED) {
		*arguments = print->list;
		return print->text;
	}
	vec_for_each(argument, &print->list) {
		strbuf_puts(&format, argument_at ? replace_all(arena, print->text, "%", "%%") : "");
		if (argument->kind == NODE_STRING) {
			strbuf_puts(&format, replace_all(arena, argument->text, "%", "%%"));
		} else {
			strbuf_puts(&format, argument->type == TYPE_STRING ? "%s" : "%d");
			vec_push(arena, arguments, argument);
		}
	}
	strbuf_puts(&format, print->flags & PRINT_NEWLINE ? "\n" : "");
	return strbuf_finish(&format, arena);
}

static void emit_record(struct coder *coder, unsigned number, const struct node_list *arguments)
{
	struct strings values = emit_operands(coder, arguments, false);
	const char *at = new_name(coder, "tw_o");
	STRBUF(size);

	strbuf_printf(&size, "%u * TW_VARINT_MAX", arguments->count + 1);
	vec_for_each(argument, arguments)
		if (argument->type == TYPE_STRING)
			strbuf_printf(&size, " + tw_string_record_size(%s)",
				      values.items[argument_at]);
	line(coder, "unsigned char *%s = %stw_output_reserve(c, %s);", at,
	     coder->asks_to_act ? "c->restraint == TW_ONLY_READS ? 0 : " : "", size.data);
	open_block(coder, "if (tw_likely(%s)) ", at);
	line(coder, "%s = tw_put_code(%s, TW_RECORD_FORMAT + %s);", at, at,
	     literal(coder, TYPE_LONG, number_literal(coder->arena, number)));
	vec_for_each(argument, arguments)
		line(coder, "%s = tw_put_%s(%s, %s);", at,
		     argument->type == TYPE_STRING ? "string" : "number", at,
		     values.items[argument_at]);
	line(coder, "c->out = %s;", at);
	close_block(coder);
}

/* The values' types settle the kinds that lowering left open. */
static void emit_event(struct coder *coder, const struct node *record)
{
	struct strings parts = strings_split(coder->arena, record->text, "\t"), fields = {};
	const struct program *program = coder->emitter->program;

	vec_for_each(value, &record->list) {
		const char *field = parts.items[value_at + 1];
		bool is_string = value->type == TYPE_STRING;
		int kind = !strchr("?K", field[0]) ? field[0] :
			   !is_string		   ? 'd' :
			   field[0] == 'K'	   ? 'k' :
						     's';

		if (is_string != (kind == 's' || kind == 'k'))
			diag_error(program->diag, value->token,
				   "the field '%s' is of a kind that takes a %s", field + 2,
				   is_string ? "number" : "string");
		vec_push(coder->arena, &fields,
			 arena_printf(coder->arena, "%c %s", kind, field + 2));
	}
	emit_record(coder, record_add_event(program->context, parts.items[0], &fields),
		    &record->list);
}

const char *emit_print(struct coder *coder, struct node *print)
{
	const char *result = print->flags & PRINT_TO_STRING ? new_string(coder) : "0", *format;
	unsigned strings = coder->strings;
	char types[TW_FORMAT_ARGS_MAX + 1] = "";
	struct node_list arguments = {};

	if (print->flags & PRINT_RECORD) {
		emit_event(coder, print);
		coder->strings = strings;
		return result;
	}
	if (print->list.count && print->list.items[0]->kind == NODE_HISTOGRAM) {
		line(coder, "tw_stat_print(c, %s, %s);",
		     emit_statistics(coder, print->list.items[0]->operand), result);
		check_error(coder, print);
		return result;
	}
	format = as_format(coder->arena, print, &arguments);
	tw_format_signature(format, types);
	/* In blocks of their own, the prints of one statement share the stack for their arguments. */
	open_block(coder, "%s", "");
	if (print->flags & PRINT_TO_STRING || strchr(types, 'm'))
		line(coder, "tw_sprintf(c, %s, %s, %s);", result,
		     literal(coder, TYPE_STRING, quoted(coder->arena, format)),
		     emit_value_array(coder, &arguments, false));
	else
		emit_record(coder, probe_add_format(coder->emitter->program->context, format, NULL),
			    &arguments);
	close_block(coder);
	if (strchr(types, 'm'))
		check_error(coder, print);
	coder->strings = strings;
	return result;
}
