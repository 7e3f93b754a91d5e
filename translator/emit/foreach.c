// SPDX-License-Identifier: GPL-2.0-or-later
/* Analysis has made sure that the body leaves the array as it is, or else empties it. */
#include "emit/emitter.h"

static void open_histogram_loop(struct coder *coder, struct node *loop, const char *round,
				const char *limit)
{
	const struct variable *global = node_base(loop->array)->variable;
	const char *statistics = emit_statistics(coder, loop->array->operand), *count;

	open_block(coder, "for (long %s = 0; %s < %s && %s < %s%s.bucket_count; %s++) ", round,
		   round, limit, round, global_name(coder->arena, global),
		   global->arity ? ".stats" : "", round);
	count = new_number(coder, "tw_stat_bucket(c, %s, %s)", statistics, round);
	check_error(coder, loop->array);
	store(coder, TYPE_LONG, variable_storage(coder, loop->list.items[0]->variable), round);
	if (loop->value)
		store(coder, TYPE_LONG, variable_storage(coder, loop->value->variable), count);
}

static void open_array_loop(struct coder *coder, struct node *loop, const char *round,
			    const char *limit)
{
	const struct variable *global = node_base(loop->array)->variable;
	const char *array = global_name(coder->arena, global), *entry = new_name(coder, "tw_e");
	const char *slice = arena_printf(coder->arena, "%s, %u",
					 emit_value_array(coder, &loop->array->list, true),
					 slice_mask(&loop->array->list));

	line(coder, "long %s = 0;", round);
	if (loop->flags) {
		const char *order = new_name(coder, "tw_order");

		line(coder,
		     "struct tw_order %s = { .level = %u + c->nesting * %u, .column = %d, .direction = %d, .extractor = %s };",
		     order, sort_level(coder->arena, loop),
		     coder->function && coder->body->effects.recurses ? global->sort_levels : 0,
		     (int)loop->number, loop->flags & SORT_ASCENDING ? 1 : -1,
		     extractor_name(loop->op));
		open_block(
			coder,
			"for (struct tw_entry *%s = 0; %s++ < %s && %s.count && (%s = tw_slice_next_sorted(c, &%s, &%s, %s, %s));) ",
			entry, round, limit, array, entry, array, order, entry, slice);
	} else {
		open_block(
			coder,
			"for (struct tw_entry *%s = %s.oldest; %s++ < %s && %s.count && (%s = tw_slice_next(c, &%s, %s, %s)); %s = %s->newer) ",
			entry, array, round, limit, array, entry, array, entry, slice, entry,
			entry);
	}
	vec_for_each(key, &loop->list)
		store(coder, key->type, variable_storage(coder, key->variable),
		      arena_printf(coder->arena, "TW_KEY_%s(%s, %s, %u)",
				   key->type == TYPE_STRING ? "STRING" : "LONG", entry,
				   map_shape(coder->arena, global), key_at));
	if (loop->value)
		store(coder, global->type, variable_storage(coder, loop->value->variable),
		      arena_printf(coder->arena, "TW_ENTRY_%s(%s)",
				   global->type == TYPE_STRING ? "STRING" : "LONG", entry));
}

void emit_foreach(struct coder *coder, struct node *loop)
{
	const char *limit = loop->limit ? emit_expression(coder, loop->limit) : "__LONG_MAX__";
	const char *done = new_name(coder, "tw_break");

	if (loop->array->kind == NODE_HISTOGRAM)
		open_histogram_loop(coder, loop, new_name(coder, "tw_i"), limit);
	else
		open_array_loop(coder, loop, new_name(coder, "tw_i"), limit);
	emit_loop_body(coder, loop, done);
	close_block(coder);
	check_error(coder, loop);
	line(coder, "%s:;", done);
}
