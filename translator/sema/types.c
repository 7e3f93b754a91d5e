// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Type inference. Types only ever go from unknown to known, so passes repeat until nothing changes;
 * one more then reports what still disagrees, and another what is still unknown.
 */
#include "runtime/shared/format.h"
#include "sema/passes.h"

#define ROUNDS_MAX 1000

enum stage { STAGE_LEARN, STAGE_CONFLICTS, STAGE_UNKNOWNS };

struct typer {
	struct program *program;
	struct function *function;
	enum stage stage;
	bool changed;
};

static enum type infer(struct typer *typer, struct node *node, enum type wanted);

static const char *described(enum type type)
{
	return type == TYPE_LONG   ? "a number" :
	       type == TYPE_STRING ? "a string" :
	       type == TYPE_STATS  ? "statistics" :
				     "no value";
}

static enum type learn(struct typer *typer, const struct node *at, enum type *known,
		       enum type wanted)
{
	if (*known == TYPE_UNKNOWN && wanted != TYPE_UNKNOWN) {
		*known = wanted;
		typer->changed = true;
	} else if (wanted != TYPE_UNKNOWN && *known != wanted && typer->stage == STAGE_CONFLICTS) {
		bool named = at->kind == NODE_VARIABLE || at->kind == NODE_CALL;

		diag_error(typer->program->diag, at->token,
			   "type mismatch: %s%s%s %s %s, where %s is needed", named ? "'" : "",
			   named ? at->text : "this", named ? "'" : "",
			   at->kind == NODE_VARIABLE ? "holds" : "gives", described(*known),
			   described(wanted));
	}
	return *known;
}

static void refuse(struct typer *typer, const struct node *at, const char *message)
{
	if (typer->stage == STAGE_CONFLICTS)
		diag_error(typer->program->diag, at->token, "%s", message);
}

/* For a place that takes a number or a string, and so far is known to take @wanted. */
static enum type infer_plain(struct typer *typer, struct node *node, enum type wanted)
{
	enum type type = infer(
		typer, node, wanted == TYPE_LONG || wanted == TYPE_STRING ? wanted : TYPE_UNKNOWN);

	if (type == TYPE_STATS) {
		refuse(typer, node,
		       "statistics can be used only with '<<<', delete, and @count and the like");
		return wanted;
	}
	if (wanted == TYPE_STATS)
		refuse(typer, node, "statistics cannot be copied to a variable");
	return wanted ?: type;
}

/* For a place that takes either type, and has to know which. */
static void need_type(struct typer *typer, const struct node *node)
{
	if (typer->stage == STAGE_UNKNOWNS && node->kind == NODE_CALL && node->type == TYPE_UNKNOWN)
		diag_error(typer->program->diag, node->token, "'%s' gives no value of a known type",
			   node->text);
}

static void infer_value(struct typer *typer, struct node *node, enum type *known)
{
	learn(typer, node, known, infer_plain(typer, node, *known));
}

static enum type infer_alike(struct typer *typer, struct node *a, struct node *b, enum type type)
{
	type = infer_plain(typer, b, infer_plain(typer, a, type));
	if (a->type == TYPE_UNKNOWN && type != TYPE_UNKNOWN)
		infer_plain(typer, a, type);
	return type;
}

static bool use_with_keys(struct typer *typer, const struct node *name, int arity)
{
	struct variable *variable = name->variable;

	if (variable->arity == ARITY_UNKNOWN &&
	    (arity || !(variable->wraps || variable->capacity))) {
		variable->arity = arity;
		typer->changed = true;
	}
	if (variable->arity == arity)
		return true;
	if (typer->stage == STAGE_CONFLICTS && (!arity || !variable->arity))
		diag_error(typer->program->diag, name->token,
			   arity ? "'%s' is not an array" : "'%s' is an array, and needs keys here",
			   name->text);
	else if (typer->stage == STAGE_CONFLICTS)
		diag_error(typer->program->diag, name->token,
			   "'%s' has %d key(s) elsewhere, and %d here", name->text, variable->arity,
			   arity);
	return false;
}

