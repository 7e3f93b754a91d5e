// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/printer.h"

#include <inttypes.h>

static void print_list(struct strbuf *out, const char *open, const struct node_list *list,
		       const char *close)
{
	strbuf_puts(out, open);
	vec_for_each(item, list) {
		strbuf_puts(out, item_at ? ", " : "");
		print_expression(out, item);
	}
	strbuf_puts(out, close);
}

/* In parentheses, where that could matter. */
static void print_operand(struct strbuf *out, const char *before, const struct node *node,
			  const char *after)
{
	bool compound = (node->kind >= NODE_UNARY && node->kind <= NODE_ASSIGN) ||
			node->kind == NODE_IN || node->kind == NODE_ADDRESS ||
			(node->kind == NODE_NUMBER && node->number < 0);

	strbuf_printf(out, "%s%s", before, compound ? "(" : "");
	print_expression(out, node);
	strbuf_printf(out, "%s%s", compound ? ")" : "", after);
}

static void print_record(struct strbuf *out, const struct node *node)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct strings names = strings_split(&arena, node->text, "\t");

	strbuf_printf(out, "record(%s", quoted(&arena, names.items[0]));
	vec_for_each(value, &node->list) {
		strbuf_printf(out, ", %s, ", quoted(&arena, names.items[value_at + 1] + 2));
		print_expression(out, value);
	}
	strbuf_putc(out, ')');
}

static void print_print(struct strbuf *out, const struct node *node)
{
	unsigned flags = node->flags;

	if (flags & PRINT_RECORD) {
		print_record(out, node);
		return;
	}
	strbuf_printf(out, "%sprint%s%s(", flags & PRINT_TO_STRING ? "s" : "",
		      flags & PRINT_FORMATTED ? "f" :
		      flags & PRINT_DELIMITED ? "d" :
						"",
		      flags & PRINT_NEWLINE ? "ln" : "");
	if (flags & (PRINT_FORMATTED | PRINT_DELIMITED)) {
		strbuf_quote(out, node->text);
		strbuf_puts(out, node->list.count ? ", " : "");
	}
	print_list(out, "", &node->list, ")");
}

static void print_operation(struct strbuf *out, const struct node *node)
{
	if (node->kind == NODE_ASSIGN && node->flags & ASSIGN_POSTFIX) {
		print_operand(out, "", node->left, node->op == OP_ADD ? "++" : "--");
		return;
	}
	print_operand(out, "", node->left, " ");
	strbuf_printf(out, "%s%s", op_text(node->op),
		      node->kind == NODE_ASSIGN && node->op != OP_AGGREGATE ? "=" : "");
	print_operand(out, " ", node->right, "");
}

void print_expression(struct strbuf *out, const struct node *node)
{
	switch (node->kind) {
	case NODE_NUMBER:
		return strbuf_printf(out, "%" PRId64, node->number);
	case NODE_STRING:
		return strbuf_quote(out, node->text);
	case NODE_VARIABLE:
		return strbuf_puts(out, node->text);
	case NODE_WILDCARD:
		return strbuf_puts(out, "*");
	case NODE_INDEX:
		print_expression(out, node->left);
		return print_list(out, "[", &node->list, "]");
	case NODE_IN:
		print_list(out, "[", &node->list, "] in ");
		return print_expression(out, node->left);
	case NODE_UNARY:
		return print_operand(out, op_text(node->op), node->operand, "");
	case NODE_BINARY:
	case NODE_ASSIGN:
		return print_operation(out, node);
	case NODE_TERNARY:
		print_operand(out, "", node->condition, "");
		print_operand(out, " ? ", node->then, "");
		return print_operand(out, " : ", node->otherwise, "");
	case NODE_PRINT:
		return print_print(out, node);
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		strbuf_puts(out, op_text(node->op));
		print_operand(out, "(", node->operand, "");
		return print_list(out, node->list.count ? ", " : "", &node->list, ")");
	case NODE_EMBEDDED:
		return strbuf_printf(out, "%%{%s%%}", node->text);
	case NODE_CONTEXT:
		return strbuf_printf(out, "$%s", node->text);
	case NODE_MEMBER:
		print_operand(out, "", node->left, "->");
		return strbuf_puts(out, node->text);
	case NODE_ELEMENT:
		print_operand(out, node->left->kind == NODE_VARIABLE ? "(" : "", node->left,
			      node->left->kind == NODE_VARIABLE ? ")" : "");
		return print_operand(out, "[", node->right, "]");
	case NODE_ADDRESS:
		return print_operand(out, "&", node->operand, "");
	case NODE_PRETTY:
		return print_operand(out, "", node->operand, node->number > 1 ? "$$" : "$");
	default:
		strbuf_puts(out, node->flags & INTRINSIC_IS_NAMES ? "tw_names" : node->text);
		return print_list(out, "(", &node->list, ")");
	}
}

static void print_optional(struct strbuf *out, const char *before, const struct node *node)
{
	strbuf_puts(out, before);
	if (node_is_empty(node))
		return;
	if (node->kind == NODE_BLOCK || node->kind == NODE_IF)
		print_statement(out, node, 0);
	else
		print_expression(out, node->kind == NODE_EVALUATE ? node->operand : node);
}

static void print_block(struct strbuf *out, const char *before, const struct node *node, int indent)
{
	struct node *only = (struct node *)node;
	struct node_list statements =
		node->kind == NODE_BLOCK ? node->list : (struct node_list){ &only, 1 };

	strbuf_printf(out, "%s{\n", before);
	vec_for_each(statement, &statements) {
		strbuf_printf(out, "%*s", 2 * (indent + 1), "");
		print_statement(out, statement, indent + 1);
		strbuf_putc(out, '\n');
	}
	strbuf_printf(out, "%*s}", 2 * indent, "");
}

