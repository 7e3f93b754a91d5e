// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/copies.h"

#include <stdlib.h>

#include "debuginfo/dwarf_scope.h"

#define VECTOR_SIZE 16

/* What a path may have come from. */
enum { FROM_ELSEWHERE = 1, FROM_THE_LINE = 2 };

struct line_search {
	struct copy_finder *finder;
	const struct code_point *statement;
	int column; /* of the line's first statement */
	struct VEC_OF(uint64_t) starts;
};

static int compare_rows(const void *left, const void *right)
{
	const struct line_row *a = *(const struct line_row *const *)left,
			      *b = *(const struct line_row *const *)right;

	return a->address != b->address ? (a->address > b->address) - (a->address < b->address) :
					  (a > b) - (a < b);
}

static void enter_function(struct copy_finder *finder, const struct dwarf_function *function)
{
	struct VEC_OF(const struct line_row *) order = {};
	struct line_rows rows;

	if (finder->outer == dwarf_outer_function(function))
		return;
	finder->outer = dwarf_outer_function(function);
	finder->has_flow = false;
	finder->rows = (struct line_rows){};
	rows = dwarf_function_rows(finder->outer);
	for (unsigned i = 0; i < rows.count; i++)
		vec_push(finder->arena, &order, &rows.items[i]);
	if (order.count)
		qsort(order.items, order.count, sizeof(const struct line_row *), compare_rows);
	vec_for_each(row, &order)
		vec_push(finder->arena, &finder->rows, *row);
}

const struct flow *copy_finder_flow(struct copy_finder *finder,
				    const struct dwarf_function *function)
{
	enter_function(finder, function);
	if (!finder->has_flow)
		finder->flow = flow_of_function(finder->arena, finder->instructions, function);
	finder->has_flow = true;
	return &finder->flow;
}