static void infer_keys(struct typer *typer, struct node *name, const struct node_list *keys,
		       bool allows_wildcards)
{
	if (!use_with_keys(typer, name, (int)keys->count))
		return;
	vec_for_each(key, keys)
		if (key->kind != NODE_WILDCARD || !allows_wildcards)
			infer_value(typer, key, &name->variable->key_types[key_at]);
}

static void infer_histogram(struct typer *typer, struct node *histogram)
{
	infer(typer, histogram->operand, TYPE_STATS);
}

static enum type infer_index(struct typer *typer, struct node *node, enum type wanted)
{
	if (node->left->kind != NODE_HISTOGRAM) {
		infer_keys(typer, node->left, &node->list, false);
		return learn(typer, node->left, &node->left->variable->type, wanted);
	}
	infer_histogram(typer, node->left);
	if (node->list.count != 1)
		refuse(typer, node, "a histogram takes one index");
	infer(typer, node->list.items[0], TYPE_LONG);
	return TYPE_LONG;
}

static enum type infer_binary(struct typer *typer, struct node *node)
{
	enum type operands =
		node->op == OP_CONCAT || op_is_match(node->op) ? TYPE_STRING : TYPE_LONG;

	infer_alike(typer, node->left, node->right,
		    op_is_comparison(node->op) ? TYPE_UNKNOWN : operands);
	return node->op == OP_CONCAT ? TYPE_STRING : TYPE_LONG;
}

static enum type infer_assignment(struct typer *typer, struct node *node, enum type wanted)
{
	if (node->op == OP_AGGREGATE) {
		infer(typer, node->left, TYPE_STATS);
		return infer(typer, node->right, TYPE_LONG);
	}
	if (node->op != OP_NONE)
		wanted = node->op == OP_CONCAT ? TYPE_STRING : TYPE_LONG;
	wanted = infer_alike(typer, node->left, node->right, wanted);
	need_type(typer, node->right);
	return wanted;
}

static enum type infer_call(struct typer *typer, struct node *call, enum type wanted)
{
	enum type type = TYPE_UNKNOWN;

	if (!call->overloads)
		return type;
	vec_for_each(function, call->overloads) {
		vec_for_each(argument, &call->list)
			infer_value(typer, argument,
				    &function->body.locals.items[argument_at]->type);
		type = type ?: function->type;
	}
	vec_for_each(function, call->overloads)
		if (function->type != TYPE_NONE)
			type = learn(typer, call, &function->type, wanted ?: type);
	return type;
}

static enum type infer_print(struct typer *typer, struct node *print)
{
	char types[TW_FORMAT_ARGS_MAX] = "";

	if (print->flags & PRINT_FORMATTED)
		tw_format_signature(print->text, types);
	vec_for_each(argument, &print->list) {
		enum type type = !types[argument_at]	   ? TYPE_UNKNOWN :
				 types[argument_at] == 's' ? TYPE_STRING :
							     TYPE_LONG;

		if (argument->kind == NODE_HISTOGRAM && print->list.count == 1 &&
		    !(print->flags & PRINT_FORMATTED))
			infer_histogram(typer, argument);
		else
			infer_plain(typer, argument, type);
		need_type(typer, argument);
	}
	return print->flags & PRINT_TO_STRING ? TYPE_STRING : TYPE_LONG;
}

static enum type infer_expression(struct typer *typer, struct node *node, enum type wanted)
{
	switch (node->kind) {
	case NODE_VARIABLE:
		use_with_keys(typer, node, 0);
		return learn(typer, node, &node->variable->type, wanted);
	case NODE_INDEX:
		return infer_index(typer, node, wanted);
	case NODE_IN:
		infer_keys(typer, node->left, &node->list, true);
		return TYPE_LONG;
	case NODE_UNARY:
		infer(typer, node->operand, TYPE_LONG);
		return TYPE_LONG;
	case NODE_BINARY:
		return infer_binary(typer, node);
	case NODE_TERNARY:
		infer(typer, node->condition, TYPE_LONG);
		return infer_alike(typer, node->then, node->otherwise, wanted);
	case NODE_ASSIGN:
		return infer_assignment(typer, node, wanted);
	case NODE_CALL:
		return infer_call(typer, node, wanted);
	case NODE_PRINT:
		return infer_print(typer, node);
	case NODE_EXTRACT:
		infer(typer, node->operand, TYPE_STATS);
		vec_for_each(argument, &node->list)
			infer(typer, argument, TYPE_LONG);
		return TYPE_LONG;
	case NODE_EMBEDDED:
		return embedded_has_tag(node, "string") ? TYPE_STRING : TYPE_LONG;
	case NODE_INTRINSIC:
		/* Its arguments are numbers, except for those that are plainly strings. */
		vec_for_each(argument, &node->list)
			infer(typer, argument,
			      argument->type == TYPE_STRING && !node_reads_memory(node) ?
				      TYPE_STRING :
				      TYPE_LONG);
		return node->type;
	case NODE_WILDCARD:
		refuse(typer, node, "'*' can be a key only with in, delete and foreach");
		return wanted;
	default:
		return node->type;
	}
}

