// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/fields.h"

#include "lower/names.h"
#include "lower/operators.h"
#include "lower/place.h"
#include "probes/tracepoint/c_type.h"

#define HEADER "sources/event_fields.h"

struct field_use {
	struct probe_context *context;
	const struct event *event;
	const struct event_field *field;
	const struct token *at;
};

static struct node *field_call(const struct field_use *use, const char *name, enum type type)
{
	const struct tw_record_step *step = &use->field->step;
	struct arena *arena = use->context->arena;

	return node_new(arena, NODE_INTRINSIC, use->at, .type = type,
			.flags = INTRINSIC_MAY_FAIL | INTRINSIC_FIELDS, .text = name,
			.header = HEADER,
			.list = nodes(arena, node_number(arena, use->at, step->offset),
				      node_number(arena, use->at, step->size),
				      node_number(arena, use->at, step->storage)));
}

static struct node *field_number(const struct field_use *use)
{
	struct node *word = field_call(use, "tw_field_number", TYPE_LONG);

	return use->field->step.is_signed ? extract_bits(use->context->arena, word, 0,
							 8UL * use->field->step.size, true) :
					    word;
}

static struct node *field_string(const struct field_use *use)
{
	return field_call(use,
			  use->field->step.kind == TW_STEP_TEXT ? "tw_field_string" :
								  "tw_field_pointed_string",
			  TYPE_STRING);
}

/* The format file has the last word on sizes and signs. */
static struct ctype *type_of_field(const struct event *event, const struct event_field *field)
{
	struct arena *arena = event->context->arena;
	bool is_array = field->step.kind == TW_STEP_ARRAY;
	uint64_t size = is_array ? field->step.element_size : field->step.size;
	struct ctype *known = event_c_type(event, field->type_name), *type;

	if (field_is_string(field))
		return arena_new(arena, struct ctype, .kind = CTYPE_STRING, .name = "string");
	if (known && ctype_is_record(known) && known->size == field->step.size &&
	    !field->step.storage)
		return known;
	if (known && known->size == size && ctype_is_scalar(known))
		type = arena_copy(arena, known, sizeof(*known));
	else
		type = arena_new(arena, struct ctype, .kind = CTYPE_INTEGER,
				 .name = is_array ? "u8" : field->type_name, .size = size);
	if (!is_array) {
		type->is_signed = field->step.is_signed;
		return type;
	}
	type->is_char = false;
	return arena_new(arena, struct ctype, .kind = CTYPE_ARRAY,
			 .name = arena_printf(arena, "%s[]", type->name),
			 .size = field->step.storage ? 0 : field->step.size,
			 .count = field->step.storage ? 0 : field->step.size / size,
			 .target = type);
}

static struct node *lower_shown(const struct field_use *use, const struct event_expression *shown,
				enum type type);

static struct node *lower_arithmetic(const struct field_use *use,
				     const struct event_expression *shown)
{
	static const enum op ops[EXPR_OPS] = {
		[EXPR_ADD] = OP_ADD,
		[EXPR_SUBTRACT] = OP_SUBTRACT,
		[EXPR_MULTIPLY] = OP_MULTIPLY,
		[EXPR_DIVIDE] = OP_DIVIDE,
		[EXPR_REMAINDER] = OP_REMAINDER,
		[EXPR_SHIFT_LEFT] = OP_SHIFT_LEFT,
		[EXPR_SHIFT_RIGHT] = OP_SHIFT_RIGHT,
		[EXPR_SHIFT_RIGHT_UNSIGNED] = OP_SHIFT_RIGHT_UNSIGNED,
		[EXPR_AND] = OP_BIT_AND,
		[EXPR_OR] = OP_BIT_OR,
		[EXPR_XOR] = OP_BIT_XOR,
		[EXPR_EQUAL] = OP_EQUAL,
		[EXPR_LESS] = OP_LESS,
	};
	struct arena *arena = use->context->arena;
	struct node *left = lower_shown(use, shown->operands.items[0], TYPE_LONG);
	struct node *right = lower_shown(use, shown->operands.items[1], TYPE_LONG);

	if (!left || !right)
		return NULL;
	if (ops[shown->op])
		return node_binary(arena, ops[shown->op], left, right);
	if (shown->op == EXPR_AS_SIGNED || shown->op == EXPR_AS_UNSIGNED)
		return extract_bits(arena, left, 0, 8 * right->number, shown->op == EXPR_AS_SIGNED);
	if (shown->op == EXPR_LESS_UNSIGNED)
		return node_binary(arena, OP_LESS, add_offset(arena, left, INT64_MIN),
				   add_offset(arena, right, INT64_MIN));
	return intrinsic(arena, use->at, "tw_divide_unsigned", INTRINSIC_MAY_FAIL,
			 nodes(arena, left, right,
			       node_number(arena, use->at, shown->op == EXPR_REMAINDER_UNSIGNED)));
}

