// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).function, .callee, .label and .statement, from DWARF or else from symbols. */
#include <inttypes.h>

#include "lower/code_search.h"
#include "probes/process/instruction.h"
#include "probes/process/returns.h"
#include "probes/process/search.h"
#include "runtime/shared/user_site.h"

struct search {
	struct probe_context *context;
	const struct probe_point *point;
	struct site_list *sites;
	struct code_search functions;
	const struct probed_file *probed;
	const struct code_point *function; /* that is being searched */
	struct table seen; /* addresses in the present file */
	const char *why_not;
	struct strings left_out; /* what matched, and has an instruction that cannot be probed */
};

static bool is_new(struct search *search, uint64_t address, const char *name)
{
	const char *key = arena_printf(search->context->arena, "%" PRIx64 " %s", address, name);

	if (table_get(&search->seen, key))
		return false;
	table_put(search->context->arena, &search->seen, key, key);
	return true;
}

static bool can_probe(struct search *search, uint64_t address, const char *text)
{
	const char *refusal = instruction_refusal(&search->probed->file->elf, address);

	search->why_not = refusal ?: search->why_not;
	/* The linker leaves DWARF for the functions that it drops. */
	if (refusal && user_elf_is_code(&search->probed->file->elf, address))
		vec_push(search->context->arena, &search->left_out,
			 arena_printf(search->context->arena, "%s.%s is not probed: %s",
				      search->probed->prefix, text, refusal));
	return !refusal;
}

static struct site *add_code(struct search *search, const struct code_point *code, uint64_t address,
			     const char *text)
{
	struct probe_context *context = search->context;
	struct site *site;

	if (!can_probe(search, address, text))
		return NULL;
	site = program_site_add(context, search->probed, address, text, search->sites);
	program_site_set_callers(context, site, code);
	site->function = code->name;
	site->kind.label = code->label;
	site->ops = code->function ? &code_site_ops : &undescribed_code_ops;
	site->data = arena_new(context->arena, struct code_site, &search->probed->file->code, *code,
			       address);
	return site;
}

static const char *named(struct arena *arena, const char *component, const struct code_point *code)
{
	return arena_printf(
		arena, "%s(%s)", component,
		quoted(arena, code->function ? code_point_text(arena, code) : code->name));
}

/* Where a function's entry is probed, as --prologue-searching chooses. */
static uint64_t body_of(const struct search *search, const struct code_point *code)
{
	const char *when = search->context->prologue_searching;

	if (streq(when, "never"))
		return code->address;
	if (streq(when, "always") && code->function && !code->is_inlined)
		return MAX(dwarf_prologue_end(code->function), code->address);
	return MAX(code->body_address, code->address);
}

static void add_return(struct search *search, const struct code_point *code, const char *text)
{
	struct arena *arena = search->context->arena;
	const char *refusal =
		function_refuses_return(search->probed->file, code->name, code->address);
	uint64_t body = body_of(search, code);
	struct site *site;

	if (refusal) {
		search->why_not = arena_printf(arena, "the return of %s cannot be probed: %s",
					       code->name, refusal);
		return;
	}
	site = can_probe(search, body, text) ? add_code(search, code, code->address, text) : NULL;
	if (!site)
		return;
	((struct code_site *)site->data)->address = body;
	program_site_make_return(search->context, site, body - code->address);
	if (code->function)
		site->ops = &code_return_ops;
}

/* The end of the point, with what its wildcards matched. */
static const char *describe(const struct search *search, const struct code_point *code)
{
	struct arena *arena = search->context->arena;
	const char *form = vec_last(&search->point->components).name;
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

	if (point_find(search->point, "return"))
		add_return(search, code, describe(search, code));
	else
		add_code(search, code, code->label ? code->address : body_of(search, code),
			 describe(search, code));
}

static void reject_found(struct code_search *functions, const char *reason)
{
	struct search *search = container_of(functions, struct search, functions);
	const struct code_file *file = &search->probed->file->code;

	search->why_not =
		file->dwarf || point_find(search->point, "exported") ? reason : file->why_no_dwarf;
}

static void add_function(struct search *search, const struct code_point *code)
{
	search->function = code;
	if (is_new(search, code->address, code->is_inlined ? code->name : ""))
		code_search_function(&search->functions, code);
}

/* The name that @pattern knows the symbol by; NULL if it does not match. */
static const char *matching_name(struct arena *arena, const char *pattern, const char *symbol)
{
	const char *name, *last;

	if (streq(pattern, symbol))
		return symbol;
	/* A piece of a function is not its entry. */
	if (strstr(symbol, ".cold") || strstr(symbol, ".part."))
		return NULL;
	name = demangled_name(arena, arena_strndup(arena, symbol, strcspn(symbol, ".")));
	last = name ? strrchr(name, ':') : NULL;
	if (name &&
	    (pattern_matches(pattern, name) || (last && pattern_matches(pattern, last + 1))))
		return name;
	if (pattern_matches(pattern, symbol))
		return symbol;
	name = arena_strndup(arena, symbol, strcspn(symbol, "."));
	return pattern_matches(pattern, name) ? name : NULL;
}

/* DWARF may know the symbol's function under another name. */
static struct code_point describe_symbol(struct search *search, const struct user_symbol *symbol,
					 const char *name)
{
	struct dwarf_file *dwarf = search->probed->file->code.dwarf;
	struct code_points functions = {};
	struct code_point inside;
	bool is_boundary;

	if (dwarf && dwarf_find_address(dwarf, symbol->address, &inside, &is_boundary))
		dwarf_find_functions(dwarf, inside.name, &functions);
	vec_for_each(function, &functions) {
		function.name = name;
		function.is_external |= symbol->binding != STB_LOCAL;
		if (function.address == symbol->address && !function.is_inlined)
			return function;
	}
	return (struct code_point){ .name = name,
				    .address = symbol->address,
				    .is_external = symbol->binding != STB_LOCAL };
}

