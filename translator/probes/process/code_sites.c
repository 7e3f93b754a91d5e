// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/code_sites.h"

#include "debuginfo/dwarf_scope.h"
#include "probes/process/entries.h"
#include "probes/process/extent.h"
#include "probes/process/instruction.h"
#include "probes/process/returns.h"
#include "probes/process/symbols.h"

#define SHARERS_NAMED_MAX 5

static bool accept(struct site_maker *maker, uint64_t address, const char *text,
		   const char *refusal)
{
	struct arena *arena = maker->context->arena;

	refusal = instruction_refusal(&maker->probed->file->elf, address) ?: refusal;
	maker->why_not = refusal ?: maker->why_not;
	/* The linker leaves DWARF for the functions that it drops. */
	if (refusal && user_elf_is_code(&maker->probed->file->elf, address))
		vec_push(arena, &maker->warnings,
			 arena_printf(arena, "%s.%s is not probed: %s", maker->probed->prefix, text,
				      refusal));
	return !refusal;
}

static struct site *add_site(struct site_maker *maker, const struct code_point *code,
			     uint64_t address, const char *text)
{
	struct probe_context *context = maker->context;
	struct site *site = program_site_add(context, maker->probed, address, text, maker->sites);

	program_site_set_callers(context, site, code);
	site->function = code->name;
	site->kind.label = code->label;
	site->ops = code->function ? &code_site_ops : &undescribed_code_ops;
	site->data = arena_new(context->arena, struct code_site, .file = &maker->probed->file->code,
			       .point = *code, .address = address);
	return site;
}

/* Inside a function: at a statement, a label, or the entry of an inlined copy. */
static void add_inner_site(struct site_maker *maker, const struct code_point *code, bool is_entry,
			   const char *text)
{
	const char *refusal = NULL;
	struct site *site;
	STRBUF(points);

	if (!maker->context->listing &&
	    (is_entry || (code->is_line && dwarf_line_style(code->function) == LINES_MARKED)))
		flow_for_each(branch, copy_finder_flow(&maker->copies, code->function))
			if (instruction_goes_back(branch) &&
			    branch_repeats(&maker->copies, code, is_entry, branch))
				refusal =
					refusal ?: add_repeat(&points, maker->probed->file, branch);
	if (!accept(maker, code->address, text, refusal))
		return;
	site = add_site(maker, code, code->address, text);
	site->kind.lacks_convention = is_entry;
	program_site_set_points(maker->context, site, "points", &points);
}

/* Where a function's entry is probed, as --prologue-searching chooses. */
static uint64_t body_of(const struct site_maker *maker, const struct code_point *code)
{
	const char *when = maker->context->prologue_searching;

	if (streq(when, "never"))
		return code->address;
	if (streq(when, "always") && code->function && !point_find(maker->point, "return"))
		return MAX(dwarf_prologue_end(code->function), code->address);
	return MAX(code->body_address, code->address);
}

static const char *add_repeats(struct strbuf *points, struct program_file *file,
			       const struct flow *flow, uint64_t entry, uint64_t probed)
{
	const char *refusal = NULL;

	/* Go's jump back to its stack check comes before the probe. */
	if (program_is_go_code(file, entry))
		entry = probed;
	flow_for_each(branch, flow)
		if (instruction_has_target(branch) && branch->target >= entry &&
		    branch->target <= probed)
			refusal = refusal ?: add_repeat(points, file, branch);
	return refusal;
}

static void describe_entry(struct site_maker *maker, struct site *site,
			   const struct code_point *code, struct code_origin origin)
{
	struct probe_context *context = maker->context;
	struct program_file *file = maker->probed->file;
	struct code_site *data = (struct code_site *)site->data;
	const char *sharer = context->listing ? NULL :
						code_sharer(context, file, code->name,
							    origin.address, origin.choices);

	site->kind.is_go =
		program_is_go_code(file, origin.address) && file->code.instructions->word_size == 8;
	site->kind.lacks_convention = !origin.is_named_exactly &&
				      (is_changed_clone(file, origin.address) ||
				       (code->function && dwarf_changes_arguments(code->function)));
	site->kind.lacks_convention |=
		site->kind.is_go && !go_passes_in_registers(file, origin.address);
	if (origin.choices && origin.choices->slot)
		site_set_number(context, site, "choice", (int64_t)origin.choices->slot);
	if (origin.thunk) {
		data->thunk = origin.thunk;
		data->address = code->address;
	}
	if (sharer)
		sharer = arena_printf(context->arena, "%s with %s", code->name, sharer);
	if (sharer && !strings_contain(&maker->sharers, sharer))
		vec_push(context->arena, &maker->sharers, sharer);
}

