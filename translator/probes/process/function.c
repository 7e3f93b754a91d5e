// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).function, .callee, .label and .statement, from DWARF or else from symbols. */
#include <inttypes.h>

#include "debuginfo/dwarf_scope.h"
#include "lower/code_search.h"
#include "probes/process/code_sites.h"
#include "probes/process/extent.h"
#include "probes/process/instruction.h"
#include "probes/process/search.h"
#include "probes/process/symbols.h"

struct search {
	struct site_maker maker;
	struct code_search functions;
	const struct code_point *function; /* that is being searched */
	struct code_origin origin; /* of that */
	struct table seen; /* the functions of the present file */
};

static const char *seen_key(struct arena *arena, uint64_t address, const char *copy)
{
	return arena_printf(arena, "%" PRIx64 " %s", address, copy);
}

static const char *named(struct arena *arena, const char *component, const struct code_point *code)
{
	return arena_printf(
		arena, "%s(%s)", component,
		quoted(arena, code->function ? code_point_text(arena, code) : code->name));
}

/* The end of the point, with what its wildcards matched. */
static const char *describe(const struct search *search, const struct code_point *code)
{
	struct arena *arena = search->maker.context->arena;
	const char *form = vec_last(&search->maker.point->components).name;
	const char *text = named(arena, "function", search->function);

	if (code->label)
		return arena_printf(arena, "%s.label(%s)", text, quoted(arena, code->label));
	if (code->caller)
		text = arena_printf(arena, "%s.%s", text, named(arena, "callee", code));
	if (streq(form, "function") || starts_with(form, "callee"))
		return text;
	return arena_printf(arena, "%s.%s", text, form);
}

static void add_found(struct code_search *functions, const struct code_point *code)
{
	struct search *search = container_of(functions, struct search, functions);

	add_function_sites(&search->maker, code,
			   code->caller ? (struct code_origin){ .is_named_exactly = true } :
					  search->origin,
			   describe(search, code));
}

static void reject_found(struct code_search *functions, const char *reason)
{
	struct search *search = container_of(functions, struct search, functions);
	const struct code_file *file = &search->maker.probed->file->code;

	search->maker.why_not = file->dwarf || point_find(search->maker.point, "exported") ?
					reason :
					file->why_no_dwarf;
}

static void add_function(struct search *search, const struct code_point *code,
			 struct code_origin origin)
{
	struct arena *arena = search->maker.context->arena;
	const char *key =
		seen_key(arena, origin.address ?: code->address,
			 code->is_inlined ? arena_printf(arena, "%p", code->function) : "");

	if (table_get(&search->seen, key))
		return;
	search->function = arena_copy(arena, code, sizeof(*code));
	search->origin = origin;
	table_put(arena, &search->seen, key, search->function);
	code_search_function(&search->functions, code);
}

/* DWARF may know the function at a symbol under another name. */
static struct code_point describe_symbol(struct program_file *file, uint64_t address,
					 const char *name, bool is_external)
{
	struct code_point found;
	bool is_boundary;

	if (file->code.dwarf &&
	    dwarf_find_address(file->code.dwarf, address, &found, &is_boundary) &&
	    dwarf_outer_entry(found.function) == address)
		found = dwarf_function_point(dwarf_outer_function(found.function));
	else
		found = (struct code_point){ .address = address };
	found.name = name;
	found.is_external |= is_external;
	return found;
}

static void add_choices(struct search *search, const struct user_symbol *symbol, const char *name)
{
	struct site_maker *maker = &search->maker;
	const struct choices *choices =
		ifunc_choices(maker->context, maker->probed->file, symbol->address);

	if (choices->problem) {
		maker->why_not = arena_printf(
			maker->context->arena,
			"%s is chosen when it is loaded, and %s; probe .plt(\"%s\") in its caller",
			name, choices->problem, name);
		vec_push(maker->context->arena, &maker->warnings, maker->why_not);
		return;
	}
	vec_for_each(address, &choices->functions) {
		struct code_point code = describe_symbol(maker->probed->file, address, name,
							 symbol->binding != STB_LOCAL);

		add_function(search, &code, (struct code_origin){ .choices = choices });
	}
}

