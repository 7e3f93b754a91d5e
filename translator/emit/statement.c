// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/emitter.h"

/* The standard library's code is charged only for its loops, as if it were built in. */
static void spend(struct coder *coder, const struct node *node, bool is_round)
{
	if (!coder->counts_statements ||
	    (!is_round && token_origin(node->token)->source->kind == SOURCE_STANDARD))
		return;
	coder->may_fail = true;
	line(coder, "TW_SPEND(1, %s, %s);", coder->on_error, place_of(coder, node->token));
}

static bool loop_is_charged(const struct coder *coder, const struct node *loop)
{
	/* Printing the unread globals is bounded by their sizes, and must not be cut short. */
	return loop->kind == NODE_FOR || coder->function ||
	       loop->token->source->kind != SOURCE_STANDARD;
}

static bool calls_a_script_function(struct node *node)
{
	if (node->kind == NODE_CALL)
		vec_for_each(function, node->overloads)
			if (function->unit->source->kind != SOURCE_STANDARD)
				return true;
	node_for_each_slot(slot, node)
		if (calls_a_script_function(*slot))
			return true;
	return false;
}

/* A test or a loop's start is free, unless calls could multiply through it. */
static void spend_for_calls(struct coder *coder, const struct node *statement, struct node *part)
{
	if (part && calls_a_script_function(part))
		spend(coder, statement, false);
}

static void emit_nested(struct coder *coder, struct node *node)
{
	bool held = coder->holds_locks;

	emit_statement(coder, node);
	close_block(coder);
	coder->holds_locks = held;
}

bool reads_only_numbers(struct node *node)
{
	if (node->type != TYPE_LONG ||
	    (node->kind != NODE_NUMBER && node->kind != NODE_VARIABLE && node->kind != NODE_UNARY &&
	     node->kind != NODE_BINARY) ||
	    node->op == OP_DIVIDE || node->op == OP_REMAINDER ||
	    (node->kind == NODE_VARIABLE && node->variable->is_spread))
		return false;
	node_for_each_slot(slot, node)
		if (!reads_only_numbers(*slot))
			return false;
	return true;
}

/* A probe that is switched off takes no lock. One that is on asks again, under its locks. */
static void leave_early_if_off(struct coder *coder, struct node *guard)
{
	if (coder->locks.count && !coder->holds_locks && reads_only_numbers(guard->condition))
		line(coder, "if (%s) goto out;", emit_expression(coder, guard->condition));
}

static void emit_if(struct coder *coder, struct node *node)
{
	unsigned strings = coder->strings;

	if (node->flags & IF_IS_PROBE_CONDITION)
		leave_early_if_off(coder, node);
	lock_if_needed(coder, node->condition);
	spend_for_calls(coder, node, node->condition);
	open_block(coder, "if (%s) ", emit_expression(coder, node->condition));
	coder->strings = strings;
	emit_nested(coder, node->then);
	if (node_is_empty(node->otherwise))
		return;
	open_block(coder, "else ");
	emit_nested(coder, node->otherwise);
}

void emit_loop_body(struct coder *coder, struct node *loop, const char *done)
{
	const char *on_break = coder->on_break, *on_continue = coder->on_continue;

	coder->on_break = done;
	coder->on_continue = new_name(coder, "tw_continue");
	if (loop_is_charged(coder, loop))
		spend(coder, loop, true);
	open_block(coder, "%s", "");
	emit_nested(coder, loop->body);
	line(coder, "%s:;", coder->on_continue);
	coder->on_break = on_break;
	coder->on_continue = on_continue;
}

static void emit_for(struct coder *coder, struct node *loop)
{
	const char *done = new_name(coder, "tw_break");

	if (loop->start)
		emit_statement(coder, loop->start);
	spend_for_calls(coder, loop, loop->test);
	open_block(coder, "for (;;) ");
	if (loop->test)
		line(coder, "if (!%s) break;", emit_expression(coder, loop->test));
	emit_loop_body(coder, loop, done);
	if (loop->step)
		emit_statement(coder, loop->step);
	close_block(coder);
	line(coder, "%s:;", done);
}

static void emit_try(struct coder *coder, struct node *node)
{
	const char *outer = coder->on_error, *caught = new_name(coder, "tw_caught");

	coder->on_error = caught;
	open_block(coder, "%s", "");
	emit_nested(coder, node->attempt);
	coder->on_error = outer;
	open_block(coder, "if (0) ");
	line(coder, "%s:", caught);
	if (coder->body->effects.aborts) {
		coder->may_fail = true;
		line(coder, "if (c->last_error == tw_aborted) goto %s;", outer);
	}
	line(coder, "tw_catch(c, %s);",
	     node->message ? variable_storage(coder, node->message->variable) : "0");
	emit_nested(coder, node->recovery);
}

static void emit_simple(struct coder *coder, struct node *node)
{
	spend(coder, node, false);
	if (node->kind == NODE_DELETE)
		emit_delete(coder, node->operand);
	else if (node->kind == NODE_EVALUATE && !emit_spread_addition(coder, node))
		emit_expression(coder, node->operand);
	else if (node->kind == NODE_RETURN && node->operand)
		store(coder, node->operand->type, "tw_result",
		      emit_expression(coder, node->operand));
	if (node->kind == NODE_RETURN)
		line(coder, "goto out;");
}

void emit_statement(struct coder *coder, struct node *node)
{
	unsigned strings = coder->strings;

	if (emit_as_piece(coder, node))
		return;
	if (coder->emitter->logs_execution && node->kind != NODE_BLOCK &&
	    token_origin(node->token)->source->kind != SOURCE_STANDARD)
		line(coder, "tw_log_execution(c, %s);", place_of(coder, node->token));
	if (node->kind != NODE_BLOCK && node->kind != NODE_IF)
		lock_if_needed(coder, node);
	switch (node->kind) {
	case NODE_BLOCK:
		vec_for_each(statement, &node->list)
			emit_statement(coder, statement);
		break;
	case NODE_IF:
		emit_if(coder, node);
		break;
	case NODE_FOR:
		emit_for(coder, node);
		break;
	case NODE_FOREACH:
		spend_for_calls(coder, node, node->array);
		spend_for_calls(coder, node, node->limit);
		emit_foreach(coder, node);
		break;
	case NODE_TRY:
		emit_try(coder, node);
		break;
	case NODE_NEXT:
		line(coder, "%sgoto out;", coder->function ? "c->try_next = 1; " : "");
		break;
	case NODE_BREAK:
	case NODE_CONTINUE:
		line(coder, "goto %s;",
		     node->kind == NODE_BREAK ? coder->on_break : coder->on_continue);
		break;
	default:
		/* A block of its own lets the compiler reuse the stack of its temporaries. */
		open_block(coder, "%s", "");
		emit_simple(coder, node);
		close_block(coder);
	}
	coder->strings = strings;
}
