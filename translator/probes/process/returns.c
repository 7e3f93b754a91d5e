// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/returns.h"

#include "probes/process/extent.h"
#include "probes/process/instruction.h"
#include "probes/process/search.h"

/* Of the pieces of code that one function's jumps are followed into. */
#define FOLLOWED_MAX 16

struct exits {
	struct arena *arena;
	struct program_file *file;
	uint64_t entry;
	struct strbuf *points;
	struct VEC_OF(struct flow) flows; /* the function's own first */
	bool has_frames; /* unwind information says where they are */
	bool jumps_out, jumps_back, watches_caller;
};

const char *function_refuses_return(const struct program_file *file, const char *name,
				    uint64_t address)
{
	if ((file->is_program && address == file->elf.header.e_entry) ||
	    pattern_matches("{_start,_dl_start_user,_dl_runtime_*,__restore_rt,__start_context}",
			    name))
		return "it is not called, so it has no return address";
	return NULL;
}

static bool is_followed(const struct exits *exits, uint64_t address)
{
	for (unsigned i = 0; i < exits->flows.count; i++)
		if (flow_at(&exits->flows.items[i], address))
			return true;
	return false;
}

/* A retpoline is an indirect jump that is written as a return. */
static bool follow(struct exits *exits, uint64_t address)
{
	struct flow flow;

	if (is_followed(exits, address))
		return true;
	if (exits->flows.count == FOLLOWED_MAX || program_is_linkage_stub(exits->file, address) ||
	    pattern_matches("{__x86_indirect_thunk*,__llvm_retpoline_*}",
			    program_target_name(exits->file, address)))
		return false;
	flow = program_flow_at(exits->arena, exits->file, address);
	if (!flow.is_whole)
		return false;
	vec_push(exits->arena, &exits->flows, flow);
	return true;
}

static void add_point(struct exits *exits, const char *role, const struct instruction *instruction)
{
	if (instruction_refusal(&exits->file->elf, instruction->address))
		exits->watches_caller = true;
	else
		program_point_add(exits->points, exits->file, false, role, instruction->address,
				  instruction->popped);
}

/* Code with no unwind information may move its return address before it jumps. */
static void add_leaving(struct exits *exits, const struct instruction *instruction)
{
	exits->jumps_out = true;
	exits->jumps_back = true;
	if (exits->has_frames)
		add_point(exits, "LEAVES", instruction);
	else
		exits->watches_caller = true;
}

static void add_jump(struct exits *exits, const struct flow *flow,
		     const struct instruction *instruction, uint64_t target)
{
	if (flow_has(flow, target))
		return;
	exits->jumps_out = true;
	exits->jumps_back |= target == exits->entry;
	if (!follow(exits, target))
		add_leaving(exits, instruction);
}

/* A jump through a table has its function's frame still in place. */
static bool may_be_tail_call(struct exits *exits, const struct instruction *instruction)
{
	struct frame_rule rule;

	return instruction->kind == INSTRUCTION_INDIRECT_JUMP &&
	       (!program_frame_rule(exits->file, instruction->address, &rule) ||
		(rule.base == (int)exits->file->code.instructions->arch->convention.stack &&
		 !rule.offset));
}

static bool runs_off_the_end(const struct flow *flow, const struct instruction *instruction)
{
	return (instruction->kind == INSTRUCTION_PLAIN ||
		instruction->kind == INSTRUCTION_BRANCH) &&
	       !flow_next(flow, instruction);
}