/* The position of the first row at or after @address. */
static unsigned first_row_from(const struct line_rows *rows, uint64_t address)
{
	unsigned low = 0, high = rows->count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (rows->items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct line_row *row_of(const struct copy_finder *finder,
				     const struct instruction *instruction)
{
	unsigned after = first_row_from(&finder->rows, instruction->address + 1);

	return after ? &finder->rows.items[after - 1] : NULL;
}

static bool is_on_line(const struct code_point *statement, const struct line_row *row)
{
	return row && row->line == statement->line && streq(row->source, statement->source);
}

/* The statements of a function that the line calls do not end it. */
static bool ends_the_line(const struct code_point *statement, const struct line_row *row)
{
	for (const struct dwarf_function *function = statement->function; function;
	     function = dwarf_inlined_in(function))
		if (dwarf_function_has_row(function, row))
			return true;
	return false;
}

/* Goes through the marks at @address, and returns what the paths then come from. A macro's all look alike. */
static unsigned pass_marks(struct line_search *search, uint64_t address, unsigned from,
			   bool notes_starts)
{
	const struct line_rows *rows = &search->finder->rows;

	for (unsigned i = first_row_from(rows, address);
	     i < rows->count && rows->items[i].address == address; i++) {
		const struct line_row *row = &rows->items[i];

		if (!row->is_statement)
			continue;
		if (!is_on_line(search->statement, row)) {
			from = ends_the_line(search->statement, row) ? FROM_ELSEWHERE : from;
			continue;
		}
		if (notes_starts && row->column == search->column && (from & FROM_ELSEWHERE))
			vec_push(search->finder->arena, &search->starts, address);
		from = FROM_THE_LINE;
	}
	return from;
}

/* Returns whether that was news. */
static bool reach(const struct flow *flow, unsigned char *from,
		  const struct instruction *instruction, unsigned added)
{
	unsigned char *known = instruction ? &from[instruction - flow->instructions.items] : NULL;

	if (!known || !(added & ~*known))
		return false;
	*known |= added;
	return true;
}

static void spread(struct line_search *search, const struct flow *flow, unsigned char *from)
{
	for (bool changed = true; changed;) {
		changed = false;
		flow_for_each(instruction, flow) {
			unsigned before = from[instruction - flow->instructions.items];
			unsigned after =
				before ? pass_marks(search, instruction->address, before, false) :
					 0;

			reach(flow, from, flow_next(flow, instruction), after);
			if (instruction_has_target(instruction))
				changed |= reach(flow, from, flow_at(flow, instruction->target),
						 after);
		}
	}
}

static void find_marked_starts(struct line_search *search, const struct flow *flow)
{
	unsigned char *from = xcalloc(flow->instructions.count, 1);

	reach(flow, from, flow_at(flow, dwarf_outer_entry(search->finder->outer)), FROM_ELSEWHERE);
	spread(search, flow, from);
	/* The rest is reached through tables, or is padding. */
	flow_for_each(instruction, flow)
		if (!from[instruction - flow->instructions.items] &&
		    instruction->kind != INSTRUCTION_NOP && instruction->kind != INSTRUCTION_TRAP &&
		    reach(flow, from, instruction, FROM_ELSEWHERE))
			spread(search, flow, from);
	flow_for_each(instruction, flow)
		if (from[instruction - flow->instructions.items])
			pass_marks(search, instruction->address,
				   from[instruction - flow->instructions.items], true);
	free(from);
}

/* With no code to follow, the order of the addresses stands for the paths. */
static void find_marked_starts_in_order(struct line_search *search)
{
	const struct line_rows *rows = &search->finder->rows;
	unsigned from = FROM_ELSEWHERE;

	for (unsigned i = 0; i < rows->count; i++)
		if (!i || rows->items[i].address != rows->items[i - 1].address)
			from = pass_marks(search, rows->items[i].address, from, true);
}

/* For each instruction, the branch that closes its innermost loop; or NULL. The caller frees them. */
static const struct instruction **find_loops(const struct flow *flow)
{
	const struct instruction **loops =
		xcalloc(flow->instructions.count, sizeof(const struct instruction *));

	flow_for_each(branch, flow) {
		const struct instruction *head =
			instruction_goes_back(branch) ? flow_at(flow, branch->target) : NULL;

		for (; head && head <= branch; head++)
			loops[head - flow->instructions.items] =
				loops[head - flow->instructions.items] ?: branch;
	}
	return loops;
}

static bool has_effect(const struct flow *flow, const struct instruction *instruction)
{
	return instruction->is_store || instruction->kind == INSTRUCTION_CALL ||
	       (instruction->kind == INSTRUCTION_JUMP && !flow_has(flow, instruction->target));
}

static bool do_the_same(const struct instruction *a, const struct instruction *b)
{
	return a->target == b->target && a->base == b->base && a->displacement == b->displacement;
}

/* A loop that is laid out flat shows as the same call, or a store to the same place, over again. */
static void find_flat_starts(struct line_search *search, const struct flow *flow,
			     const struct instruction *start, uint64_t end)
{
	const struct instruction *effect = NULL, *after_effect = NULL;
	struct copy_finder *finder = search->finder;

	for (const struct instruction *at = start; at && at->address < end;
	     at = flow_next(flow, at)) {
		if (!is_on_line(search->statement, row_of(finder, at)))
			continue;
		after_effect = after_effect ?: at;
		if (!has_effect(flow, at))
			continue;
		if (effect && row_of(finder, at)->column == row_of(finder, effect)->column &&
		    at->is_store == effect->is_store) {
			if (!do_the_same(at, effect))
				finder->may_miss_runs |= at->is_store && at->base == effect->base;
			else
				vec_add_once(finder->arena, &search->starts, after_effect->address);
		}
		effect = effect ?: at;
		after_effect = NULL;
	}
}

/* A line starts at an instruction like its first, unless a path has come from one in this turn of the loop. */
static void find_mixed_starts(struct line_search *search, const struct flow *flow)
{
	const struct instruction **loops = find_loops(flow), *first = flow->instructions.items;
	bool *has_begun = xcalloc(flow->instructions.count, sizeof(bool));
	unsigned count;

	flow_for_each(instruction, flow) {
		const struct line_row *row = row_of(search->finder, instruction);
		const struct instruction *after[] = { flow_next(flow, instruction),
						      instruction_has_target(instruction) ?
							      flow_at(flow, instruction->target) :
							      NULL };
		bool *here = &has_begun[instruction - first];

		if (!*here && instruction->kind != INSTRUCTION_NOP &&
		    is_on_line(search->statement, row) && row->column == search->column) {
			vec_push(search->finder->arena, &search->starts, instruction->address);
			*here = true;
		}
		for (size_t i = 0; i < ARRAY_SIZE(after); i++)
			if (*here && after[i] > instruction &&
			    loops[after[i] - first] == loops[instruction - first])
				has_begun[after[i] - first] = true;
	}
	count = search->starts.count;
	for (unsigned i = 0; i < count; i++)
		find_flat_starts(search, flow, flow_at(flow, search->starts.items[i]),
				 i + 1 < count ? search->starts.items[i + 1] : UINT64_MAX);
	free(has_begun);
	free(loops);
}

static bool is_vectorised(struct line_search *search, const struct flow *flow)
{
	const struct instruction **loops = find_loops(flow);
	bool found = false;

	flow_for_each(instruction, flow)
		found |= instruction->access_size >= VECTOR_SIZE &&
			 loops[instruction - flow->instructions.items] &&
			 is_on_line(search->statement, row_of(search->finder, instruction));
	free(loops);
	return found;
}

/* Returns how many rows could start the line. */
static unsigned choose_column(struct line_search *search, enum line_style style)
{
	unsigned count = 0;

	vec_for_each(row, &search->finder->rows) {
		if (!is_on_line(search->statement, &row) ||
		    (style == LINES_MARKED && !row.is_statement))
			continue;
		if (style == LINES_MARKED ? !count || row.column < search->column :
					    row.address == search->statement->address)
			search->column = row.column;
		count++;
	}
	return count;
}

/* The next instruction can stand for it, unless there is another way there. */
static uint64_t past_authentication(const struct flow *flow, uint64_t address)
{
	const struct instruction *at = flow_at(flow, address);

	if (!at || !at->only_authenticates)
		return address;
	flow_for_each(branch, flow)
		if (instruction_has_target(branch) && branch->target == instruction_end(at))
			return address;
	return instruction_end(at);
}

void find_line_copies(struct copy_finder *finder, const struct code_point *statement,
		      struct code_points *found)
{
	enum line_style style = statement->is_unmarked || !statement->is_line ?
					LINES_AS_WRITTEN :
					dwarf_line_style(statement->function);
	struct line_search search = { .finder = finder, .statement = statement };
	const struct flow *flow = style ? copy_finder_flow(finder, statement->function) : NULL;
	struct code_point copy = *statement;

	if (flow && choose_column(&search, style)) {
		if (style == LINES_MARKED && flow->is_whole)
			find_marked_starts(&search, flow);
		else if (style == LINES_MARKED)
			find_marked_starts_in_order(&search);
		else if (flow->is_whole)
			find_mixed_starts(&search, flow);
		finder->may_miss_runs |= search.starts.count > 1 && is_vectorised(&search, flow);
	}
	if (!search.starts.count)
		vec_push(finder->arena, found, copy);
	vec_for_each(start, &search.starts) {
		copy.address = past_authentication(flow, start);
		copy.body_address =
			copy.address == statement->address ? statement->body_address : copy.address;
		if (dwarf_copy_at(statement->function, start) == statement->function)
			vec_push(finder->arena, found, copy);
	}
}

/* clang may begin an inlined function at the padding before a loop that calls it. */
static uint64_t past_padding(struct copy_finder *finder, const struct code_point *entry)
{
	const struct flow *flow = copy_finder_flow(finder, entry->function);
	const struct instruction *at = flow_at(flow, entry->address);
	struct code_point moved = *entry;

	while (at && at->kind == INSTRUCTION_NOP)
		at = flow_next(flow, at);
	if (!at || at->address == entry->address ||
	    !dwarf_function_has(entry->function, at->address))
		return entry->address;
	moved.address = at->address;
	flow_for_each(branch, flow)
		if (instruction_has_target(branch) && branch->target == at->address &&
		    !branch_repeats(finder, &moved, true, branch))
			return at->address;
	return entry->address;
}

void find_entry_copies(struct copy_finder *finder, const struct code_point *function,
		       struct code_points *found)
{
	struct code_point first = *function;
	struct code_points copies = {};
	bool has_entry = false, may_miss_runs = finder->may_miss_runs;
	const struct instruction *instruction;

	first.address = past_padding(finder, function);
	first.body_address = first.address;
	instruction = flow_at(&finder->flow, first.address);
	/* gcc marks the entry on the line that declares the function. Else its first instruction stands for it. */
	if (dwarf_line_style(function->function) == LINES_MIXED && instruction &&
	    row_of(finder, instruction)) {
		first.line = row_of(finder, instruction)->line;
		first.source = row_of(finder, instruction)->source;
	}
	first.is_line = first.line;
	find_line_copies(finder, &first, &copies);
	first.is_line = false;
	finder->may_miss_runs = may_miss_runs;
	vec_for_each(copy, &copies)
		has_entry |= copy.address == first.address;
	if (!has_entry)
		copies.count = 0;
	first.line = function->line;
	first.source = function->source;
	vec_push(finder->arena, found, first);
	vec_for_each(copy, &copies) {
		if (copy.address == vec_last(found).address || copy.address == first.address)
			continue;
		vec_push(finder->arena, found, first);
		vec_last(found).address = vec_last(found).body_address = copy.address;
	}
}

bool branch_repeats(struct copy_finder *finder, const struct code_point *point, bool is_entry,
		    const struct instruction *branch)
{
	const struct flow *flow = copy_finder_flow(finder, point->function);
	const struct instruction *head = flow_at(flow, point->address);
	bool has_statement = false;

	if (!head || !instruction_goes_back(branch) || branch->target != point->address)
		return false;
	/* The loop is the inlined function's own if none of it is its caller's. */
	for (const struct instruction *at = head; at <= branch; at++)
		if (is_entry ? !dwarf_function_has(point->function, at->address) :
			       is_on_line(point, row_of(finder, at)))
			return false;
	/* The mark of a statement with no instruction may come just before the head of a later loop. */
	for (unsigned i = first_row_from(&finder->rows, head->address + 1);
	     !is_entry && i < finder->rows.count &&
	     finder->rows.items[i].address <= branch->address;
	     i++) {
		const struct line_row *row = &finder->rows.items[i];

		if (!row->is_statement || !dwarf_function_has_row(point->function, row))
			continue;
		if (row->line <= point->line)
			return false;
		has_statement = true;
	}
	return is_entry || has_statement;
}