static void add_outer_site(struct site_maker *maker, const struct code_point *code,
			   struct code_origin origin, const char *text)
{
	struct probe_context *context = maker->context;
	struct program_file *file = maker->probed->file;
	struct code_point found =
		origin.thunk ? (struct code_point){ .address = origin.address } : *code;
	bool is_return = point_find(maker->point, "return");
	struct arena arena CLEANUP(arena_deinit) = {};
	uint64_t prologue = body_of(maker, &found) - found.address,
		 address = found.address + prologue;
	const char *refusal = NULL;
	struct flow flow = {};
	struct site *site;
	STRBUF(points);

	if (is_return && (refusal = function_refuses_return(file, code->name, found.address))) {
		maker->why_not =
			arena_printf(context->arena, "the return of %s cannot be probed: %s",
				     code->name, refusal);
		return;
	}
	if (!context->listing || instruction_refusal(&file->elf, address))
		flow = program_flow_of(&arena, file, &found);
	if (!origin.is_named_exactly && passes_calls_on(file, &flow, found.address))
		return;
	address = body_on_every_path(&arena, &flow, found.address, address);
	prologue = address - found.address;
	if (!prologue) {
		address = entry_to_probe(file, &flow, found.address);
		refusal = add_repeats(&points, file, &flow, found.address, address);
	}
	if (!accept(maker, address, text,
		    refusal	     ?:
			    prologue ? instruction_refusal(&file->elf, found.address) :
				       NULL))
		return;
	site = add_site(maker, code, address, text);
	describe_entry(maker, site, code, origin);
	if (prologue)
		site_set_number(context, site, "prologue", (int64_t)prologue);
	if (prologue && loop_begins_at(&flow, address))
		site_set_number(context, site, "is_in_loop", true);
	if (is_return)
		program_site_make_return(context, maker->probed, site, &found, &flow, &points);
	if (is_return && code->function)
		site->ops = &code_return_ops;
	program_site_set_points(context, site, "points", &points);
}

void add_function_sites(struct site_maker *maker, const struct code_point *function,
			struct code_origin origin, const char *text)
{
	struct code_points copies = {};

	origin.address = origin.address ?: function->address;
	if (function->label) {
		add_inner_site(maker, function, false, text);
	} else if (!function->is_inlined) {
		add_outer_site(maker, function, origin, text);
	} else if (maker->context->listing ||
		   !user_elf_is_code(&maker->probed->file->elf, function->address)) {
		add_inner_site(maker, function, true, text);
	} else {
		find_entry_copies(&maker->copies, function, &copies);
		vec_for_each(copy, &copies)
			add_inner_site(maker, &copy, true, text);
	}
}

/* The line that opens a function runs once for each call. */
static bool opens_function(const struct code_point *statement)
{
	struct code_point function = dwarf_function_point(statement->function);

	return !function.is_inlined && statement->address == function.address &&
	       (statement->line == function.line || statement->body_address > statement->address);
}

void add_statement_sites(struct site_maker *maker, const struct code_point *statement,
			 const char *text)
{
	struct code_points copies = {};

	if (opens_function(statement)) {
		add_outer_site(maker, statement,
			       (struct code_origin){ .address = statement->address,
						     .is_named_exactly = true },
			       text);
		return;
	}
	if (maker->context->listing || !statement->is_line)
		vec_push(maker->context->arena, &copies, *statement);
	else
		find_line_copies(&maker->copies, statement, &copies);
	vec_for_each(copy, &copies)
		add_inner_site(maker, &copy, false, text);
}

void add_address_site(struct site_maker *maker, const struct code_point *place, const char *text)
{
	add_inner_site(maker, place, false, text);
}

void site_maker_warn(const struct site_maker *maker)
{
	struct probe_context *context = maker->context;
	struct strings named = maker->sharers;

	if (!maker->sites->count || context->listing)
		return;
	vec_for_each(text, &maker->warnings)
		diag_warning(context->diag, NULL, "%s", text);
	if (maker->copies.may_miss_runs)
		diag_warning(context->diag, maker->point->token, MAY_MISS_RUNS);
	named.count = MIN(named.count, SHARERS_NAMED_MAX);
	if (named.count && maker->point->token->source->kind != SOURCE_STANDARD)
		diag_warning(
			context->diag, maker->point->token,
			"a probe fires for the calls of each function that the linker or the library has given the same code: %s%s",
			strings_join(context->arena, &named, ", "),
			maker->sharers.count > named.count ?
				arena_printf(context->arena, ", and %u more",
					     maker->sharers.count - named.count) :
				"");
}
