// SPDX-License-Identifier: GPL-2.0-or-later
/* Copies of functions, and the labels and calls in them. */
#include <stdlib.h>

#include "debuginfo/dwarf_reader.h"

static void collect(struct dwarf_file *file, Dwarf_Die *parent, const struct dwarf_function *outer,
		    struct dwarf_functions *functions, int depth)
{
	die_for_each_child(die, parent)
	{
		int tag = dwarf_tag(&die);
		const struct dwarf_function *inner = outer;

		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
			if (!die_entry(&die))
				continue;
			vec_push(file->arena, functions,
				 arena_new(file->arena, struct dwarf_function, .file = file,
					   .die = die,
					   .inlined_in = tag == DW_TAG_subprogram ? NULL : outer,
					   .name = dwarf_diename(&die) ?: "",
					   .source = die_source(&die),
					   .line = (int)die_number(&die, DW_AT_decl_line, 0),
					   .entry = die_entry(&die)));
			inner = vec_last(functions);
		}
		if ((tag_holds_code(tag) || tag == DW_TAG_structure_type) &&
		    depth < DWARF_DEPTH_MAX)
			collect(file, &die, inner, functions, depth + 1);
	}
}

const struct dwarf_functions *dwarf_unit_functions(struct dwarf_file *file, Dwarf_Die *unit)
{
	char key[24];
	struct dwarf_functions *functions = table_get(&file->units, die_key(unit, key));

	if (functions)
		return functions;
	functions = arena_alloc(file->arena, sizeof(*functions));
	table_put(file->arena, &file->units, arena_strdup(file->arena, key), functions);
	collect(file, unit, NULL, functions, 0);
	return functions;
}

uint64_t dwarf_prologue_end(const struct dwarf_function *function)
{
	struct line_rows rows = dwarf_function_rows(function);

	vec_for_each(row, &rows)
		if (row.ends_prologue)
			return row.address;
	vec_for_each(row, &rows)
		if (row.is_statement && row.address > function->entry)
			return row.address;
	return function->entry;
}

static const char *symbol_of(const struct dwarf_function *function)
{
	struct dwarf_file *file = function->file;
	GElf_Sym symbol;
	GElf_Off offset;

	return dwfl_module_addrinfo(file->module, function->entry + file->bias, &offset, &symbol,
				    NULL, NULL, NULL);
}

/* The kernel's symbols are too many to search like this; its callers look them up themselves. */
static bool is_fragment(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;

	if (function->inlined_in)
		return function->inlined_in->line == function->line &&
		       streq(function->inlined_in->name, function->name);
	return function->file->in_user_space && dwarf_hasattr(&die, DW_AT_abstract_origin) &&
	       strstr(symbol_of(function) ?: "", ".part.");
}

struct code_point dwarf_function_point(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;

	return (struct code_point){ .function = function,
				    .name = function->name,
				    .source = function->source,
				    .line = function->line,
				    .address = function->entry,
				    .body_address = dwarf_needs_prologue(function) ?
							    dwarf_prologue_end(function) :
							    function->entry,
				    .is_inlined = function->inlined_in,
				    .is_external = die_flag(&die, DW_AT_external),
				    .is_fragment = is_fragment(function) };
}

const char *code_point_text(struct arena *arena, const struct code_point *point)
{
	return *point->source ?
		       arena_printf(arena, "%s@%s:%d", point->name, point->source, point->line) :
		       point->name;
}

const struct dwarf_function *dwarf_outer_function(const struct dwarf_function *function)
{
	while (function->inlined_in)
		function = function->inlined_in;
	return function;
}

uint64_t dwarf_outer_entry(const struct dwarf_function *function)
{
	return dwarf_outer_function(function)->entry;
}

bool dwarf_changes_arguments(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;

	return function->inlined_in ||
	       die_number(&die, DW_AT_calling_convention, DW_CC_normal) == DW_CC_nocall;
}

/* Every clone has an abstract origin, which is quicker to look for than its symbol. */
bool dwarf_may_drop_result(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;

	return dwarf_changes_arguments(function) || (dwarf_hasattr(&die, DW_AT_abstract_origin) &&
						     strstr(symbol_of(function) ?: "", ".isra"));
}

