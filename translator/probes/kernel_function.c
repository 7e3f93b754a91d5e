// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions and statements of the kernel and of its modules, from DWARF or from symbol tables. */
#include "common/file.h"
#include "debuginfo/dwarf_scope.h"
#include "probes/kernel_site.h"

#define MAX_ACTIVE_MAX 1000000
#define CALLEE_DEPTH_MAX 4

static bool has(const struct site_search *search, const char *component)
{
	return point_find(search->point, component);
}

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

	if (strncmp(symbol, pattern, strcspn(pattern, "*?[{\\")) != 0 ||
	    starts_with(symbol, "__pfx_") || starts_with(symbol, "__cfi_"))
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
	if (has(search, "exported") && !is_global) {
		search_reject(search, "'%s' is static; leave out .exported", name);
		return NULL;
	}
	return name;
}

/* @covered: the names that DWARF has dealt with. It lacks aliases and assembly code. */
static void add_symbols(struct site_search *search, const char *pattern,
			const struct table *covered)
{
	const struct kernel_image *image = kernel_image(search->context->kernel);
	size_t count = search->module ? search->module->symbols.count : image->symbol_count;
	struct kernel_address address;
	const char *name;

	for (size_t i = 0; i < count && !search->module; i++) {
		const struct kernel_symbol *symbol = &image->symbols[i];

		if (!symbol_is_code(symbol) ||
		    !(name = match_symbol(search, pattern, symbol_name(image, symbol),
					  symbol->type != 't', covered)))
			continue;
		address = address_of_symbol(search->context, symbol);
		add_symbol_site(search, &address, name);
	}
	for (size_t i = 0; i < count && search->module; i++) {
		const struct module_symbol *symbol = &search->module->symbols.items[i];

		if (symbol->is_code &&
		    (name = match_symbol(search, pattern, symbol->name, symbol->is_global,
					 covered)) &&
		    address_in_module(search->module, symbol->section, symbol->offset, &address))
			add_symbol_site(search, &address, name);
	}
}

static const char *symbol_at(struct site_search *search, const struct code_point *code)
{
	struct kernel_address address;

	return !code->is_inlined && address_in_dwarf(search->context, search->file, code->address,
						     &address) ?
		       address.symbol :
		       "";
}

static void add_if_wanted(struct site_search *search, const struct code_point *code)
{
	if (code->is_inlined &&
	    (search->is_return || has(search, "call") || has(search, "exported")))
		search_reject(
			search,
			"'%s' is inlined everywhere, so it is never called and never returns; probe it with .inline, or probe a caller",
			code->name);
	else if (!code->is_inlined && has(search, "inline"))
		search_reject(search, "'%s' is not inlined anywhere; leave out .inline",
			      code->name);
	else if (!code->is_external && has(search, "exported"))
		search_reject(search, "'%s' is static; leave out .exported", code->name);
	else
		add_dwarf_site(search, code);
}

static void add_callees(struct site_search *search, const struct code_point *function,
			int64_t depth)
{
	const char *pattern = point_string(search->point, "callee") ?: "*";
	struct code_points callees = {};

	dwarf_find_callees(function, pattern, &callees);
	if (!callees.count)
		search_reject(search, "'%s' makes no direct call to '%s', or only a tail call",
			      function->name, pattern);
	vec_for_each(callee, &callees) {
		if (!callee.is_fragment && !is_fragment(symbol_at(search, &callee)))
			add_if_wanted(search, &callee);
		if (depth > 1)
			add_callees(search, &callee, depth - 1);
	}
}

static void add_function(struct site_search *search, const struct code_point *function)
{
	struct code_points labels = {};

	if (has(search, "label")) {
		dwarf_find_labels(function, point_string(search->point, "label"), &labels);
		if (!labels.count)
			search_reject(search, "'%s' has no label '%s' with code of its own",
				      function->name, point_string(search->point, "label"));
		vec_for_each(label, &labels)
			add_dwarf_site(search, &label);
	} else if (has(search, "callee") || has(search, "callees")) {
		add_callees(search, function, point_number(search->point, "callees", 1));
	} else if (!function->is_fragment) {
		add_if_wanted(search, function);
	}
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
		add_function(search, &function);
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
	} else if (has(search, "function")) {
		found = dwarf_function_point(dwarf_outer_function(found.function));
		add_function(search, &found);
	} else if (is_boundary) {
		add_dwarf_site(search, &found);
	} else {
		search_reject(search, "no statement starts at %#lx, which is in %s", given,
			      code_point_text(search->context->arena, &found));
	}
}