/* @is_described: DWARF has given all the code of a function that was compiled. */
static void add_exits(struct exits *exits, const struct flow *flow, bool is_described)
{
	exits->watches_caller |= !flow->is_whole;
	flow_for_each(instruction, flow) {
		bool is_indirect = instruction->kind == INSTRUCTION_INDIRECT_JUMP ||
				   instruction->kind == INSTRUCTION_SWITCH;

		if (instruction->kind == INSTRUCTION_RETURN)
			add_point(exits, "RETURNS", instruction);
		if (instruction_has_target(instruction))
			add_jump(exits, flow, instruction, instruction->target);
		if (!is_described && runs_off_the_end(flow, instruction))
			add_jump(exits, flow, instruction, instruction_end(instruction));
		if (is_indirect && may_be_tail_call(exits, instruction))
			add_leaving(exits, instruction);
		if (is_indirect && !is_described &&
		    program_cold_part(exits->file, instruction->address))
			exits->watches_caller |= !follow(
				exits, program_cold_part(exits->file, instruction->address));
		/* A retpoline of its own. */
		if (instruction->kind == INSTRUCTION_CALL && flow_has(flow, instruction->target) &&
		    instruction->target != instruction_end(instruction) &&
		    !program_starts_function(exits->file, instruction->target))
			exits->watches_caller = true;
	}
}

static void add_unwinders_of(struct strbuf *rows, struct program_file *file, bool is_other)
{
	uint64_t last = 0;

	vec_for_each(symbol, user_elf_symbols(&file->elf)) {
		bool is_jump =
			ends_with(symbol.name, "longjmp") || ends_with(symbol.name, "longjmp_chk");

		if (symbol.type != STT_FUNC || symbol.address == last ||
		    !(is_jump ? pattern_matches("{longjmp,_longjmp,siglongjmp,__longjmp_chk}",
						symbol.name) :
				streq(symbol.name, "_Unwind_RaiseException") ||
					streq(symbol.name, "runtime.gopanic")) ||
		    instruction_refusal(&file->elf, symbol.address))
			continue;
		last = symbol.address;
		program_point_add(rows, file, is_other, is_jump ? "JUMPS_FAR" : "THROWS",
				  symbol.address, 0);
	}
}

/* They tell a call that was abandoned from one that has jumped on. */
static void set_unwinders(struct probe_context *context, const struct probed_file *probed,
			  struct site *site)
{
	const char *key = arena_printf(context->arena, "unwinders of %s", probed->prefix);
	const char *known = table_get(&context->shared, key);
	STRBUF(rows);

	if (!known) {
		struct program_files files = find_neighbours(context, probed);

		vec_for_each(file, &files)
			add_unwinders_of(&rows, file, file != probed->file);
		known = strbuf_finish(&rows, context->arena);
		table_put(context->arena, &context->shared, key, known);
	}
	if (*known)
		site_set_array(context, site, "unwinders", "struct tw_user_point", known);
}

static void set_flag(struct probe_context *context, struct site *site, const char *field,
		     bool is_set)
{
	if (is_set)
		site_set_number(context, site, field, true);
}

void program_site_make_return(struct probe_context *context, const struct probed_file *probed,
			      struct site *site, const struct code_point *function,
			      const struct flow *flow, struct strbuf *points)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct exits exits = { .arena = &arena,
			       .file = probed->file,
			       .entry = function->address,
			       .points = points,
			       .watches_caller = !flow };
	bool is_described = function->function &&
			    dwarf_function_has(function->function, function->address) &&
			    dwarf_language_of(function->function) != LANGUAGE_ASSEMBLY;

	site_make_return(context, site);
	if (context->listing)
		return;
	exits.has_frames =
		!flow || is_described || program_is_go_code(probed->file, function->address) ||
		program_frame_rule(probed->file, function->address, &(struct frame_rule){});
	if (flow)
		vec_push(&arena, &exits.flows, *flow);
	vec_for_each(piece, &exits.flows)
		add_exits(&exits, &piece, is_described && !piece_at);
	/* Code that was not compiled may be jumped into from another function. */
	set_flag(context, site, "needs_entry",
		 !is_described || exits.jumps_out || exits.watches_caller ||
			 site_has_field(site, "choice"));
	set_flag(context, site, "jumps_out", exits.jumps_out || exits.watches_caller);
	set_flag(context, site, "jumps_back", exits.jumps_back || exits.watches_caller);
	set_flag(context, site, "watches_caller", exits.watches_caller);
	set_flag(context, site, "pops_arguments",
		 !exits.has_frames || (probed->file->code.instructions->word_size == 4 &&
				       (exits.jumps_out || exits.watches_caller)));
	if (exits.jumps_out || exits.watches_caller)
		set_unwinders(context, probed, site);
}