static struct node *lower_names(const struct field_use *use, const struct event_expression *shown)
{
	const struct expression_list *rows = &shown->operands.items[1]->operands;
	struct node *value = lower_shown(use, shown->operands.items[0], TYPE_LONG);
	struct arena *arena = use->context->arena;
	struct enumerators names = {};

	for (unsigned i = 0; i < rows->count; i += 2)
		vec_push(arena, &names,
			 (struct enumerator){ .name = rows->items[i + 1]->text,
					      .value = rows->items[i]->number });
	if (!value)
		return NULL;
	if (shown->op == EXPR_NAME)
		return name_of_value(arena, &names, value, TW_UNNAMED_HEX);
	return names_of_flags(arena, &names, value, shown->operands.items[2]->text ?: "");
}

/* The kernel's printf does the work, on the whole field. */
static struct node *lower_notation(const struct field_use *use,
				   const struct event_expression *shown)
{
	const struct event_expression *operand = shown->operands.items[0];
	const char *notation = shown->operands.items[1]->text;
	bool is_whole = (operand->op == EXPR_ARRAY || operand->op == EXPR_BYTES_OF) &&
			operand->operands.items[0]->op == EXPR_FIELD;
	struct arena *arena = use->context->arena;
	struct node *call, *word;

	if (is_whole && strchr("IiMmU", *notation)) {
		call = field_call(use, "tw_field_notation", TYPE_STRING);
	} else if (strchr("sSe", *notation) && (word = lower_shown(use, operand, TYPE_LONG))) {
		call = field_call(use, "tw_word_notation", TYPE_STRING);
		call->list = nodes(arena, word);
	} else {
		return NULL;
	}
	vec_push(arena, &call->list, node_string(arena, use->at, notation));
	return call;
}

/* NULL, with no error, if a handler cannot work it out. */
static struct node *lower_shown(const struct field_use *use, const struct event_expression *shown,
				enum type type)
{
	struct event_expression *const *operands = shown->operands.items;
	struct arena *arena = use->context->arena;
	struct node *parts[3];

	if (shown->op == EXPR_CHOOSE || (shown->op == EXPR_JOIN && type == TYPE_STRING)) {
		vec_for_each(operand, &shown->operands) {
			parts[operand_at] = lower_shown(
				use, operand,
				shown->op == EXPR_CHOOSE && !operand_at ? TYPE_LONG : type);
			if (!parts[operand_at])
				return NULL;
		}
		return shown->op == EXPR_JOIN ?
			       node_binary(arena, OP_CONCAT, parts[0], parts[1]) :
			       node_new(arena, NODE_TERNARY, use->at, .condition = parts[0],
					.then = parts[1], .otherwise = parts[2]);
	}
	if (type == TYPE_LONG && shown->op == EXPR_NUMBER)
		return node_number(arena, use->at, shown->number);
	if (type == TYPE_LONG && shown->op == EXPR_FIELD)
		return field_number(use);
	if (type == TYPE_LONG)
		return expression_is_arithmetic(shown->op) ? lower_arithmetic(use, shown) : NULL;
	if (shown->op == EXPR_TEXT || shown->op == EXPR_NUMBER)
		return node_string(arena, use->at, shown->text ?: "(null)");
	if (shown->op == EXPR_NAME || shown->op == EXPR_FLAGS)
		return lower_names(use, shown);
	return shown->op == EXPR_NOTATION && operands[1]->text ? lower_notation(use, shown) : NULL;
}

