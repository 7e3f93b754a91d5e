// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A lasting string is a literal, or a name that the module holds. It is passed by its address, which
 * also identifies it: a local that holds only such strings is a pointer.
 */
#include "emit/emitter.h"

#define LASTING_INTRINSIC_SIZE 32

void check_names_fit(struct emitter *emitter)
{
	size_t longest = LASTING_INTRINSIC_SIZE - 1;

	vec_for_each(handler, &emitter->program->handlers)
		vec_for_each(attachment, &handler->attachments) {
			const char *names[] = { attachment.name, attachment.site->point,
						attachment.site->function };

			for (size_t i = 0; i < ARRAY_SIZE(names); i++)
				longest = MAX(longest, strlen(names[i] ?: ""));
		}
	emitter->names_fit = (int64_t)longest < emitter->string_size;
}

/* The expression in C that a standard function does nothing but return; or NULL. */
static const struct node *lasting_result(const struct node *call)
{
	const struct function *function = call->overloads->items[0];
	const struct node *code = function->body.code;

	if (call->overloads->count > 1 || function->unit->source->kind != SOURCE_STANDARD)
		return NULL;
	if (code->kind == NODE_BLOCK && code->list.count == 1)
		code = code->list.items[0];
	return code->kind == NODE_RETURN && code->operand && code->operand->kind == NODE_EMBEDDED &&
			       embedded_has_tag(code->operand, "lasting") ?
		       code->operand :
		       NULL;
}

static bool is_lasting_value(const struct coder *coder, const struct node *node)
{
	switch (node->kind) {
	case NODE_STRING:
		return true;
	case NODE_TERNARY:
		return is_lasting_value(coder, node->then) &&
		       is_lasting_value(coder, node->otherwise);
	case NODE_INTRINSIC:
		return coder->emitter->names_fit && (node->flags & INTRINSIC_LASTING);
	case NODE_CALL:
		return coder->emitter->names_fit && lasting_result(node);
	default:
		return false;
	}
}

static void mark_changing(struct coder *coder, const struct node *node)
{
	if (node && node->kind == NODE_VARIABLE)
		table_put(coder->arena, &coder->changing, node->variable->name, node->variable);
}

void find_changing_locals(struct coder *coder, struct node *node)
{
	if (node->kind == NODE_DELETE ||
	    (node->kind == NODE_ASSIGN &&
	     (node->op != OP_NONE || !is_lasting_value(coder, node->right))))
		mark_changing(coder, node->child[0]);
	node_for_each_slot(slot, node) {
		if (node->kind == NODE_FOREACH || node->kind == NODE_TRY)
			mark_changing(coder, *slot);
		find_changing_locals(coder, *slot);
	}
}

bool is_lasting_local(const struct coder *coder, const struct variable *variable)
{
	return variable->storage == STORAGE_LOCAL && variable->type == TYPE_STRING &&
	       !table_get(&coder->changing, variable->name);
}

bool is_lasting(const struct coder *coder, const struct node *node)
{
	return node->kind == NODE_VARIABLE ? is_lasting_local(coder, node->variable) :
					     is_lasting_value(coder, node);
}

const char *emit_lasting_call(struct coder *coder, const struct node *node)
{
	const char *result = new_name(coder, "tw_s");

	coder->emitter->pads_names |= node->kind == NODE_CALL;
	if (node->kind == NODE_CALL)
		line(coder, "const char *%s = %s;", result, lasting_result(node)->text);
	else
		line(coder, "const char *%s = %s_lasting(c);", result, node->text);
	return result;
}
