// SPDX-License-Identifier: GPL-2.0-or-later
/* The prometheus probe of --export-globals. It is written in the script language. */
#include "common/strbuf.h"
#include "sema/passes.h"

/* A histogram of @global, or with NODE_EXTRACT a percentile. */
static const struct node *find_use(struct node *node, enum node_kind kind,
				   const struct variable *global)
{
	if (node->kind == kind && node->op >= OP_PERCENTILE &&
	    node_base(node->operand)->variable == global)
		return node;
	node_for_each_slot(slot, node) {
		const struct node *found = find_use(*slot, kind, global);

		if (found)
			return found;
	}
	return NULL;
}

static const struct node *use_of(const struct program *program, enum node_kind kind,
				 const struct variable *global)
{
	vec_for_each(body, &program->bodies) {
		const struct node *found = find_use(body->code, kind, global);

		if (found)
			return found;
	}
	return NULL;
}

/* One element, for the private macros of tapsets/prometheus*.stpm. */
struct series {
	const char *metric, *value, *labels, *comma;
};

static struct series open_loop(struct arena *arena, struct strbuf *text,
			       const struct variable *global)
{
	struct series series = { .metric =
					 quoted(arena, replace_all(arena, global->name, "$", "_")),
				 .value = global->name,
				 .labels = "$value .= \"{\"",
				 .comma = "\"\"" };
	struct strings keys = {};
	STRBUF(labels);

	if (!global->arity)
		return series;
	for (int i = 1; i <= global->arity; i++) {
		vec_push(arena, &keys, arena_printf(arena, "__key%d_%u", i, global->number));
		strbuf_printf(&labels,
			      "$value .= __prometheus_label(\"%s\", \"key%d\", sprint(%s));",
			      i == 1 ? "{" : ",", i, vec_last(&keys));
	}
	strbuf_printf(text, "foreach ([%s] in %s)\n", strings_join(arena, &keys, ", "),
		      global->name);
	series.value =
		arena_printf(arena, "%s[%s]", global->name, strings_join(arena, &keys, ", "));
	series.labels = arena_printf(arena, "{ %s }", labels.data);
	series.comma = "\",\"";
	return series;
}

/* One metric cannot be both a histogram and a summary. */
static void write_percentiles(struct arena *arena, struct strbuf *text,
			      const struct variable *global, bool has_histogram)
{
	const char *metric = arena_printf(arena, "%s%s", replace_all(arena, global->name, "$", "_"),
					  has_histogram ? "_percentiles" : "");
	struct series series;

	strbuf_printf(text, "$value .= \"# TYPE %s summary\\n\";\n", metric);
	series = open_loop(arena, text, global);
	strbuf_printf(text, "@__prometheus_summary(%s, \"%s\", %s, %s)\n", series.value, metric,
		      series.labels, series.comma);
}

static void write_export(struct program *program, struct strbuf *text,
			 const struct variable *global)
{
	const struct node *histogram = use_of(program, NODE_HISTOGRAM, global);
	struct arena *arena = program->arena;
	struct series series;

	if (use_of(program, NODE_EXTRACT, global)) {
		write_percentiles(arena, text, global, histogram);
		if (!histogram)
			return;
	}
	strbuf_printf(text, "$value .= \"# TYPE %s %s\\n\";\n",
		      replace_all(arena, global->name, "$", "_"),
		      histogram			 ? "histogram" :
		      global->type == TYPE_STATS ? "summary" :
						   "untyped");
	series = open_loop(arena, text, global);
	if (global->type != TYPE_STATS) {
		strbuf_printf(text, "@__prometheus_line(%s, %s, %s)\n", series.metric,
			      series.labels, series.value);
	} else if (!histogram) {
		strbuf_printf(text, "{ @__prometheus_totals(%s, %s, %s) }\n", series.value,
			      series.metric, series.labels);
	} else {
		strbuf_printf(text, "@__prometheus_%s(%s, %s, %s, %s",
			      op_text(histogram->op) + strlen("@hist_"), series.value,
			      series.metric, series.labels, series.comma);
		vec_for_each(bound, &histogram->list)
			strbuf_printf(text, ", %lld", (long long)bound->number);
		strbuf_puts(text, ")\n");
	}
}

static bool is_exported(const struct variable *global)
{
	return global->unit->source->kind == SOURCE_USER && !global->is_private &&
	       global->type != TYPE_STRING;
}

/* The probe counts as part of the standard library, which does not see a script's names. */
static void bind_globals(const struct program *program, struct node *node)
{
	if (node->kind == NODE_VARIABLE)
		vec_for_each(global, &program->globals)
			if (is_exported(global) && streq(node->text, global->name))
				node->variable = global;
	node_for_each_slot(slot, node)
		bind_globals(program, *slot);
}

bool add_global_export(struct program *program)
{
	struct strbuf text = {};
	struct unit *unit;

	strbuf_puts(&text, "probe prometheus {\n");
	vec_for_each(global, &program->globals) {
		if (is_exported(global))
			write_export(program, &text, global);
		global->displayed &= !is_exported(global);
	}
	strbuf_puts(&text, "}\n");
	unit = library_add(program->library,
			   source_of_text(program->arena, "<export>",
					  strbuf_finish(&text, program->arena), SOURCE_STANDARD));
	vec_for_each(probe, &unit->probes)
		bind_globals(program, probe->code);
	use_unit(program, unit);
	return !program->diag->errors;
}