static struct node *field_text(const struct field_use *use)
{
	if (field_is_string(use->field))
		return field_string(use);
	return use->field->shown ? lower_shown(use, use->field->shown, TYPE_STRING) : NULL;
}

static struct place place_of_field(const struct field_use *use)
{
	struct place place = { .kind = PLACE_VALUE,
			       .type = type_of_field(use->event, use->field),
			       .text = field_text(use),
			       .is_copy = true };

	if (field_is_string(use->field)) {
		place.node = field_string(use);
	} else if (ctype_is_scalar(place.type)) {
		place.node = field_number(use);
	} else {
		place.kind = PLACE_MEMORY;
		place.node = field_call(use, "tw_field_address", TYPE_LONG);
	}
	return place;
}

static bool is_argument(const struct tracepoint *tracepoint, const char *name)
{
	vec_for_each(argument, &tracepoint->arguments)
		if (streq(argument.name, name))
			return true;
	return false;
}

void list_fields(struct probe_context *context, const struct site *site,
		 struct site_variables *variables)
{
	struct tracepoint *tracepoint = (struct tracepoint *)site->data;
	const struct event *event = tracepoint_event(context, tracepoint);

	for (unsigned i = 0; event && i < event->fields.count; i++) {
		const struct event_field *field = &event->fields.items[i];

		if (field->step.kind != TW_STEP_GLOBAL)
			vec_push(context->arena, variables,
				 (struct site_variable){
					 .name = field->name,
					 .type = type_of_field(event, field),
					 .role = ROLE_FIELD,
					 .is_hidden = is_argument(tracepoint, field->name),
					 .data = arena_new(context->arena, struct field_use,
							   .context = context, .event = event,
							   .field = field) });
	}
}

bool locate_field(const struct site_variable *variable, const struct token *at, struct place *place)
{
	struct field_use use = *(const struct field_use *)variable->data;

	use.at = at;
	*place = place_of_field(&use);
	return true;
}

static bool find_named(struct lowering *lowering, const struct node *node, struct field_use *use)
{
	struct probe_context *context = lowering->context;
	const struct site *site = lowering->site;
	const char *name = node->list.items[0]->text;
	struct strings names = {};

	if (!site || !site->kind.event)
		return diag_error(context->diag, node->token, "%s is for tracepoints", node->text);
	*use = (struct field_use){ .context = context,
				   .event = tracepoint_event(context,
							     (struct tracepoint *)site->data),
				   .at = node->token };
	if (!use->event)
		return diag_error(context->diag, node->token,
				  "%s has no event in ftrace, and so no fields", site->point);
	use->field = event_find_field(use->event, name);
	if (use->field)
		return true;
	vec_for_each(field, &use->event->fields)
		vec_push(context->arena, &names, field.name);
	diag_error(context->diag, node->token, "%s has no field '%s'", site->point, name);
	diag_suggest(context->diag, name, &names);
	return false;
}

static bool locate_named(struct lowering *lowering, struct node *node, struct place *place)
{
	struct field_use use;

	if (!find_named(lowering, node, &use))
		return false;
	*place = place_of_field(&use);
	return true;
}

static struct node *evaluate_length(struct lowering *lowering, struct node *node)
{
	struct arena *arena = lowering->context->arena;
	struct field_use use;

	if (!find_named(lowering, node, &use))
		return NULL;
	if (use.field->step.kind == TW_STEP_ARRAY)
		return node_binary(arena, OP_DIVIDE, field_call(&use, "tw_field_size", TYPE_LONG),
				   node_number(arena, node->token, use.field->step.element_size));
	diag_error(lowering->context->diag, node->token, "the field '%s' is not an array",
		   use.field->name);
	return NULL;
}

const struct at_operator field_operator = { .name = "@field",
					    .arguments = "s",
					    .locate = locate_named };
const struct at_operator field_length_operator = { .name = "@field_length",
						   .arguments = "s",
						   .evaluate = evaluate_length };
