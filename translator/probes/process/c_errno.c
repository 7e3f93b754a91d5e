// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/c_errno.h"

#include "probes/process/search.h"

static bool find_errno(const struct user_elf *file, uint64_t *offset)
{
	for (int i = dwfl_module_getsymtab(file->module) - 1; i > 0; i--) {
		GElf_Word section;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(file->module, i, &symbol,
							   &(GElf_Addr){ 0 }, &section, NULL, NULL);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_TLS && section != SHN_UNDEF &&
		    (streq(name, "errno") || starts_with(name, "errno@"))) {
			*offset = symbol.st_value;
			return true;
		}
	}
	return false;
}

bool locate_errno(struct lowering *lowering, struct node *node, struct place *place)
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
		if (!find_errno(&file->elf, &offset))
			continue;
		*place = (struct place){ PLACE_MEMORY,
					 arena_new(context->arena, struct ctype, CTYPE_INTEGER,
						   "int", sizeof(int), true),
					 file->code.thread_address(context, &file->code,
								   lowering->site, node->token,
								   offset),
					 .in_user_space = true };
		return place->node;
	}
	return diag_error(
		context->diag, node->token,
		"@errno cannot be read: neither %s nor its libraries have glibc's symbol for it",
		code ? code->name : "/bin/sh");
}