bool dwarf_keeps_convention(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;
	const char *symbol;

	if (function->inlined_in || dwarf_language_of(function) == LANGUAGE_GO ||
	    die_number(&die, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
		return false;
	symbol = dwarf_hasattr(&die, DW_AT_abstract_origin) ? symbol_of(function) : function->name;
	if (!symbol || strchr(symbol, '.'))
		return false;
	/* GCC renames a function whose arguments it changes. Others may change a local one silently. */
	return die_flag(&die, DW_AT_external) || dwarf_needs_prologue(function) ||
	       dwarf_is_from_gcc(function);
}

static void find_labels(const struct code_point *function, Dwarf_Die *scope, const char *pattern,
			struct code_points *found, int depth)
{
	die_for_each_child(die, scope)
	{
		struct code_point point = *function;

		if (dwarf_tag(&die) == DW_TAG_lexical_block && depth < DWARF_DEPTH_MAX)
			find_labels(function, &die, pattern, found, depth + 1);
		if (dwarf_tag(&die) != DW_TAG_label || !die_entry(&die) || !dwarf_diename(&die) ||
		    !name_matches(pattern, dwarf_diename(&die)))
			continue;
		point.label = dwarf_diename(&die);
		point.line = (int)die_number(&die, DW_AT_decl_line, 0);
		point.address = point.body_address = die_entry(&die);
		vec_push(function->function->file->arena, found, point);
	}
}

void dwarf_find_labels(const struct code_point *function, const char *label,
		       struct code_points *found)
{
	Dwarf_Die die = function->function->die;

	find_labels(function, &die, label, found, 0);
}

static void add_callee(const struct code_point *caller, const struct dwarf_function *callee,
		       uint64_t return_address, struct code_points *found)
{
	struct code_point point = dwarf_function_point(callee);

	point.caller = caller;
	point.return_address = return_address;
	vec_push(callee->file->arena, found, point);
}

/* The call's origin is the callee's own DIE, or else declares a function of another unit. */
static void add_call(const struct code_point *caller, Dwarf_Die *call, Dwarf_Die *origin,
		     const struct dwarf_functions *neighbours, struct code_points *found)
{
	struct code_points candidates = {};
	Dwarf_Attribute attribute;
	Dwarf_Addr returns_to;
	Dwarf_Die abstract;

	if (dwarf_formaddr(dwarf_attr(call, DW_AT_call_return_pc, &attribute), &returns_to) &&
	    dwarf_lowpc(call, &returns_to))
		return;
	vec_for_each(function, neighbours) {
		if (function->inlined_in ||
		    (function->die.addr != origin->addr &&
		     !(die_follow(&function->die, DW_AT_abstract_origin, &abstract) &&
		       abstract.addr == origin->addr)))
			continue;
		add_callee(caller, function, returns_to, found);
		if (function->die.addr == origin->addr)
			return;
	}
	if (dwarf_hasattr(origin, DW_AT_declaration))
		dwarf_find_functions(caller->function->file, dwarf_diename(origin), &candidates);
	vec_for_each(candidate, &candidates)
		if (candidate.is_external && !candidate.is_inlined)
			add_callee(caller, candidate.function, returns_to, found);
}

static void find_calls(const struct code_point *caller, Dwarf_Die *scope, const char *pattern,
		       const struct dwarf_functions *neighbours, struct code_points *found,
		       int depth)
{
	die_for_each_child(die, scope)
	{
		int tag = dwarf_tag(&die);
		Dwarf_Die origin;

		if (tag == DW_TAG_lexical_block && depth < DWARF_DEPTH_MAX)
			find_calls(caller, &die, pattern, neighbours, found, depth + 1);
		/* After a tail call, nothing shows who the caller was. */
		if ((tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) &&
		    !dwarf_hasattr(&die, DW_AT_call_tail_call) &&
		    !dwarf_hasattr(&die, DW_AT_GNU_tail_call) &&
		    (die_follow(&die, DW_AT_call_origin, &origin) ||
		     die_follow(&die, DW_AT_abstract_origin, &origin)) &&
		    dwarf_diename(&origin) && name_matches(pattern, dwarf_diename(&origin)))
			add_call(caller, &die, &origin, neighbours, found);
	}
}

void dwarf_find_callees(const struct code_point *function, const char *callee,
			struct code_points *found)
{
	struct dwarf_file *file = function->function->file;
	const struct code_point *caller = arena_copy(file->arena, function, sizeof(*function));
	Dwarf_Die die = function->function->die, unit;
	const struct dwarf_functions *neighbours =
		dwarf_unit_functions(file, dwarf_diecu(&die, &unit, NULL, NULL));

	callee = arena_strndup(file->arena, callee, strcspn(callee, "@"));
	vec_for_each(inner, neighbours)
		if (inner->inlined_in == caller->function && name_matches(callee, inner->name))
			add_callee(caller, inner, 0, found);
	find_calls(caller, &die, callee, neighbours, found, 0);
}
