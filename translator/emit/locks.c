// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A handler takes all its locks together, just before the first statement that needs one, and
 * keeps them to its end. tw_held counts those that it has.
 */
#include <stdlib.h>

#include "emit/emitter.h"

static int compare_order(const void *a, const void *b)
{
	return (int)((const struct global_access *)a)->variable->number -
	       (int)((const struct global_access *)b)->variable->number;
}

void plan_locks(struct coder *coder)
{
	if (handler_is_exclusive(coder->handler)) {
		emit_settling(coder);
		return;
	}
	vec_for_each(use, &coder->body->effects.globals)
		if (lock_mode_for(&use) != LOCKS_NONE)
			vec_push(coder->arena, &coder->locks, use);
	if (!coder->locks.count)
		return;
	qsort(coder->locks.items, coder->locks.count, sizeof(*coder->locks.items), compare_order);
	line(coder, "int tw_held = 0;");
}

static bool is_locked(const struct coder *coder, const struct variable *variable)
{
	vec_for_each(use, &coder->locks)
		if (use.variable == variable)
			return true;
	return false;
}

static bool needs_locks(const struct coder *coder, struct node *node)
{
	if (node->kind == NODE_VARIABLE)
		return is_locked(coder, node->variable);
	if (node->kind == NODE_CALL)
		vec_for_each(function, node->overloads)
			vec_for_each(use, &function->body.effects.globals)
				if (is_locked(coder, use.variable))
					return true;
	node_for_each_slot(slot, node)
		if (needs_locks(coder, *slot))
			return true;
	return false;
}

static const char *lock_call(struct coder *coder, const struct global_access *use)
{
	static const char *const modes[] = { [LOCKS_READ] = "read",
					     [LOCKS_WRITE] = "write",
					     [LOCKS_OWN_CPU] = "own",
					     [LOCKS_ALL_CPUS] = "all" };
	const struct variable *global = use->variable;

	if (global->type == TYPE_STATS || global->is_spread)
		return arena_printf(coder->arena, "%s(c, %s)", modes[lock_mode_for(use)],
				    shares_of(coder->arena, global));
	return arena_printf(coder->arena, "%s(c, &%s_lock)", modes[lock_mode_for(use)],
			    global_name(coder->arena, global));
}

void lock_if_needed(struct coder *coder, struct node *node)
{
	if (!coder->locks.count || coder->holds_locks || !needs_locks(coder, node))
		return;
	open_block(coder, "if (!tw_held) ");
	vec_for_each(use, &coder->locks)
		line(coder, "if (tw_unlikely(!tw_lock_%s)) goto out; else tw_held++;",
		     lock_call(coder, &use));
	emit_settling(coder);
	close_block(coder);
	coder->holds_locks = true;
}

void emit_unlock(struct coder *coder)
{
	vec_for_each(use, &coder->locks)
		line(coder, "if (tw_held > %u) tw_unlock_%s;", use_at, lock_call(coder, &use));
}