static void search_file(struct site_search *search)
{
	struct probe_context *context = search->context;
	const struct node *wanted =
		(point_find(search->point, "function") ?: point_find(search->point, "statement"))
			->argument;
	const char *need = dwarf_need(search->point), *problem;
	bool symbols_only = has(search, "kprobe");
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
	} else if (has(search, "function")) {
		add_by_name(search, wanted->text);
	} else {
		problem = dwarf_find_statements(search->file->dwarf, wanted->text,
						has(search, "nearest"), &statements);
		if (problem)
			search_reject(search, "%s", problem);
		vec_for_each(statement, &statements)
			add_dwarf_site(search, &statement);
	}
}

/* The installed module that exports @name, or NULL. */
static const char *exporting_module(struct kernel *kernel, const char *name)
{
	const char *path = kernel_file(kernel, "/lib/modules/%s/modules.symbols", kernel->release);
	const char *wanted = arena_printf(kernel->arena, "symbol:%s ", name);
	const char *found =
		strstr((path ? file_read_text(kernel->arena, path) : NULL) ?: "", wanted);

	return found ? arena_strndup(kernel->arena, found + strlen(wanted),
				     strcspn(found + strlen(wanted), "\n")) :
		       NULL;
}

static void explain_no_function(struct site_search *search, const char *name)
{
	struct probe_context *context = search->context;
	const struct kernel_image *image = kernel_image(context->kernel);
	const char *home = search->module || search->point->optional ?
				   NULL :
				   exporting_module(context->kernel, name);
	const char *owner =
		search->module ? arena_printf(context->arena, "module %s", search->module->name) :
				 "the kernel";
	struct strings names = {};

	if (search->module && image_find_symbol(image, name, NULL))
		diag_error(context->diag, search->point->token,
			   "%s has no function '%s'; use kernel.function(\"%s\")", owner, name,
			   name);
	else if (home)
		diag_error(context->diag, search->point->token,
			   "'%s' is in a module; use module(\"%s\").function(\"%s\")", name, home,
			   name);
	else
		diag_error(context->diag, search->point->token, "%s has no function '%s'%s", owner,
			   name,
			   search->file->dwarf ? search->module ? "" : "; it may be in a module" :
			   search->module      ? "; it may be inlined everywhere" :
						 "; it may be inlined everywhere, or in a module");
	if (home || search->point->optional)
		return;
	for (size_t i = 0; !search->module && i < image->symbol_count; i++)
		if (symbol_is_code(&image->symbols[i]))
			vec_push(context->arena, &names, symbol_name(image, &image->symbols[i]));
	for (unsigned i = 0; search->module && i < search->module->symbols.count; i++)
		if (search->module->symbols.items[i].is_code)
			vec_push(context->arena, &names, search->module->symbols.items[i].name);
	diag_suggest(context->diag, name, &names);
	if (!search->file->dwarf && search->file->why_no_dwarf)
		diag_note(context->diag, NULL, "inlined functions need DWARF, and %s",
			  search->file->why_no_dwarf);
}

static bool begin_search(struct site_search *search)
{
	const char *problem = kernel_image(search->context->kernel)->problem;
	int64_t max_active = point_number(search->point, "maxactive", 1),
		depth = point_number(search->point, "callees", 1);
	const struct token *at = search->point->token;
	struct diagnostics *diag = search->context->diag;

	search->is_return = has(search, "return");
	if (problem)
		return diag_error(diag, at, "%s", problem);
	if (max_active < 1 || max_active > MAX_ACTIVE_MAX)
		return diag_error(diag, at, "maxactive() must be from 1 to %d", MAX_ACTIVE_MAX);
	if (depth < 1 || depth > CALLEE_DEPTH_MAX)
		return diag_error(diag, at, "callees() must be from 1 to %d", CALLEE_DEPTH_MAX);
	return true;
}

