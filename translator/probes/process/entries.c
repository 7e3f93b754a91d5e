// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/entries.h"

#include "probes/process/extent.h"
#include "probes/process/instruction.h"

#define STACK_CHECK_INSTRUCTIONS_MAX 8
#define SKIPPED_BYTES_MAX 15

/* Go calls for a larger stack, and then jumps to the function's start. */
static bool starts_again(const struct flow *flow, uint64_t address, uint64_t entry)
{
	const struct instruction *at = flow_at(flow, address);
	bool calls = false;

	for (; at && at->kind <= INSTRUCTION_CALL; at = flow_next(flow, at))
		calls |= at->kind == INSTRUCTION_CALL;
	return calls && at && at->kind == INSTRUCTION_JUMP && at->target == entry;
}

static uint64_t past_stack_check(const struct flow *flow, uint64_t entry)
{
	const struct instruction *at = flow_at(flow, entry);
	uint64_t past = entry;

	for (int i = 0; at && at->kind != INSTRUCTION_CALL && i < STACK_CHECK_INSTRUCTIONS_MAX;
	     i++, at = flow_next(flow, at)) {
		if (at->kind != INSTRUCTION_BRANCH)
			continue;
		if (!starts_again(flow, at->target, entry))
			break;
		past = instruction_end(at);
	}
	return past;
}

uint64_t entry_to_probe(struct program_file *file, const struct flow *flow, uint64_t entry)
{
	const struct instruction *at = flow_at(flow, entry);

	if (program_is_go_code(file, entry))
		return past_stack_check(flow, entry);
	while (at && at->only_sets_vectors && instruction_refusal(&file->elf, at->address))
		at = flow_next(flow, at);
	return at && at->address - entry <= SKIPPED_BYTES_MAX ? at->address : entry;
}

/* Whether the code from @start can return, or go where it cannot be followed, without coming to @body. */
static bool can_pass_by(struct arena *arena, const struct flow *flow, uint64_t start, uint64_t body)
{
	bool *seen = arena_alloc(arena, flow->instructions.count + 1);
	struct VEC_OF(uint64_t) starts = {};

	vec_push(arena, &starts, start);
	while (starts.count) {
		const struct instruction *at = flow_at(flow, starts.items[--starts.count]);

		for (; at && at->address != body && !seen[at - flow->instructions.items];
		     at = flow_next(flow, at)) {
			seen[at - flow->instructions.items] = true;
			if (instruction_has_target(at) && flow_has(flow, at->target))
				vec_push(arena, &starts, at->target);
			else if (at->kind > INSTRUCTION_CALL && at->kind != INSTRUCTION_TRAP)
				return true;
		}
	}
	return false;
}

/* gcc 10 gives a switch no line of its own, so the first case seems to begin the body. */
uint64_t body_on_every_path(struct arena *arena, const struct flow *flow, uint64_t entry,
			    uint64_t body)
{
	for (const struct instruction *at = flow_at(flow, entry); at && at->address < body;
	     at = flow_next(flow, at))
		if (at->kind > INSTRUCTION_CALL &&
		    can_pass_by(arena, flow,
				instruction_has_target(at) && flow_has(flow, at->target) ?
					at->target :
					at->address,
				body))
			return at->address;
	return body;
}

const char *add_repeat(struct strbuf *points, const struct program_file *file,
		       const struct instruction *branch)
{
	if (!branch->has_condition || instruction_refusal(&file->elf, branch->address))
		return "a loop comes back to it by a branch that cannot be probed, so its turns would be counted";
	program_point_add(points, file, false, "REPEATS", branch->address, branch->condition);
	return NULL;
}

bool loop_begins_at(const struct flow *flow, uint64_t body)
{
	flow_for_each(branch, flow)
		if (instruction_goes_back(branch) && branch->address >= body &&
		    branch->target == body)
			return true;
	return false;
}
