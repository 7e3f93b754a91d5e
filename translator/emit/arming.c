// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The conditions by which the runtime takes hooks out of the kernel. Putting one back takes
 * milliseconds, so only conditions that timers and procfs files switch are used: one that a traced
 * event switches must see the very next event.
 */
#include "emit/emitter.h"

static bool is_switched_by_events(const struct program *program, const struct variable *global)
{
	vec_for_each(handler, &program->handlers) {
		const struct body *bodies[] = { &handler->body, &handler->entry };

		if (handler_is_exclusive(handler) ||
		    handler->attachments.items[0].site->hook->is_scripts_own)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(bodies); i++)
			vec_for_each(use, &bodies[i]->effects.globals)
				if (use.variable == global && use.access & ACCESS_WRITE)
					return true;
	}
	return false;
}

static bool can_be_followed(struct emitter *emitter, struct node *node)
{
	if (node->kind == NODE_VARIABLE) {
		const struct variable *variable = node->variable;
		const char *name = global_name(emitter->arena, variable);

		if (variable->storage != STORAGE_GLOBAL)
			return false;
		if (!table_get(&emitter->followed_globals, name))
			table_put(emitter->arena, &emitter->followed_globals, name,
				  is_switched_by_events(emitter->program, variable) ? "" : name);
		return *(const char *)table_get(&emitter->followed_globals, name);
	}
	node_for_each_slot(slot, node)
		if (!can_be_followed(emitter, *slot))
			return false;
	return true;
}

const char *emit_arming_test(struct emitter *emitter, const struct handler *handler)
{
	struct coder coder = {
		.emitter = emitter, .arena = emitter->arena, .body = &handler->body, .indent = 1
	};
	const struct node *code = handler->body.code;

	if (code->kind != NODE_BLOCK)
		return NULL;
	vec_for_each(guard, &code->list) {
		if (guard->kind != NODE_IF || !(guard->flags & IF_IS_PROBE_CONDITION) ||
		    !reads_only_numbers(guard->condition))
			break;
		if (can_be_followed(emitter, guard->condition))
			line(&coder, "if (%s) return 0;",
			     emit_expression(&coder, guard->condition));
	}
	if (!coder.code.length)
		return NULL;
	line(&coder, "return 1;");
	return strbuf_finish(&coder.code, emitter->arena);
}
