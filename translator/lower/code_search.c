// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/code_search.h"

static bool has(const struct code_search *search, const char *component)
{
	return point_find(search->point, component);
}

static PRINTF_LIKE(2, 3) void reject(struct code_search *search, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	search->reject(search, arena_vprintf(search->context->arena, format, args));
	va_end(args);
}

const struct code_point *outermost_caller(const struct code_point *code)
{
	while (code->caller)
		code = code->caller;
	return code;
}

static void add_entry(struct code_search *search, const struct code_point *code)
{
	if (code->is_fragment)
		return;
	if (code->is_inlined &&
	    (has(search, "return") || has(search, "call") || has(search, "exported")))
		reject(search,
		       "'%s' is inlined everywhere, so it is never called and never returns; probe it with .inline, or probe a caller",
		       code->name);
	else if (!code->is_inlined && has(search, "inline"))
		reject(search, "'%s' is not inlined anywhere; leave out .inline", code->name);
	else if (!code->is_external && has(search, "exported"))
		reject(search, "'%s' is static; leave out .exported", code->name);
	else
		search->add(search, code);
}

static void add_labels(struct code_search *search, const struct code_point *function)
{
	const char *pattern = point_string(search->point, "label");
	struct code_points labels = {};

	if (function->function)
		dwarf_find_labels(function, pattern, &labels);
	if (!labels.count)
		reject(search, "'%s' has no label '%s' with code of its own", function->name,
		       pattern);
	vec_for_each(label, &labels)
		search->add(search, &label);
}

static void add_callees(struct code_search *search, const struct code_point *function,
			int64_t depth)
{
	const char *pattern = point_string(search->point, "callee") ?: "*";
	struct code_points callees = {};

	if (function->function)
		dwarf_find_callees(function, pattern, &callees);
	if (!callees.count)
		reject(search,
		       "the debuginfo shows no direct call from %s to '%s' in the same file; tail calls, and calls in unoptimised code, are not shown",
		       function->name, pattern);
	vec_for_each(callee, &callees) {
		if (++search->callee_count > CALLEES_MAX)
			return;
		if (!search->is_fragment || !search->is_fragment(search, &callee))
			add_entry(search, &callee);
		/* A call back to the first function leads only to callees that are probed already. */
		if (depth > 1 && callee.function != outermost_caller(function)->function)
			add_callees(search, &callee, depth - 1);
	}
}

void code_search_function(struct code_search *search, const struct code_point *function)
{
	if (has(search, "label"))
		add_labels(search, function);
	else if (has(search, "callee") || has(search, "callees"))
		add_callees(search, function, point_number(search->point, "callees", 1));
	else
		add_entry(search, function);
}

bool code_search_check_depth(struct code_search *search, int depth_max)
{
	int64_t depth = point_number(search->point, "callees", 1);

	if (depth >= 1 && depth <= depth_max)
		return true;
	return diag_error(search->context->diag, search->point->token,
			  "callees() must be from 1 to %d", depth_max);
}

bool code_search_check_size(struct code_search *search, struct site_list *sites)
{
	if (search->callee_count <= CALLEES_MAX)
		return true;
	sites->count = 0;
	return diag_error(search->context->diag, search->point->token,
			  "more than %d calls lead from here; give callees() a smaller depth",
			  CALLEES_MAX);
}
