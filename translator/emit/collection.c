// SPDX-License-Identifier: GPL-2.0-or-later
/* Arrays and statistics. */
#include "emit/emitter.h"
#include "sema/passes.h"

const char *map_shape(struct arena *arena, const struct variable *array)
{
	unsigned string_keys = 0;

	for (int i = 0; i < array->arity; i++)
		string_keys |= (array->key_types[i] == TYPE_STRING) << i;
	return arena_printf(arena, "TW_SHAPE(%d, %u, TW_HOLDS_%s)", array->arity, string_keys,
			    array->type == TYPE_STRING ? "STRING" :
			    array->type == TYPE_STATS  ? "STATS" :
			    array->is_spread	       ? "TALLY" :
							 "LONG");
}

const char *extractor_name(enum op op)
{
	static const char *const names[] = { "TW_COUNT", "TW_SUM", "TW_MIN",
					     "TW_MAX",	 "TW_AVG", "TW_VARIANCE" };

	return names[op == OP_NONE ? 0 : op - OP_COUNT];
}

unsigned slice_mask(const struct node_list *keys)
{
	unsigned mask = 0;

	vec_for_each(key, keys)
		mask |= (key->kind != NODE_WILDCARD) << key_at;
	return mask;
}

bool is_slice(const struct node_list *keys)
{
	return slice_mask(keys) != (1U << keys->count) - 1;
}

static const char *name_of(struct coder *coder, struct node *node)
{
	return global_name(coder->arena, node_base(node)->variable);
}

/* What the names of its array's functions start with. */
static const char *access_of(struct coder *coder, struct node *node)
{
	return arena_printf(coder->arena, "%s%s", name_of(coder, node),
			    coder->is_long ? "_apart" : "");
}

static const char *find_entry(struct coder *coder, struct node *node)
{
	const char *keys = emit_value_array(coder, &node->list, false),
		   *entry = new_name(coder, "tw_e");

	line(coder, "struct tw_entry *%s = %s_find(%s);", entry, access_of(coder, node->left),
	     keys);
	return entry;
}

static void fail_if_null(struct coder *coder, struct node *element, const char *pointer)
{
	open_block(coder, "if (tw_unlikely(!%s)) ", pointer);
	line(coder, "tw_locate(c, %s);", place_of(coder, element->token));
	line(coder, "goto %s;", coder->on_error);
	close_block(coder);
	coder->may_fail = true;
}

const char *emit_place_entry(struct coder *coder, struct node *element, const char *keys)
{
	const char *entry = new_name(coder, "tw_e");

	line(coder, "struct tw_entry *%s = %s_place(c, %s);", entry, access_of(coder, element),
	     keys);
	fail_if_null(coder, element, entry);
	return entry;
}

static const char *place_part(struct coder *coder, struct node *element, const char *keys)
{
	const char *entry = emit_place_entry(coder, element, keys),
		   *part = new_name(coder, "tw_part");

	line(coder, "struct tw_stat *%s = tw_map_own_part(c, &%s, %s, %s);", part,
	     name_of(coder, element), map_shape(coder->arena, node_base(element)->variable), entry);
	fail_if_null(coder, element, part);
	return part;
}

const char *emit_statistics(struct coder *coder, struct node *node)
{
	const char *entry;

	if (node->kind == NODE_VARIABLE)
		return arena_printf(coder->arena, "&%s, %s.parts", name_of(coder, node),
				    name_of(coder, node));
	entry = find_entry(coder, node);
	return arena_printf(coder->arena, "&%s.stats, %s ? TW_ENTRY_PARTS(%s) : 0",
			    name_of(coder, node), entry, entry);
}

const char *emit_element_read(struct coder *coder, struct node *node)
{
	const char *entry, *result;

	if (node->left->kind == NODE_HISTOGRAM) {
		const char *bucket = emit_expression(coder, node->list.items[0]), *statistics;

		statistics = emit_statistics(coder, node->left->operand);
		/* For its error, if there is no sample. The standard tapsets read that as 0. */
		if (node->token->source->kind != SOURCE_STANDARD)
			line(coder, "tw_stat_extract(c, %s, TW_MIN);", statistics);
		result = new_number(coder, "tw_stat_bucket(c, %s, %s)", statistics, bucket);
		check_error(coder, node);
		return result;
	}
	entry = find_entry(coder, node);
	if (node->type != TYPE_STRING)
		return new_number(coder, "%s ? TW_ENTRY_LONG(%s) : 0", entry, entry);
	result = new_name(coder, "tw_s");
	line(coder, "const char *%s = %s ? TW_ENTRY_STRING(%s) : TW_LITERAL(\"\");", result, entry,
	     entry);
	return result;
}