/* A resolver is no function that the program calls. */
static bool is_resolver(struct program_file *file, uint64_t address)
{
	user_elf_for_each_symbol_at(symbol, &file->elf, address)
		if (symbol->type == STT_GNU_IFUNC)
			return true;
	return false;
}

static void add_symbols(struct search *search, const char *pattern, unsigned type)
{
	struct program_file *file = search->maker.probed->file;

	vec_for_each(symbol, user_elf_symbols(&file->elf)) {
		const char *name = symbol.type == type ? matching_name(search->maker.context->arena,
								       pattern, symbol.name) :
							 NULL;
		struct code_point code;

		if (name && type == STT_GNU_IFUNC) {
			add_choices(search, &symbol, name);
		} else if (name) {
			code = describe_symbol(file, symbol.address, name,
					       symbol.binding != STB_LOCAL);
			add_function(search, &code,
				     (struct code_origin){ .is_named_exactly =
								   streq(pattern, symbol.name) });
		}
	}
}

static bool is_body_of_thunk(struct program_file *file, const struct code_point *inlined)
{
	const struct dwarf_function *outer = dwarf_inlined_in(inlined->function);
	const char *target =
		thunk_target(file->elf.arena, program_target_name(file, dwarf_outer_entry(outer)),
			     &(struct thunk){});

	return target && !dwarf_inlined_in(outer) &&
	       matching_name(file->elf.arena, inlined->name, target);
}

/* A thunk that has its function's code in it is a copy which is called, whatever DWARF says of it. */
static void add_thunks(struct search *search)
{
	struct program_file *file = search->maker.probed->file;
	struct arena *arena = search->maker.context->arena;
	struct table probed = {};

	vec_for_each(symbol, user_elf_symbols(&file->elf))
		if (starts_with(symbol.name, "_ZN") &&
		    table_get(&search->seen, seen_key(arena, symbol.address, "")))
			table_put(arena, &probed, symbol.name,
				  table_get(&search->seen, seen_key(arena, symbol.address, "")));
	vec_for_each(symbol, user_elf_symbols(&file->elf)) {
		struct thunk thunk;
		const char *target = probed.count ? thunk_target(arena, symbol.name, &thunk) : NULL;
		const struct code_point *function = target ? table_get(&probed, target) : NULL;

		if (function)
			add_function(search, function,
				     (struct code_origin){
					     .thunk = arena_copy(arena, &thunk, sizeof(thunk)),
					     .address = symbol.address });
	}
}

static void add_address(struct search *search, const char *component, uint64_t address)
{
	struct site_maker *maker = &search->maker;
	struct program_file *file = maker->probed->file;
	const struct user_symbol *symbol = user_elf_function_at(&file->elf, address);
	struct code_point code = { .name = symbol ? symbol->name : "", .address = address };
	bool is_boundary = false;

	maker->why_not = "there is no code at that address";
	if (streq(component, "function")) {
		if (!symbol)
			return;
		code = describe_symbol(file, symbol->address, symbol->name,
				       symbol->binding != STB_LOCAL);
		add_function(search, &code, (struct code_origin){ .is_named_exactly = true });
		return;
	}
	if (file->code.dwarf)
		dwarf_find_address(file->code.dwarf, address, &code, &is_boundary);
	if (is_boundary || (symbol && symbol->address == address) || maker->context->guru)
		add_address_site(
			maker, &code,
			arena_printf(maker->context->arena, "statement(%#" PRIx64 ")", address));
	else
		maker->why_not =
			"no instruction is known to start at that address; -g probes it anyway";
}

static void search_functions(struct search *search, const char *pattern)
{
	struct site_maker *maker = &search->maker;
	struct program_file *file = maker->probed->file;
	struct code_points found = {};

	if (file->code.dwarf)
		maker->why_not = dwarf_find_functions(file->code.dwarf, pattern, &found);
	else
		maker->why_not = arena_printf(maker->context->arena, "no symbol matches, and %s",
					      file->code.why_no_dwarf);
	vec_for_each(code, &found)
		if (code.is_inlined ? !is_body_of_thunk(file, &code) :
				      !is_resolver(file, code.address))
			add_function(search, &code, (struct code_origin){});
	if (!strchr(pattern, '@') && !(found.count && is_pattern(pattern)))
		add_symbols(search, pattern, STT_FUNC);
	if (!strchr(pattern, '@'))
		add_symbols(search, pattern, STT_GNU_IFUNC);
	if (!point_find(maker->point, "label") && !point_find(maker->point, "callee") &&
	    !point_find(maker->point, "callees"))
		add_thunks(search);
}

