// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel_site.h"

#include "debuginfo/dwarf_scope.h"
#include "probes/blocklist.h"
#include "probes/convention.h"
#include "syntax/printer.h"

#define CALLERS_MAX 4 /* as in runtime/sources/kprobe.h */

static const struct hook entry_hook = { "sources/function.h", "tw_function_source",
					"struct tw_function_site" };
static const struct hook return_hook = { "sources/function.h", "tw_return_source",
					 "struct tw_return_site" };

void search_reject(struct site_search *search, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	search->why_none = search->why_none ?: arena_vprintf(search->context->arena, format, args);
	va_end(args);
}

/* The point with what its wildcards matched. */
static const char *describe(const struct site_search *search, const char *place,
			    const struct code_point *code)
{
	struct arena *arena = search->context->arena;
	struct probe_point filled = { search->point->token };

	vec_for_each(component, &search->point->components) {
		const char *name = component.name, *text = NULL;
		bool is_number = component.argument && component.argument->kind == NODE_NUMBER;

		if (streq(name, "module") && is_pattern(component.argument->text))
			text = search->module->name;
		else if (streq(name, "function") || (streq(name, "statement") && !is_number))
			text = place;
		else if (streq(name, "label"))
			text = code->label;
		else if (starts_with(name, "callee"))
			text = code_point_text(arena, code);
		if (starts_with(name, "callee"))
			component.name = "callee";
		if (text)
			component.argument = node_string(arena, filled.token, text);
		vec_push(arena, &filled.components, component);
	}
	return point_text(arena, &filled);
}

static struct site *add_site(struct site_search *search, const struct kernel_address *address,
			     bool has_callers, const char *point)
{
	struct probe_context *context = search->context;
	bool is_plain = !search->module && !address->offset && !has_callers;
	struct site *site = site_add(context, search->sites,
				     !is_plain	       ? &kprobe_hook :
				     search->is_return ? &return_hook :
							 &entry_hook,
				     point);

	site_set_string(context, site, "address.symbol", address->symbol);
	site_set_number(context, site, "address.from_anchor", address->from_anchor);
	if (address->offset)
		site_set_number(context, site, "offset", address->offset);
	if (search->module) {
		site_set_string(context, site, "module", search->module->name);
		site_set_string(context, site, "build_id", search->module->build_id);
		site_set_string(context, site, "anchor", address->anchor);
	}
	return site;
}

static void make_return(struct site_search *search, struct site *site, const struct site_ops *ops)
{
	struct probe_context *context = search->context;

	site->entry = arena_copy(context->arena, site, sizeof(*site));
	site->ops = ops;
	site_set_number(context, site, "max_active", point_number(search->point, "maxactive", 0));
	if (site->hook == &kprobe_hook)
		site_set_number(context, site, "is_return", 1);
}

static bool is_allowed(struct site_search *search, const struct kernel_address *function)
{
	const char *reason = search->module ?
				     NULL :
				     blocklist_reason(search->context, function, search->is_return);

	if (reason)
		search_reject(search, "'%s' cannot be probed: %s", function->symbol, reason);
	return !reason;
}

void add_symbol_site(struct site_search *search, const struct kernel_address *address,
		     const char *function)
{
	struct site *site;

	if (!is_allowed(search, address))
		return;
	site = add_site(search, address, false, describe(search, function, NULL));
	site->function = function;
	site->data = arena_new(search->context->arena, struct called_function, address->symbol,
			       search->module);
	site->ops = &function_entry_ops;
	site_set_file(search->context, site, search->file);
	if (search->is_return)
		make_return(search, site, &function_return_ops);
}

/* Returns how many, or -1. */
static int find_callers(struct site_search *search, const struct code_point *code,
			struct kernel_address *callers)
{
	int count = 0;

	for (; code->caller; code = code->caller) {
		if (!code->return_address)
			continue;
		/* A call may be its function's last instruction. */
		if (count == CALLERS_MAX ||
		    !address_in_dwarf(search->context, search->file, code->return_address - 1,
				      &callers[count]))
			return -1;
		callers[count++].offset++;
	}
	return count;
}

static void set_callers(struct probe_context *context, struct site *site,
			const struct kernel_address *callers, int count)
{
	if (count)
		site_set_number(context, site, "caller_count", count);
	for (int i = 0; i < count; i++) {
		if (callers[i].anchor)
			site_set_string(context, site,
					arena_printf(context->arena, "callers[%d].anchor", i),
					callers[i].anchor);
		site_set_number(context, site,
				arena_printf(context->arena, "callers[%d].from_anchor", i),
				callers[i].from_anchor + callers[i].offset);
	}
}

void add_dwarf_site(struct site_search *search, const struct code_point *code)
{
	struct probe_context *context = search->context;
	struct kernel_address address, outer, callers[CALLERS_MAX];
	int caller_count = find_callers(search, code, callers);
	const struct code_point *named = code;
	struct site *site;

	if (caller_count < 0 || !address_in_dwarf(context, search->file, code->address, &address) ||
	    !address_in_dwarf(context, search->file, dwarf_outer_entry(code->function), &outer) ||
	    outer.offset) {
		search_reject(search, "'%s' has no symbol, so its code cannot be found at run time",
			      code->name);
		return;
	}
	if (!is_allowed(search, &outer))
		return;
	while (named->caller)
		named = named->caller;
	site = add_site(search, &address, caller_count,
			describe(search, code_point_text(context->arena, named), code));
	set_callers(context, site, callers, caller_count);
	site->function = code->name;
	site->data =
		arena_new(context->arena, struct code_site, search->file, *code, code->address);
	site->ops = &code_site_ops;
	if (search->is_return)
		make_return(search, site, &code_return_ops);
}
