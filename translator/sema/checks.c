// SPDX-License-Identifier: GPL-2.0-or-later
#include "sema/passes.h"
#include "sema/regex.h"

static bool same_histogram(const struct node *a, const struct node *b)
{
	if (a->op != b->op)
		return false;
	vec_for_each(parameter, &a->list)
		if (parameter->number != b->list.items[parameter_at]->number)
			return false;
	return true;
}

static void note_histogram(struct program *program, struct node *histogram)
{
	struct variable *global = node_base(histogram)->variable;

	if (global->histogram && !same_histogram(global->histogram, histogram)) {
		diag_error(program->diag, histogram->token,
			   "'%s' can have only one kind of histogram", global->name);
		diag_note(program->diag, global->histogram->token, "the other is here");
	}
	global->histogram = global->histogram ?: histogram;
}

static void note_extraction(struct program *program, struct node *extraction)
{
	struct variable *global = node_base(extraction->operand)->variable;

	global->extractors |= 1U << (extraction->op - OP_COUNT);
	if (extraction->op != OP_VARIANCE)
		return;
	if (global->variance && extraction->number != global->variance->number)
		diag_error(program->diag, extraction->token,
			   "'%s' has a @variance with another shift", global->name);
	global->variance = global->variance ?: extraction;
}

static bool accesses(const struct function *function, const struct variable *array, unsigned access)
{
	vec_for_each(use, &function->body.effects.globals)
		if (use.variable == array && use.access & access)
			return true;
	return false;
}

static void check_unchanged(struct program *program, struct node *node,
			    const struct variable *array)
{
	/* Deleting the whole array ends the loop. */
	bool changes = (node->kind == NODE_ASSIGN || node->kind == NODE_DELETE) &&
		       node->left->kind == NODE_INDEX && node_base(node->left)->variable == array;

	if (node->flags & PRAGMA_WRITES)
		changes = node->variable == array;
	if (node->kind == NODE_CALL)
		vec_for_each(function, node->overloads)
			changes |= accesses(function, array, ACCESS_WRITE | ACCESS_AGGREGATE);
	if (changes)
		diag_error(program->diag, node->token, "this changes '%s' during a foreach over it",
			   array->name);
	node_for_each_slot(slot, node)
		check_unchanged(program, *slot, array);
}

static bool is_sorting(struct node *node, const struct variable *array)
{
	return node->kind == NODE_FOREACH && node->flags &&
	       node_base(node->array)->variable == array;
}

/* The functions that one search has measured. One in progress counts as 0. */
struct sort_search {
	const struct variable *array;
	struct arena *arena;
	struct function_list functions;
	struct VEC_OF(unsigned) depths;
};

static unsigned sort_depth(struct sort_search *search, struct node *node);

static unsigned function_sort_depth(struct sort_search *search, struct function *function)
{
	unsigned at = search->functions.count, depth;

	if (!accesses(function, search->array, ACCESS_SORT))
		return 0;
	vec_for_each(known, &search->functions)
		if (known == function)
			return search->depths.items[known_at];
	vec_push(search->arena, &search->functions, function);
	vec_push(search->arena, &search->depths, 0);
	depth = sort_depth(search, function->body.code);
	search->depths.items[at] = depth;
	return depth;
}

/* How many sorted loops over the array can be in progress at once, from @node inward. */
static unsigned sort_depth(struct sort_search *search, struct node *node)
{
	unsigned deepest = 0, depth;

	node_for_each_slot(slot, node) {
		depth = sort_depth(search, *slot);
		deepest = MAX(deepest, depth);
	}
	if (node->kind != NODE_CALL)
		return deepest + is_sorting(node, search->array);
	vec_for_each(function, node->overloads) {
		depth = function_sort_depth(search, function);
		deepest = MAX(deepest, depth);
	}
	return deepest;
}

unsigned sort_level(struct arena *arena, struct node *loop)
{
	struct sort_search search = { node_base(loop->array)->variable, arena };

	return sort_depth(&search, loop->body);
}

static void check_foreach(struct program *program, struct node *loop)
{
	struct variable *array = node_base(loop->array)->variable;

	if (loop->array->kind == NODE_HISTOGRAM && loop->flags &&
	    (loop->flags != SORT_ASCENDING || loop->number))
		diag_remark(program->diag, loop->token,
			    "a loop over a histogram cannot be sorted: it goes up by index");
	if (loop->array->kind == NODE_HISTOGRAM && !array->arity)
		return;
	check_unchanged(program, loop->body, array);
	if (loop->limit)
		check_unchanged(program, loop->limit, array);
	if (loop->op != OP_NONE)
		array->extractors |= 1U << (loop->op - OP_COUNT);
	if (loop->flags && loop->array->kind != NODE_HISTOGRAM)
		array->sort_levels = MAX(array->sort_levels, sort_level(program->arena, loop) + 1);
}

static void check_match(struct program *program, struct node *match)
{
	match->regex = regex_compile(program->arena, match->right->text);
	if (match->regex->error)
		diag_error(program->diag, match->right->token, "bad regular expression: %s",
			   match->regex->error);
	program->regex_steps = MAX(program->regex_steps, match->regex->steps.count);
}

static void check_embedded(struct program *program, const struct node *embedded)
{
	if (embedded_has_tag(embedded, "stable") && !embedded_has_tag(embedded, "pure"))
		diag_error(program->diag, embedded->token,
			   "/* stable */ code must be /* pure */ too");
	vec_for_each(use, &embedded->list)
		if (use->variable->type == TYPE_STATS)
			diag_error(program->diag, embedded->token,
				   "embedded C cannot use the statistics in '%s'", use->text);
}

static void check_node(struct program *program, struct node *node)
{
	if (node->kind == NODE_HISTOGRAM)
		note_histogram(program, node);
	else if (node->kind == NODE_EXTRACT)
		note_extraction(program, node);
	else if (node->kind == NODE_FOREACH)
		check_foreach(program, node);
	else if (node->kind == NODE_EMBEDDED)
		check_embedded(program, node);
	else if (op_is_match(node->op))
		check_match(program, node);
	node_for_each_slot(slot, node)
		check_node(program, *slot);
}

static void note_recursive_sorts(const struct body *body)
{
	vec_for_each(use, &body->effects.globals)
		use.variable->sorted_recursively |=
			body->effects.recurses && use.access & ACCESS_SORT;
}

static void check_argument_writes(struct program *program, const struct handler *handler)
{
	vec_for_each(attachment, &handler->attachments) {
		if (!handler->body.effects.sets_arguments || !attachment.site->why_writes_miss)
			continue;
		diag_error(program->diag, handler->chain.items[0]->token, "%s",
			   attachment.site->why_writes_miss);
		return;
	}
}

void check_program(struct program *program)
{
	vec_for_each(function, &program->functions)
		note_recursive_sorts(&function->body);
	vec_for_each(body, &program->bodies)
		check_node(program, body->code);
	vec_for_each(handler, &program->handlers)
		check_argument_writes(program, handler);
}
