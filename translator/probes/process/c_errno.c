// SPDX-License-Identifier: GPL-2.0-or-later
/* @errno: the C library's errno in the current thread. It takes only the library's symbols. */
#include "lower/operators.h"
#include "probes/process/search.h"

static bool locate_errno(struct lowering *lowering, struct node *node, struct place *place)
{
	struct probe_context *context = lowering->context;
	const struct code_file *code = site_file(context, lowering->site);
	struct program_files files = {};
	uint64_t offset;

	/* A probe that names no program gets the C library that the system's programs share. */
	if (!code || !code->in_user_space)
		code = process_code_file(context, "/bin/sh");
	if (code)
		files = find_libraries(context, code->data);
	vec_for_each(file, &files) {
		if (!user_elf_thread_symbol(file->elf.module, "errno", &offset))
			continue;
		*place = (struct place){
			.kind = PLACE_MEMORY,
			.type = arena_new(context->arena, struct ctype, .kind = CTYPE_INTEGER,
					  .name = "int", .size = sizeof(int), .is_signed = true),
			.node = file->code.thread_address(context, &file->code, lowering->site,
							  node->token, offset),
			.in_user_space = true
		};
		return place->node;
	}
	return diag_error(
		context->diag, node->token,
		"@errno cannot be read: neither %s nor its libraries have glibc's symbol for it",
		code ? code->name : "/bin/sh");
}

const struct at_operator errno_operator = { .name = "@user_errno",
					    .arguments = "",
					    .locate = locate_errno };