static void print_foreach(struct strbuf *out, const struct node *loop)
{
	const char *sort = loop->flags & SORT_ASCENDING	 ? "+" :
			   loop->flags & SORT_DESCENDING ? "-" :
							   "";

	strbuf_printf(out, "foreach (%s%s[", loop->value ? loop->value->text : "",
		      loop->value ? " = " : "");
	vec_for_each(key, &loop->list)
		strbuf_printf(out, "%s%s%s", key_at ? ", " : "", key->text,
			      loop->number == key_at ? sort : "");
	print_optional(out, "] in ", loop->array);
	if (loop->number == SORT_BY_VALUE)
		strbuf_printf(out, "%s%s%s", loop->op ? " " : "", op_text(loop->op), sort);
	if (loop->limit)
		print_optional(out, " limit ", loop->limit);
}

void print_statement(struct strbuf *out, const struct node *node, int indent)
{
	switch (node->kind) {
	case NODE_BLOCK:
		return print_block(out, "", node, indent);
	case NODE_IF:
		print_optional(out, "if (", node->condition);
		print_block(out, ") ", node->then, indent);
		if (node->otherwise)
			print_block(out, " else ", node->otherwise, indent);
		return;
	case NODE_FOR:
		print_optional(out, "for (", node->start);
		print_optional(out, "; ", node->test);
		print_optional(out, "; ", node->step);
		return print_block(out, ") ", node->body, indent);
	case NODE_FOREACH:
		print_foreach(out, node);
		return print_block(out, ") ", node->body, indent);
	case NODE_TRY:
		print_block(out, "try ", node->attempt, indent);
		print_optional(out, node->message ? " catch (" : " catch", node->message);
		return print_block(out, node->message ? ") " : " ", node->recovery, indent);
	case NODE_DELETE:
		print_optional(out, "delete ", node->operand);
		break;
	case NODE_RETURN:
		print_optional(out, node->operand ? "return " : "return", node->operand);
		break;
	case NODE_NEXT:
	case NODE_BREAK:
	case NODE_CONTINUE:
		strbuf_puts(out, node->kind == NODE_NEXT  ? "next" :
				 node->kind == NODE_BREAK ? "break" :
							    "continue");
		break;
	default:
		print_optional(out, "", node);
	}
	strbuf_putc(out, ';');
}

static void print_components(struct strbuf *out, const struct probe_point *point)
{
	vec_for_each(component, &point->components) {
		strbuf_printf(out, "%s%s", component_at ? "." : "", component.name);
		if (component.argument) {
			print_optional(out, "(", component.argument);
			strbuf_putc(out, ')');
		}
	}
}

const char *point_text(struct arena *arena, const struct probe_point *point)
{
	struct strbuf text = {};

	print_components(&text, point);
	return strbuf_finish(&text, arena);
}

static void print_points(struct strbuf *out, const struct point_list *points)
{
	vec_for_each(point, points) {
		strbuf_puts(out, point_at ? ", " : "");
		print_components(out, point);
		strbuf_puts(out, point->sufficient ? "!" : point->optional ? "?" : "");
		if (point->condition) {
			print_optional(out, " if (", point->condition);
			strbuf_putc(out, ')');
		}
	}
}

static void print_probe(struct strbuf *out, const struct probe *probe)
{
	strbuf_puts(out, "probe ");
	print_points(out, &probe->names);
	strbuf_puts(out, !probe->names.count ? "" : probe->code ? " = " : " += ");
	print_points(out, &probe->points);
	if (probe->code)
		print_block(out, " ", probe->code, 0);
	if (probe->epilogue)
		print_block(out, probe->code ? ", " : " ", probe->epilogue, 0);
	strbuf_putc(out, '\n');
}

static void print_typed_name(struct strbuf *out, const char *name, enum type type)
{
	strbuf_puts(out, name);
	if (type == TYPE_LONG || type == TYPE_STRING)
		strbuf_printf(out, ":%s", type_name(type));
}

static void print_signature(struct strbuf *out, const struct function *function)
{
	print_typed_name(out, function->name, function->type);
	strbuf_puts(out, " (");
	for (unsigned i = 0; i < function->parameter_count; i++) {
		strbuf_puts(out, i ? ", " : "");
		print_typed_name(out, function->body.locals.items[i]->name,
				 function->body.locals.items[i]->type);
	}
	strbuf_putc(out, ')');
}

void print_function(struct strbuf *out, const struct function *function)
{
	strbuf_printf(out, "%sfunction ", function->is_private ? "private " : "");
	print_signature(out, function);
	if (function->priority != (function->unit->source->kind != SOURCE_USER))
		strbuf_printf(out, ":%" PRId64, function->priority);
	if (function_is_embedded(function))
		print_optional(out, " ", function->body.code);
	else
		print_block(out, " ", function->body.code, 0);
	strbuf_putc(out, '\n');
}

void print_unit(struct strbuf *out, const struct unit *unit)
{
	vec_for_each(code, &unit->embedded)
		strbuf_printf(out, "%%{%s%%}\n", code->text);
	vec_for_each(global, &unit->globals) {
		strbuf_printf(out, "%sglobal %s%s", global->is_private ? "private " : "",
			      global->name, global->wraps ? "%" : "");
		if (global->capacity)
			strbuf_printf(out, "[%" PRId64 "]", global->capacity);
		print_optional(out, global->initial ? " = " : "", global->initial);
		strbuf_putc(out, '\n');
	}
	vec_for_each(alias, &unit->aliases)
		print_probe(out, alias);
	vec_for_each(probe, &unit->probes)
		print_probe(out, probe);
	vec_for_each(function, &unit->functions)
		print_function(out, function);
}