static enum type infer(struct typer *typer, struct node *node, enum type wanted)
{
	enum type type = infer_expression(typer, node, wanted);

	node->type = type;
	if (type != TYPE_UNKNOWN &&
	    !(node->kind == NODE_INDEX && node->left->kind == NODE_VARIABLE))
		learn(typer, node, &type, wanted);
	if (typer->stage == STAGE_UNKNOWNS && type == TYPE_UNKNOWN && node_base(node) &&
	    !node_base(node)->variable->writes)
		diag_error(typer->program->diag, node->token,
			   "'%s' is never assigned, so its type is unknown", node_base(node)->text);
	return node->type;
}

static void infer_foreach(struct typer *typer, struct node *loop)
{
	struct node *array = node_base(loop->array);
	enum type number = TYPE_LONG;

	if (loop->limit)
		infer(typer, loop->limit, TYPE_LONG);
	if (loop->array->kind == NODE_HISTOGRAM) {
		infer_histogram(typer, loop->array);
		if (loop->list.count != 1 || loop->op != OP_NONE)
			refuse(typer, loop,
			       "a loop over a histogram takes one index, and no extractor");
		infer(typer, loop->list.items[0], TYPE_LONG);
	} else {
		infer_keys(typer, array, &loop->list, false);
	}
	if (loop->array->kind == NODE_INDEX)
		infer_keys(typer, array, &loop->array->list, true);
	if (loop->op != OP_NONE)
		learn(typer, array, &array->variable->type, TYPE_STATS);
	if (loop->value)
		infer_value(typer, loop->value,
			    loop->array->kind == NODE_HISTOGRAM ? &number : &array->variable->type);
}

static void infer_statement(struct typer *typer, struct node *node)
{
	switch (node->kind) {
	case NODE_EVALUATE:
		infer(typer, node->operand, TYPE_UNKNOWN);
		return;
	case NODE_FOREACH:
		infer_foreach(typer, node);
		return infer_statement(typer, node->body);
	case NODE_DELETE:
		if (node->operand->kind == NODE_INDEX)
			infer_keys(typer, node->operand->left, &node->operand->list, true);
		return;
	case NODE_RETURN:
		if (node->operand)
			infer_value(typer, node->operand, &typer->function->type);
		else if (typer->function->type != TYPE_UNKNOWN &&
			 typer->function->type != TYPE_NONE)
			refuse(typer, node, "this function gives a value, so it needs one here");
		return;
	default:
		node_for_each_slot(slot, node) {
			if ((*slot)->kind >= NODE_BLOCK)
				infer_statement(typer, *slot);
			else
				infer(typer, *slot,
				      node->kind == NODE_TRY ? TYPE_STRING : TYPE_LONG);
		}
	}
}

static bool returns_value(struct node *node)
{
	if (node->kind == NODE_EMBEDDED)
		return strstr(node->text, "STAP_RETVALUE") || strstr(node->text, "__retvalue") ||
		       (strstr(node->text, "STAP_RETURN") && !strstr(node->text, "STAP_RETURN()"));
	node_for_each_slot(slot, node)
		if (node->kind == NODE_RETURN ||
		    ((*slot)->kind >= NODE_BLOCK && returns_value(*slot)))
			return true;
	return false;
}