const char *emit_element_place(struct coder *coder, struct node *element, const char *keys)
{
	return arena_printf(coder->arena, "TW_ENTRY_%s(%s)",
			    element->type == TYPE_STRING ? "STRING" : "LONG",
			    emit_place_entry(coder, element, keys));
}

const char *emit_membership(struct coder *coder, struct node *node)
{
	const char *array = name_of(coder, node->left), *result;

	if (!is_slice(&node->list))
		return new_number(coder, "!!%s", find_entry(coder, node));
	result = new_number(coder, "!!tw_slice_next(c, &%s, %s.oldest, %s, %u)", array, array,
			    emit_value_array(coder, &node->list, false), slice_mask(&node->list));
	check_error(coder, node);
	return result;
}

static bool uses(const struct variable *global, enum op op)
{
	return global->extractors >> (op - OP_COUNT) & 1 ||
	       (global->histogram && global->histogram->op == op);
}

bool keeps_fine_counts(const struct variable *global)
{
	return uses(global, OP_PERCENTILE) || uses(global, OP_HIST_LOG_LINEAR);
}

const char *kept_statistics(struct arena *arena, const struct variable *global)
{
	return arena_printf(
		arena, "0%s%s%s%s%s",
		uses(global, OP_SUM) || uses(global, OP_AVG) || uses(global, OP_VARIANCE) ?
			" | TW_STAT_SUM" :
			"",
		uses(global, OP_MIN) || uses(global, OP_MAX) || uses(global, OP_PERCENTILE) ?
			" | TW_STAT_RANGE" :
			"",
		uses(global, OP_VARIANCE) ? " | TW_STAT_SQUARES" : "",
		uses(global, OP_HIST_LOG) ? " | TW_STAT_LOG" : "",
		uses(global, OP_HIST_LINEAR) ? " | TW_STAT_LINEAR" : "");
}

const char *emit_aggregation(struct coder *coder, struct node *node)
{
	const struct variable *global = node_base(node->left)->variable;
	const char *keys = global->arity ? emit_value_array(coder, &node->left->list,
							    has_effect(node->right)) :
					   NULL;
	const char *value = emit_expression(coder, node->right), *name = name_of(coder, node->left);
	const char *stats = arena_printf(coder->arena, "&%s%s", name, keys ? ".stats" : ""), *part;

	open_action(coder, true);
	part = keys ? place_part(coder, node->left, keys) :
		      arena_printf(coder->arena, "tw_stat_own_part(c, %s)", stats);
	if (keeps_fine_counts(global)) {
		probe_add_header(coder->emitter->program->context, "lib/percentile.h");
		fail_if_null(coder, node,
			     arena_printf(coder->arena, "tw_fine_count(c, %s, %s, %s)", stats, part,
					  value));
	}
	line(coder, "tw_stat_add(%s, %s, %s, %s);", stats, part, value,
	     kept_statistics(coder->arena, global));
	close_action(coder, true);
	return value;
}

const char *emit_extraction(struct coder *coder, struct node *node)
{
	struct strings rank = emit_operands(coder, &node->list, false);
	const char *statistics = emit_statistics(coder, node->operand), *result;

	if (node->op == OP_PERCENTILE) {
		probe_add_header(coder->emitter->program->context, "lib/percentile.h");
		result = new_number(coder, "tw_percentile(c, %s, %s, %s)", statistics,
				    rank.items[0], rank.items[1]);
	} else {
		result = new_number(coder, "tw_stat_extract(c, %s, %s)", statistics,
				    extractor_name(node->op));
	}
	if (node->op != OP_COUNT && node->op != OP_SUM)
		check_error(coder, node);
	return result;
}

void emit_delete(struct coder *coder, struct node *target)
{
	const struct variable *variable = node_base(target)->variable;
	const char *name = variable_storage(coder, variable);
	bool is_element = target->kind == NODE_INDEX && !is_slice(&target->list);
	const char *keys = NULL;

	if (variable->arity)
		keys = emit_value_array(coder, &target->list, false);
	open_action(coder, variable->storage == STORAGE_GLOBAL);
	if (is_element)
		line(coder, "%1$s_remove(c, %1$s_find(%2$s));", access_of(coder, target), keys);
	else if (variable->arity)
		line(coder, "tw_slice_remove(c, &%s, %s, %u);", name, keys,
		     slice_mask(&target->list));
	else if (variable->type == TYPE_STATS)
		line(coder, "tw_charge(c, tw_stat_clear(&%s, %s.parts));", name, name);
	else
		line(coder, "%s%s = 0;", variable->type == TYPE_STRING ? "*" : "", name);
	close_action(coder, variable->storage == STORAGE_GLOBAL);
	if (variable->type == TYPE_STATS || (variable->arity && !is_element))
		check_error(coder, target);
}