static void end_search(struct site_search *search)
{
	const char *name = point_string(search->point, "function");

	if (search->sites->count)
		return;
	if (search->why_none)
		diag_error(search->context->diag, search->point->token, "%s", search->why_none);
	else if (name && !is_pattern(name) && search->file &&
		 !is_pattern(point_string(search->point, "module") ?: ""))
		explain_no_function(search, name);
}

static void resolve_kernel(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	struct site_search search = { context, point, sites };

	if (!begin_search(&search))
		return;
	search_file(&search);
	end_search(&search);
}

static void explain_no_module(struct site_search *search, const char *name)
{
	struct probe_context *context = search->context;
	struct strings names = {};

	if (kernel_module_is_built_in(context->debuginfo, name)) {
		diag_error(context->diag, search->point->token,
			   "%s is built into this kernel; write kernel for module(\"%s\")", name,
			   name);
		return;
	}
	diag_error(
		context->diag, search->point->token,
		"module '%s' was not found for kernel %s; name one that is not installed by the path of its .ko file",
		name, context->kernel->release);
	vec_for_each(module, kernel_modules(context->debuginfo))
		vec_push(context->arena, &names, module->name);
	diag_suggest(context->diag, name, &names);
}

/* kprobe.module needs no file: the runtime looks the function up. */
static void add_unseen(struct site_search *search, const char *module, const char *function)
{
	struct arena *arena = search->context->arena;

	search->module = arena_new(arena, struct kernel_module,
				   kernel_module_canonical_name(arena, module), "", .build_id = "");
	search->file = kernel_code_file_unopened(search->context, NULL);
	add_symbol_site(search, &(struct kernel_address){ function, 0, true, function }, function);
}

static void resolve_module(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	const char *name = point_string(point, "module"),
		   *function = point_string(point, "function");
	bool is_wild = is_pattern(name) && !strchr(name, '/');
	struct site_search search = { context, point, sites };

	if (!begin_search(&search))
		return;
	if (is_wild) {
		vec_for_each(module, kernel_modules(context->debuginfo)) {
			search.module = module;
			if (pattern_matches(strchr(name, '[') ?
						    name :
						    replace_all(context->arena, name, "-", "_"),
					    module->name) &&
			    kernel_module_read(context->debuginfo, module))
				search_file(&search);
		}
	} else if ((search.module = kernel_module_find(context->debuginfo, name))) {
		if (kernel_module_read(context->debuginfo, search.module))
			search_file(&search);
		else
			search_reject(&search, "%s is not a kernel module", search.module->path);
	} else if (has(&search, "kprobe") && !is_pattern(function) && !strchr(name, '/') &&
		   !point->optional && !kernel_module_is_built_in(context->debuginfo, name)) {
		add_unseen(&search, name, function);
	} else {
		explain_no_module(&search, name);
	}
	end_search(&search);
}

static void resolve_absolute(struct probe_context *context, const struct probe_point *point,
			     struct site_list *sites)
{
	int64_t address = point_number(point, "statement", 0);

	if (!context->guru) {
		diag_error(context->diag, point->token,
			   "an absolute address cannot be checked, so it needs guru mode (-g)");
		return;
	}
	site_set_number(context,
			site_add(context, sites, &kprobe_hook,
				 arena_printf(context->arena, "%s.statement(%#lx).absolute",
					      point->components.items[0].name, address)),
			"offset", address);
}

#define ENDS "{,.call,.return,.return.maxactive(number)}"
#define FUNCTION ".function({string,number})"
#define CODE                                                                                    \
	"{" FUNCTION "{,.exported,.callee(string),.callees,.callees(number)}" ENDS "," FUNCTION \
	"{.inline,.label(string)},.statement(string){,.nearest},.statement(number)}"

const struct probe_family kernel_function_families[] = {
	{ "kernel" CODE, resolve_kernel },
	{ "module(string)" CODE, resolve_module },
	{ "kprobe.function(string)" ENDS, resolve_kernel },
	{ "kprobe.module(string).function(string)" ENDS, resolve_module },
	{ "{kernel,kprobe}.statement(number).absolute", resolve_absolute },
	{},
};