static void add_symbols(struct search *search, const char *pattern)
{
	struct arena *arena = search->context->arena;

	vec_for_each(symbol, user_elf_symbols(&search->probed->file->elf)) {
		const char *name = symbol.type == STT_OBJECT ?
					   NULL :
					   matching_name(arena, pattern, symbol.name);
		struct code_point code;

		if (name && symbol.type == STT_GNU_IFUNC) {
			search->why_not = arena_printf(
				arena,
				"%s is chosen among several functions when it is loaded; probe those, or .plt(\"%s\") in its caller",
				name, name);
		} else if (name) {
			code = describe_symbol(search, &symbol, name);
			add_function(search, &code);
		}
	}
}

static void add_address(struct search *search, const char *component, uint64_t address)
{
	struct program_file *file = search->probed->file;
	struct code_point code = { .name = "", .address = address };
	bool is_function = streq(component, "function"), is_boundary = false;

	if (!is_function && file->code.dwarf)
		dwarf_find_address(file->code.dwarf, address, &code, &is_boundary);
	vec_for_each(symbol, user_elf_symbols(&file->elf)) {
		if (symbol.type != STT_FUNC || address - symbol.address >= MAX(symbol.size, 1))
			continue;
		is_boundary |= address == symbol.address;
		if (is_function)
			code = describe_symbol(search, &symbol, symbol.name);
		else if (!*code.name)
			code.name = symbol.name;
		break;
	}
	search->why_not = "there is no code at that address";
	if (is_function && *code.name)
		add_function(search, &code);
	else if (!is_function && !is_boundary && !search->context->guru)
		search->why_not =
			"no instruction is known to start at that address; -g probes it anyway";
	else if (!is_function)
		add_code(search, &code, address,
			 arena_printf(search->context->arena, "statement(%#" PRIx64 ")", address));
}

static void search_functions(struct search *search, const char *pattern)
{
	struct code_file *file = &search->probed->file->code;
	struct code_points found = {};

	if (file->dwarf)
		search->why_not = dwarf_find_functions(file->dwarf, pattern, &found);
	else
		search->why_not = arena_printf(search->context->arena, "no symbol matches, and %s",
					       file->why_no_dwarf);
	vec_for_each(code, &found)
		add_function(search, &code);
	if (!strchr(pattern, '@') && !(found.count && is_pattern(pattern)))
		add_symbols(search, pattern);
}

static void search_statements(struct search *search, const char *pattern)
{
	struct code_file *file = &search->probed->file->code;
	struct code_points found = {};

	search->why_not =
		file->dwarf ? dwarf_find_statements(file->dwarf, pattern,
						    point_find(search->point, "nearest"), &found) :
			      file->why_no_dwarf;
	vec_for_each(code, &found)
		add_code(search, &code, MAX(code.body_address, code.address),
			 named(search->context->arena, "statement", &code));
}

static void suggest_function(struct search *search, const char *name)
{
	struct strings names = {};

	vec_for_each(symbol, user_elf_symbols(&search->probed->file->elf))
		if (symbol.type == STT_FUNC && !streq(symbol.name, name))
			vec_push(search->context->arena, &names, symbol.name);
	diag_suggest(search->context->diag, name, &names);
}

static void resolve_code(struct probe_context *context, const struct probe_point *point,
			 struct site_list *sites)
{
	const char *component = point_find(point, "function") ? "function" : "statement",
		   *pattern = point_string(point, component), *refusal = NULL;
	struct search search = {
		.context = context,
		.point = point,
		.sites = sites,
		.functions = { .context = context,
			       .point = point,
			       .add = add_found,
			       .reject = reject_found },
	};
	struct probed_files files;

	if (!code_search_check_depth(&search.functions, TW_USER_CALLERS_MAX))
		return;
	files = find_probed_files(context, point);
	for (unsigned i = 0; i < files.count; i++) {
		search.probed = &files.items[i];
		search.seen = (struct table){};
		search.why_not = NULL;
		if (point_find(point, "return") &&
		    (refusal = file_refuses_returns(context, search.probed->file, point->token)))
			continue;
		program_file_dwarf(context, search.probed->file);
		if (!pattern)
			add_address(&search, component, point_number(point, component, 0));
		else if (streq(component, "function"))
			search_functions(&search, pattern);
		else
			search_statements(&search, pattern);
	}
	if (!code_search_check_size(&search.functions, sites))
		return;
	vec_for_each(text, &search.left_out)
		if (sites->count && !context->listing)
			diag_warning(context->diag, NULL, "%s", text);
	if (sites->count || !files.count)
		return;
	diag_error(context->diag, point->token, "cannot probe %s %s in %s: %s",
		   refusal ? "the return of" : component,
		   pattern ? quoted(context->arena, pattern) : "by address",
		   search.probed->file->code.name,
		   refusal	  ? refusal :
		   search.why_not ?:
				    "nothing matches");
	if (pattern && !refusal && !search.seen.count && streq(component, "function") &&
	    !point->optional)
		suggest_function(&search, pattern);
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
	{ .pattern = IN_PROGRAM ".statement{(string),(string).nearest,(number)}",
	  .resolve = resolve_code,
	  .is_unprivileged = true },
	{ .pattern = "process(number).statement(number).absolute",
	  .resolve = resolve_absolute,
	  .is_unprivileged = true },
	{},
};
