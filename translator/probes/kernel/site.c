// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel/site.h"

#include "debuginfo/dwarf_scope.h"
#include "lower/convention.h"
#include "probes/kernel/blocklist.h"
#include "syntax/printer.h"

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
			     const char *point)
{
	struct probe_context *context = search->context;
	struct site *site = site_add(context, search->sites, &kernel_code_hook, point);

	site->kind.module = search->module ? search->module->name : "kernel";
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
	site_make_return(search->context, site);
	site->ops = ops;
	site_set_number(search->context, site, "max_active",
			point_number(search->point, "maxactive", 0));
}

/* Whether the point gives one function's name, or an address. */
static bool is_named(const struct site_search *search)
{
	const struct probe_point *point = search->point;
	const char *name = point_string(point, "callee") ?: point_string(point, "function");

	if (!name)
		name = point_string(point, "statement") ?: "";
	return !point_find(point, "callees") &&
	       !is_pattern(arena_strndup(search->context->arena, name, strcspn(name, "@")));
}

/* It runs with preemption off, as its tracepoint's handlers do, and no probe is delivered through it. */
static bool is_safe_though_untraceable(const struct site_search *search, const char *function)
{
	return !search->module && !search->is_return && streq(function, "__schedule");
}

static bool is_allowed(struct site_search *search, const struct kernel_address *function)
{
	const char *reason = search->module ?
				     NULL :
				     blocklist_reason(search->context, function, search->is_return);

	/* A kprobe may work there, but tracing itself may run through it. */
	if (!reason && !function->traceable &&
	    !(is_named(search) &&
	      (search->context->guru || is_safe_though_untraceable(search, function->symbol)))) {
		reason =
			"the kernel marks it as not traceable; probe one of its callers, or name it in guru mode (-g)";
		if (is_named(search))
			vec_push(search->context->arena, &search->untraceable, function->symbol);
	}
	if (reason && !search->why_unsafe)
		search->why_unsafe =
			arena_printf(search->context->arena, "'%s' cannot be probed: %s",
				     function->symbol, reason);
	return !reason;
}

/* Calls reach a system call's entry from another file, so only link-time optimisation can copy it. */
static bool may_miss_copies(const struct site_search *search, const char *function)
{
	const struct probe_point *point = search->point;

	if (search->file->dwarf || search->is_return || point_find(point, "kprobe") ||
	    point_find(point, "call") || point_find(point, "exported"))
		return false;
	return !pattern_matches("__{x64,ia32,x32,arm64}_{,compat_}sys_*", function) ||
	       kernel_has_option(search->context->kernel, "CONFIG_LTO_CLANG");
}

void add_symbol_site(struct site_search *search, const struct kernel_address *address,
		     const char *function)
{
	struct site *site;

	if (!is_allowed(search, address))
		return;
	site = add_site(search, address, describe(search, function, NULL));
	site->function = function;
	site->data = arena_new(search->context->arena, struct called_function, address->symbol,
			       search->module);
	site->ops = &function_entry_ops;
	if (may_miss_copies(search, function))
		site->why_writes_miss = arena_printf(
			search->context->arena,
			"this write would miss any inlined copy of %s; add .call to the probe point for the out-of-line copy alone. Finding all copies needs DWARF, and %s",
			function, search->file->why_no_dwarf);
	site_set_file(search->context, site, search->file);
	if (search->is_return)
		make_return(search, site, &function_return_ops);
}

/* As the runtime takes them: see struct tw_code_site. NULL if one cannot be found at run time. */
static const char *list_callers(struct site_search *search, const struct code_point *code)
{
	struct kernel_address call;
	STRBUF(text);

	for (; code->caller; code = code->caller) {
		if (!code->return_address)
			continue;
		/* A call may be its function's last instruction. */
		if (!address_in_dwarf(search->context, search->file, code->return_address - 1,
				      &call))
			return NULL;
		strbuf_printf(&text, "%s %ld ", call.anchor ?: "-",
			      call.from_anchor + call.offset + 1);
	}
	return strbuf_finish(&text, search->context->arena);
}

static bool is_new_callee(struct site_search *search, const struct code_point *code)
{
	const char *key = arena_printf(search->context->arena, "%p", code->function);

	if (table_get(&search->callees, key))
		return false;
	table_put(search->context->arena, &search->callees, key, search);
	return true;
}

void add_dwarf_site(struct site_search *search, const struct code_point *code)
{
	struct probe_context *context = search->context;
	struct kernel_address address, outer;
	const char *callers = context->matches_any_caller ? "" : list_callers(search, code);
	struct site *site;

	if (!callers || !address_in_dwarf(context, search->file, code->address, &address) ||
	    !address_in_dwarf(context, search->file, dwarf_outer_entry(code->function), &outer) ||
	    outer.offset > context->kernel->arch->patch_area) {
		search_reject(search, "'%s' has no symbol, so its code cannot be found at run time",
			      code->name);
		return;
	}
	if (code->address == dwarf_outer_entry(code->function))
		address.offset = 0;
	outer.offset = 0;
	if (!is_allowed(search, &outer) ||
	    (code->caller && context->matches_any_caller && !is_new_callee(search, code)))
		return;
	site = add_site(
		search, &address,
		describe(search, code_point_text(context->arena, outermost_caller(code)), code));
	if (*callers)
		site_set_string(context, site, "callers", callers);
	site->function = code->name;
	site->kind.label = code->label;
	site->data =
		arena_new(context->arena, struct code_site, search->file, *code, code->address);
	site->ops = &code_site_ops;
	if (search->is_return)
		make_return(search, site, &code_return_ops);
}