static void search_statements(struct site_maker *maker, const char *pattern)
{
	struct code_file *file = &maker->probed->file->code;
	struct code_points found = {};

	maker->why_not =
		file->dwarf ? dwarf_find_statements(file->dwarf, pattern,
						    point_find(maker->point, "nearest"), &found) :
			      file->why_no_dwarf;
	vec_for_each(code, &found)
		add_statement_sites(maker, &code, named(maker->context->arena, "statement", &code));
}

static void suggest_function(struct site_maker *maker, const char *name)
{
	struct strings names = {};

	vec_for_each(symbol, user_elf_symbols(&maker->probed->file->elf))
		if (symbol.type == STT_FUNC && !streq(symbol.name, name))
			vec_push(maker->context->arena, &names, symbol.name);
	diag_suggest(maker->context->diag, name, &names);
}

static void resolve_code(struct probe_context *context, const struct probe_point *point,
			 struct site_list *sites)
{
	const char *component = point_find(point, "function") ? "function" : "statement",
		   *pattern = point_string(point, component);
	struct search search = {
		.maker = { .context = context,
			   .point = point,
			   .sites = sites,
			   .copies = { .arena = context->arena } },
		.functions = { .context = context,
			       .point = point,
			       .add = add_found,
			       .reject = reject_found },
	};
	struct site_maker *maker = &search.maker;
	struct probed_files files;

	if (!code_search_check_depth(&search.functions, TW_USER_CALLERS_MAX))
		return;
	files = find_probed_files(context, point);
	for (unsigned i = 0; i < files.count; i++) {
		maker->probed = &files.items[i];
		maker->copies.instructions = maker->probed->file->code.instructions;
		maker->why_not = NULL;
		search.seen = (struct table){};
		program_file_dwarf(context, maker->probed->file);
		if (!pattern)
			add_address(&search, component, point_number(point, component, 0));
		else if (streq(component, "function"))
			search_functions(&search, pattern);
		else
			search_statements(maker, pattern);
	}
	if (!code_search_check_size(&search.functions, sites))
		return;
	site_maker_warn(maker);
	if (sites->count || !files.count)
		return;
	diag_error(context->diag, point->token, "cannot probe %s %s in %s: %s", component,
		   pattern ? quoted(context->arena, pattern) : "by address",
		   maker->probed->file->code.name, maker->why_not ?: "nothing matches");
	if (pattern && !search.seen.count && streq(component, "function") && !point->optional)
		suggest_function(maker, pattern);
}

static void resolve_absolute(struct probe_context *context, const struct probe_point *point,
			     struct site_list *sites)
{
	int64_t pid = point_number(point, "process", 0),
		given = point_number(point, "statement", 0);
	uint64_t address = given;
	struct probed_file probed = { .file = find_mapped_file(context, pid, &address),
				      .prefix = arena_printf(context->arena, "process(%" PRId64 ")",
							     pid),
				      .program = NULL,
				      .pid = pid };
	const char *refusal;

	if (!context->guru)
		diag_error(context->diag, point->token,
			   "an .absolute address needs guru mode (-g)");
	else if (!probed.file)
		diag_error(context->diag, point->token,
			   "process %" PRId64 " has no file's code at that address", pid);
	else if ((refusal = instruction_refusal(&probed.file->elf, address)))
		diag_error(context->diag, point->token, "cannot probe that address: %s", refusal);
	else
		program_site_add(
			context, &probed, address,
			arena_printf(context->arena, "statement(%#" PRIx64 ").absolute", given),
			sites);
}

const struct probe_family process_function_families[] = {
	{ .pattern = IN_PROGRAM ".function{(string),(number)}{,.call,.inline,.exported,.return}",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = IN_PROGRAM ".function(string).label(string)",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = IN_PROGRAM ".function(string).callee(string){,.call,.return}",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = IN_PROGRAM ".function(string).callees{,(number)}",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = IN_PROGRAM ".statement({string,number}){,.nearest}",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = "process(number).statement(number).absolute",
	  .resolve = resolve_absolute,
	  .is_unprivileged = true },
	{},
};
