// SPDX-License-Identifier: GPL-2.0-or-later
/* Which variables there are. */
#include "debuginfo/dwarf_reader.h"

static struct dwarf_variable *new_variable(struct dwarf_file *file,
					   const struct dwarf_function *function, Dwarf_Die *die)
{
	return arena_new(file->arena, struct dwarf_variable, .name = dwarf_diename(die),
			 .type = dwarf_type_of(file, die),
			 .is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter, .file = file,
			 .function = function, .die = arena_copy(file->arena, die, sizeof(*die)));
}

/* A later one takes the place of an earlier of its name: it is its concrete form, or hides it. */
static void add_declared(const struct dwarf_function *function, Dwarf_Die *scope,
			 struct dwarf_variables *variables)
{
	die_for_each_child(die, scope)
	{
		int tag = dwarf_tag(&die);
		struct dwarf_variable *variable;

		if ((tag != DW_TAG_formal_parameter && tag != DW_TAG_variable) ||
		    !dwarf_diename(&die) || dwarf_hasattr(&die, DW_AT_declaration) ||
		    streq(dwarf_diename(&die), "__func__") ||
		    streq(dwarf_diename(&die), "__PRETTY_FUNCTION__"))
			continue;
		variable = new_variable(function->file, function, &die);
		vec_for_each(known, variables) {
			if (variable && streq(known->name, variable->name)) {
				variables->items[known_at] = variable;
				variable = NULL;
			}
		}
		if (variable)
			vec_push(function->file->arena, variables, variable);
	}
}

static void add_scope(const struct dwarf_function *function, Dwarf_Die *scope, uint64_t address,
		      struct dwarf_variables *variables, int depth)
{
	Dwarf_Die origin;

	/* The abstract form has the source's order, and the variables that have left no trace. */
	if (die_follow(scope, DW_AT_abstract_origin, &origin))
		add_declared(function, &origin, variables);
	add_declared(function, scope, variables);
	die_for_each_child(die, scope) if (dwarf_tag(&die) == DW_TAG_lexical_block &&
					   depth < DWARF_DEPTH_MAX &&
					   dwarf_haspc(&die, address) > 0)
		add_scope(function, &die, address, variables, depth + 1);
}

struct dwarf_variables dwarf_variables_at(const struct dwarf_function *function, uint64_t address)
{
	struct dwarf_variables variables = {};
	Dwarf_Die die = function->die;

	add_scope(function, &die, address, &variables, 0);
	return variables;
}

/* Higher is better; 0 rules it out. */
static long rank_global(Dwarf_Die *die, const char *unit, const char *source,
			const struct dwarf_function *near)
{
	if (source)
		return source_matches(source, unit) || source_matches(source, die_source(die)) ?
			       INT32_MAX - (long)strlen(unit) :
			       0;
	if (near && near->die.cu == die->cu)
		return 3;
	return die_flag(die, DW_AT_external) ? 2 : 1;
}

struct dwarf_variable *dwarf_find_global(struct dwarf_file *file, const char *name,
					 const char *source, const struct dwarf_function *near,
					 unsigned *count)
{
	const char *scope = take_scope(file->arena, &name);
	struct dwarf_index range = dwarf_index_range(file, name, strlen(name) + 1);
	Dwarf_Die die, best;
	long best_rank = 0;

	*count = 0;
	for (const struct index_entry *entry = range.entries; entry < range.entries + range.count;
	     entry++) {
		long rank;

		if (entry->kind != INDEX_VARIABLE || !dwarf_index_die(file, entry, &die) ||
		    (scope && !scope_matches(scope, &die)))
			continue;
		rank = rank_global(&die, range.strings + entry->source, source, near);
		*count += rank > 0;
		if (rank > best_rank) {
			best_rank = rank;
			best = die;
		}
	}
	return best_rank > 1 || (best_rank && *count == 1) ? new_variable(file, NULL, &best) : NULL;
}

bool die_is_frame_slot(const struct dwarf_function *function, Dwarf_Die *variable)
{
	Dwarf_Die die = function->die;
	Dwarf_Attribute attribute;
	Dwarf_Op *slot, *base;
	size_t count;

	if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &slot, &count) ||
	    !count)
		return false;
	if (slot->atom != DW_OP_fbreg)
		return slot->atom >= DW_OP_breg0 && slot->atom <= DW_OP_breg31 &&
		       slot[count - 1].atom != DW_OP_stack_value;
	/* What is above the canonical frame address is the caller's work. */
	return (int64_t)slot->number < 0 ||
	       dwarf_getlocation(dwarf_attr(&die, DW_AT_frame_base, &attribute), &base, &count) ||
	       !count || base->atom != DW_OP_call_frame_cfa;
}

bool dwarf_is_in_frame(const struct dwarf_variable *variable)
{
	Dwarf_Die die = *(const Dwarf_Die *)variable->die;

	return variable->function &&
	       die_is_frame_slot(dwarf_outer_function(variable->function), &die);
}

bool dwarf_needs_prologue(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die;
	bool has_slot = false;

	if (function->inlined_in)
		return false;
	die_for_each_child(child, &die)
	{
		Dwarf_Attribute location;
		Dwarf_Block block;

		/* A list shows that the compiler tracked its variables from the first instruction. */
		if (dwarf_attr(&child, DW_AT_location, &location) &&
		    dwarf_formblock(&location, &block))
			return false;
		has_slot |= dwarf_tag(&child) == DW_TAG_formal_parameter &&
			    die_is_frame_slot(function, &child);
	}
	/* Optimising, gcc names a slot for a structure that came in registers, and may never fill it. */
	return has_slot && dwarf_line_style(function) != LINES_MARKED;
}