static void pass(struct typer *typer)
{
	typer->function = NULL;
	vec_for_each(handler, &typer->program->handlers) {
		unsigned mark = diag_mark(typer->program->diag);

		if (handler->entry.code)
			infer_statement(typer, handler->entry.code);
		infer_statement(typer, handler->body.code);
		if (diag_error_since(typer->program->diag, mark) &&
		    !token_is_users(diag_error_since(typer->program->diag, mark)->token))
			note_alias_chain(typer->program, handler);
	}
	vec_for_each(function, &typer->program->functions) {
		typer->function = function;
		if (!function_is_embedded(function))
			infer_statement(typer, function->body.code);
	}
}

static void settle(struct typer *typer)
{
	unsigned rounds = 0;

	do {
		typer->changed = false;
		pass(typer);
	} while (typer->changed && ++rounds < ROUNDS_MAX);
	if (typer->changed)
		diag_error(
			typer->program->diag, NULL,
			"a type is passed along more than %d variables; give some of them values or annotations",
			ROUNDS_MAX);
}

static void check_known(struct program *program, struct variable *variable)
{
	bool known = variable->type != TYPE_UNKNOWN;
	/* A tapset's array may be filled by code that this script does not use. */
	bool may_guess = variable->storage != STORAGE_GLOBAL ?
				 !variable->reads :
				 variable->unit->source->kind != SOURCE_USER &&
					 (!variable->reads || variable->arity > 0);

	if (variable->type == TYPE_STATS && variable->storage != STORAGE_GLOBAL)
		return report_not_global(program, variable->token, variable->name);
	if (!known && may_guess)
		known = (variable->type = TYPE_LONG);
	if (variable->arity == ARITY_UNKNOWN && !variable->wraps && !variable->capacity)
		variable->arity = 0;
	for (int i = 0; i < variable->arity; i++)
		known &= variable->key_types[i] != TYPE_UNKNOWN;
	if (!known || variable->arity == ARITY_UNKNOWN)
		diag_error(program->diag, variable->token,
			   "the type of '%s' cannot be worked out from its uses", variable->name);
}

static void check_arities_in(struct typer *typer, struct node *node, bool may_be_whole)
{
	bool is_keyed =
		node->kind == NODE_INDEX || node->kind == NODE_IN || node->kind == NODE_FOREACH;
	struct node *name = is_keyed ? node->left : node;

	if (name->kind == NODE_VARIABLE && name->variable && is_scripts_global(name->variable) &&
	    (is_keyed || !may_be_whole))
		use_with_keys(typer, name, is_keyed ? (int)node->list.count : 0);
	node_for_each_slot(slot, node)
		check_arities_in(
			typer, *slot,
			node->kind == NODE_EMBEDDED ||
				(slot == node->child && (is_keyed || node->kind == NODE_DELETE)));
}

void check_arities(struct program *program)
{
	struct typer typer = { .program = program, .stage = STAGE_CONFLICTS };

	vec_for_each(body, &program->bodies)
		check_arities_in(&typer, body->code, false);
}

void infer_early_types(struct program *program)
{
	struct typer typer = { program };
	const struct diagnostic *error;
	unsigned mark;

	settle(&typer);
	mark = diag_mark(program->diag);
	typer.stage = STAGE_CONFLICTS;
	pass(&typer);
	/* A tapset may disagree with itself in branches that exclude each other. */
	error = diag_error_since(program->diag, mark);
	if (error && !token_is_users(error->token))
		diag_drop_since(program->diag, mark);
}

void infer_types(struct program *program, bool report)
{
	struct typer typer = { program };

	settle(&typer);
	if (!report)
		return;
	for (typer.stage = STAGE_CONFLICTS; typer.stage <= STAGE_UNKNOWNS && !program->diag->errors;
	     typer.stage++)
		pass(&typer);
	if (program->diag->errors)
		return;
	vec_for_each(global, &program->globals)
		check_known(program, global);
	vec_for_each(body, &program->bodies)
		vec_for_each(local, &body->locals)
			check_known(program, local);
	vec_for_each(function, &program->functions)
		if (function->type == TYPE_UNKNOWN && returns_value(function->body.code))
			function->type = TYPE_LONG;
	typer.stage = STAGE_LEARN;
	settle(&typer);

	vec_for_each(function, &program->functions)
		function->type = function->type ?: TYPE_NONE;
}
