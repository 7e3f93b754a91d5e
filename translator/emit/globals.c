// SPDX-License-Identifier: GPL-2.0-or-later
/* The storage of globals, and their table. */
#include "emit/emitter.h"

static const char *histogram_fields(struct arena *arena, const struct node *histogram)
{
	int64_t low, high, step;

	if (!histogram)
		return "";
	if (histogram->op == OP_HIST_LOG)
		return ".bucket_count = TW_LOG_BUCKETS";
	if (histogram->op == OP_HIST_LOG_LINEAR)
		return arena_printf(
			arena,
			".bucket_count = 2 * TW_SCALE_ZERO(%1$d), .is_log_linear = 1, .row_bits = %1$d",
			__builtin_ctzl(histogram->list.items[0]->number));
	low = histogram->list.items[0]->number;
	high = histogram->list.items[1]->number;
	step = histogram->list.items[2]->number;
	/* One for each step from low to high, and one at each end for what is out of range. */
	return arena_printf(arena, ".bucket_count = %d, .low = %s, .high = %s, .step = %s",
			    (int)(((uint64_t)high - low) / step) + 3, number_literal(arena, low),
			    number_literal(arena, high), number_literal(arena, step));
}

static const char *statistics_fields(struct arena *arena, const struct variable *global)
{
	return arena_printf(arena, "{ %s%s }",
			    keeps_fine_counts(global) ? ".has_fine_counts = 1, " : "",
			    histogram_fields(arena, global->histogram));
}

static void define_global(struct emitter *emitter, const struct variable *global,
			  struct strbuf *out)
{
	struct arena *arena = emitter->arena;
	const char *name = global_name(arena, global);
	const char *text =
		global->initial && global->type == TYPE_STRING ? global->initial->text : "";

	if (global->type != TYPE_STATS && !global->is_spread &&
	    global->concurrent_access & ~ACCESS_READ)
		strbuf_printf(
			out,
			"static struct tw_lock %s_lock __attribute__((__aligned__(TW_CACHE_LINE)));\n",
			name);
	if (global->arity) {
		strbuf_printf(
			out,
			"static struct tw_map %s = { .name = %s, .shape = %s, .capacity = %s, .sized = %d, .grows = %s, .wraps = %d, .is_spread = %d, .sort_levels = %u%s, .stats = %s };\n",
			name, quoted(arena, global->name), map_shape(arena, global),
			global->capacity ? number_literal(arena, global->capacity) :
					   "(MAXMAPENTRIES)",
			!!global->capacity,
			global->capacity || global->wraps ? "0" : "TW_ARRAYS_GROW", global->wraps,
			global->is_spread, global->sort_levels,
			global->sorted_recursively ? " * (MAXNESTING + 1)" : "",
			statistics_fields(arena, global));
		strbuf_printf(out, "TW_DEFINE_MAP_ACCESS(%s, %s)\n", name,
			      map_shape(arena, global));
	} else if (global->type == TYPE_STATS) {
		strbuf_printf(out, "static struct tw_stats %s = %s;\n", name,
			      statistics_fields(arena, global));
	} else if (global->type == TYPE_STRING) {
		strbuf_printf(
			out, "static char %s[TW_STRING_ROOM] = %s;\n", name,
			quoted(arena, arena_strndup(arena, text,
						    strnlen(text, emitter->string_size - 1))));
	} else {
		strbuf_printf(out, "static long %s = %s;\n", name,
			      number_literal(arena, global->initial ? global->initial->number : 0));
	}
	if (global->is_spread)
		define_spread(emitter, global, out);
}

static bool is_scalar(const struct variable *global)
{
	return !global->arity && global->type != TYPE_STATS;
}

static void list_global(struct arena *arena, const struct variable *global, struct strbuf *out)
{
	const char *kind = global->arity	       ? "MAP" :
			   global->type == TYPE_STATS  ? "STATS" :
			   global->type == TYPE_STRING ? "STRING" :
							 "LONG";

	strbuf_printf(out, "\t{ .name = %s, .kind = TW_GLOBAL_%s, .storage = &%s },\n",
		      quoted(arena, global->name), kind, global_name(arena, global));
}

void emit_globals(struct emitter *emitter, struct strbuf *out, struct strbuf *metadata)
{
	const struct variable_list *globals = &emitter->program->globals;

	vec_for_each(global, globals)
		define_global(emitter, global, out);
	strbuf_puts(out, "\nstatic const struct tw_global tw_globals[] = {\n");
	vec_for_each(global, globals) {
		if (!is_scalar(global) ||
		    (global->is_private && global->unit->source->kind != SOURCE_USER))
			continue;
		list_global(emitter->arena, global, out);
		add_metadata(metadata, "global",
			     arena_printf(emitter->arena, "%s %s", type_name(global->type),
					  global->name));
	}
	vec_for_each(global, globals)
		if (!is_scalar(global))
			list_global(emitter->arena, global, out);
		else if (global->is_spread)
			strbuf_printf(
				out, "\t{ .name = %s, .kind = TW_GLOBAL_SHARES, .storage = %s },\n",
				quoted(emitter->arena, global->name),
				shares_of(emitter->arena, global));
	strbuf_puts(out, "};\n\n");
}
