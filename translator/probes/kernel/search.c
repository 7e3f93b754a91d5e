// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/kernel/search.h"

#include "debuginfo/dwarf_scope.h"
#include "flow/copies.h"

/* The compiler split this from a function, and it is not where calls arrive. */
static bool is_fragment(const char *symbol)
{
	return strstr(symbol, ".cold") || strstr(symbol, ".part.");
}

/* The name under which @symbol matches, or NULL. A clone matches as its function does. */
static const char *match_symbol(struct site_search *search, const char *pattern, const char *symbol,
				bool is_global, const struct table *covered)
{
	const char *name = symbol;

	if (starts_with(symbol, "__pfx_") || starts_with(symbol, "__cfi_"))
		return NULL;
	if (strchr(symbol, '.') && !streq(symbol, pattern))
		name = arena_strndup(search->context->arena, symbol, strcspn(symbol, "."));
	if (!pattern_matches(pattern, name) || table_get(covered, name))
		return NULL;
	if (is_fragment(symbol) && (name != symbol || strstr(symbol, ".cold"))) {
		if (!search->file->dwarf)
			search_reject(
				search,
				"'%s' is inlined everywhere, but for its piece %s; inlined copies need DWARF, and %s",
				name, symbol,
				search->file->why_no_dwarf ?: "kernel.function uses that");
		return NULL;
	}
	if (search_has(search, "exported") && !is_global) {
		search_reject(search, "'%s' is static; leave out .exported", name);
		return NULL;
	}
	return name;
}

static void add_image_symbols(struct site_search *search, const char *pattern,
			      const struct table *covered)
{
	const struct kernel_image *image = kernel_image(search->context->kernel);
	size_t count;
	const struct kernel_symbol *symbols =
		image_find_prefix(image, pattern, pattern_literal_length(pattern), &count);
	struct kernel_address address;
	const char *name;

	for (size_t i = 0; i < count; i++) {
		const struct kernel_symbol *symbol = &symbols[i];

		if (!symbol_is_code(symbol) ||
		    !(name = match_symbol(search, pattern, symbol_name(image, symbol),
					  symbol->type != 't', covered)))
			continue;
		address = address_of_symbol(search->context, symbol);
		add_symbol_site(search, &address, name);
	}
}

static void add_module_symbols(struct site_search *search, const char *pattern,
			       const struct table *covered)
{
	size_t literal = pattern_literal_length(pattern);
	struct kernel_address address;
	const char *name;

	for (size_t i = 0; i < search->module->symbols.count; i++) {
		const struct module_symbol *symbol = &search->module->symbols.items[i];

		if (symbol->is_code && strncmp(symbol->name, pattern, literal) == 0 &&
		    (name = match_symbol(search, pattern, symbol->name, symbol->is_global,
					 covered)) &&
		    address_in_module(search->module, symbol->section, symbol->offset, &address))
			add_symbol_site(search, &address, name);
	}
}

/* @covered: the names that DWARF has dealt with. It lacks aliases and assembly code. */
static void add_symbols(struct site_search *search, const char *pattern,
			const struct table *covered)
{
	if (search->module)
		add_module_symbols(search, pattern, covered);
	else
		add_image_symbols(search, pattern, covered);
}

static const char *symbol_at(struct site_search *search, const struct code_point *code)
{
	struct kernel_address address;

	return !code->is_inlined && address_in_dwarf(search->context, search->file, code->address,
						     &address) ?
		       address.symbol :
		       "";
}

static void add_found(struct code_search *functions, const struct code_point *code)
{
	add_dwarf_site(container_of(functions, struct site_search, functions), code);
}

static void reject_found(struct code_search *functions, const char *reason)
{
	search_reject(container_of(functions, struct site_search, functions), "%s", reason);
}

static bool has_fragment_symbol(struct code_search *functions, const struct code_point *code)
{
	return is_fragment(symbol_at(container_of(functions, struct site_search, functions), code));
}

void search_init(struct site_search *search, struct probe_context *context,
		 const struct probe_point *point, struct site_list *sites)
{
	*search = (struct site_search){
		.context = context,
		.point = point,
		.sites = sites,
		.functions = { .context = context,
			       .point = point,
			       .add = add_found,
			       .reject = reject_found,
			       .is_fragment = has_fragment_symbol },
		.is_return = point_find(point, "return"),
	};
}

