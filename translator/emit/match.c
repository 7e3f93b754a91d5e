// SPDX-License-Identifier: GPL-2.0-or-later
/* =~, and the memory that a handler keeps for it and for tokenize(). */
#include "emit/emitter.h"
#include "sema/regex.h"

/* The words in a struct tw_run_state. */
#define RUN_STATE_WORDS 3

void reserve_run_state(struct coder *coder)
{
	struct emitter *emitter = coder->emitter;

	if (!coder->body->effects.uses_run_state)
		return;
	probe_add_header(emitter->program->context, "script/run_state.h");
	coder->own.numbers += RUN_STATE_WORDS + 2 * ((emitter->string_size + 7) / 8) +
			      emitter->program->regex_steps * TW_REGEX_STEP_ROOM / 8;
	line(coder, "*tw_run_state(c) = (struct tw_run_state){};");
}

const char *emit_match(struct coder *coder, struct node *node)
{
	const char *text = emit_expression(coder, node->left), *name = new_name(coder, "tw_regex");
	const struct regex *regex = node->regex;
	const char *result;

	probe_add_header(coder->emitter->program->context, "lib/regex.h");
	line(coder, "static const struct tw_regex_step %s_steps[] = {", name);
	vec_for_each(step, &regex->steps)
		line(coder, "\t{ %d, %d, %d },", step.op, step.a, step.b);
	line(coder, "};");
	line(coder, "static const struct tw_byte_set %s_sets[] = {", name);
	vec_for_each(set, &regex->sets)
		line(coder, "\t{ { %#lxUL, %#lxUL, %#lxUL, %#lxUL } },", set.words[0], set.words[1],
		     set.words[2], set.words[3]);
	line(coder, "};");
	line(coder, "static const struct tw_regex %s = { %s_steps, %s_sets, %u, %d };", name, name,
	     name, regex->steps.count, regex->group_count);
	result = new_number(coder, "%stw_regex_match(c, &%s, %s)", node->op == OP_MATCH ? "" : "!",
			    name, text);
	check_error(coder, node);
	return result;
}