/* What in the point needs DWARF, or NULL. */
static const char *dwarf_need(const struct probe_point *point)
{
	static const char *const parts[] = { "statement", "inline", "label", "callee", "callees" };
	const char *function = point_string(point, "function");

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (point_find(point, parts[i]))
			return parts[i];
	return !function	     ? "function(ADDRESS)" :
	       strchr(function, '@') ? "function(\"NAME@FILE\")" :
				       NULL;
}

static void add_by_name(struct site_search *search, const char *pattern)
{
	struct arena *arena = search->context->arena;
	size_t length = strcspn(pattern, ".@");
	bool is_clone = pattern[length] == '.' && !strchr(pattern, '@');
	struct code_points functions = {};
	struct table covered = {};
	const char *problem = dwarf_find_functions(
		search->file->dwarf, is_clone ? arena_strndup(arena, pattern, length) : pattern,
		&functions);

	vec_for_each(function, &functions) {
		const char *symbol = symbol_at(search, &function);

		if (is_clone && !pattern_matches(pattern, symbol))
			continue;
		function.is_fragment = !is_clone && (function.is_fragment || is_fragment(symbol));
		if (!function.is_inlined)
			table_put(arena, &covered, is_clone ? symbol : function.name, search);
		code_search_function(&search->functions, &function);
	}
	if (!dwarf_need(search->point))
		add_symbols(search, pattern, &covered);
	else if (problem)
		search_reject(search, "%s", problem);
}

/* In a module, an address is an offset in .text, as nm shows it. */
static uint64_t linked_address(struct site_search *search, uint64_t given)
{
	struct kernel_address place;
	uint64_t anchor;

	if (!search->module)
		return given;
	if (!address_in_module(search->module, ".text", given, &place) ||
	    !dwarf_symbol_address(search->file->dwarf, place.anchor, &anchor))
		return 0;
	return anchor + place.from_anchor + place.offset;
}

static void add_by_address(struct site_search *search, uint64_t given)
{
	struct code_point found;
	bool is_boundary;

	if (!dwarf_find_address(search->file->dwarf, linked_address(search, given), &found,
				&is_boundary)) {
		search_reject(search, "no function has the address %#lx", given);
	} else if (search_has(search, "function")) {
		found = dwarf_function_point(dwarf_outer_function(found.function));
		code_search_function(&search->functions, &found);
	} else if (is_boundary ||
		   (search_has(search, "nearest") && found.statement_address != found.address)) {
		found.address = found.body_address = found.statement_address;
		add_dwarf_site(search, &found);
	} else {
		search_reject(search, "no statement starts at %#lx, which is in %s", given,
			      code_point_text(search->context->arena, &found));
	}
}

static void add_statements(struct site_search *search, const struct code_points *statements)
{
	struct copy_finder finder = { .arena = search->context->arena,
				      .instructions = search->file->instructions };
	struct code_points copies = {};

	vec_for_each(statement, statements)
		find_line_copies(&finder, &statement, &copies);
	vec_for_each(copy, &copies)
		add_dwarf_site(search, &copy);
	if (finder.may_miss_runs && !search->context->listing)
		diag_warning(search->context->diag, search->point->token, MAY_MISS_RUNS);
}

void search_file(struct site_search *search)
{
	struct probe_context *context = search->context;
	const struct node *wanted =
		(point_find(search->point, "function") ?: point_find(search->point, "statement"))
			->argument;
	const char *need = dwarf_need(search->point), *problem;
	bool symbols_only = search_has(search, "kprobe");
	struct code_points statements = {};

	search->file = symbols_only ? kernel_code_file_unopened(context, search->module) :
				      kernel_code_file(context, search->module, need);
	if (symbols_only ||
	    (!search->file->dwarf && !need && debuginfo_allows(context->debuginfo, "btf"))) {
		add_symbols(search, wanted->text, &(struct table){});
	} else if (!search->file->dwarf) {
		search_reject(search, "%s%s needs DWARF, and %s", need ? "." : "",
			      need ?: "--debuginfo=dwarf", search->file->why_no_dwarf);
	} else if (wanted->kind == NODE_NUMBER) {
		add_by_address(search, wanted->number);
	} else if (search_has(search, "function")) {
		add_by_name(search, wanted->text);
	} else {
		problem = dwarf_find_statements(search->file->dwarf, wanted->text,
						search_has(search, "nearest"), &statements);
		if (problem)
			search_reject(search, "%s", problem);
		if (statements.count && statements.items[0].is_unmarked && !context->listing)
			diag_warning(
				context->diag, search->point->token,
				"no statement is marked on that line, so the probe is at the line's first instruction, which the compiler may have moved; .nearest takes a marked line");
		add_statements(search, &statements);
	}
}
