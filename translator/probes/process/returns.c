// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/returns.h"

#include "common/relocations.h"

/* C has such a table too, for cancelling threads. */
static bool has_cplusplus_handlers(struct program_file *file)
{
	struct strings needed = user_elf_dynamic_strings(&file->elf, DT_NEEDED);
	GElf_Shdr header;

	if (!user_elf_section(&file->elf, ".gcc_except_table", &header))
		return false;
	vec_for_each(library, &needed)
		if (strstr(library, "c++"))
			return true;
	vec_for_each(symbol, user_elf_symbols(&file->elf))
		if (streq(symbol.name, "__cxa_throw") || streq(symbol.name, "rust_eh_personality"))
			return true;
	return false;
}

static bool switches_stacks(struct program_file *file)
{
	struct relocations imports = {};

	read_relocations(&file->elf, ".rela.plt", &imports);
	read_relocations(&file->elf, ".rela.dyn", &imports);
	vec_for_each(import, &imports)
		if (!import.is_own &&
		    (streq(import.name, "swapcontext") || streq(import.name, "jump_fcontext")))
			return true;
	return false;
}

const char *file_refuses_returns(struct probe_context *context, struct program_file *file,
				 const struct token *at)
{
	GElf_Shdr header;

	if (user_elf_section(&file->elf, ".note.go.buildid", &header) ||
	    user_elf_section(&file->elf, ".go.buildinfo", &header) ||
	    user_elf_section(&file->elf, ".gopclntab", &header))
		return "it is a Go program, which moves its stacks and would crash on finding a return probe there";
	if (!context->listing && has_cplusplus_handlers(file))
		diag_warning(
			context->diag, at,
			"%s handles exceptions; one that is thrown through a function with a return probe ends the program",
			file->code.name);
	if (!context->listing && switches_stacks(file))
		diag_warning(
			context->diag, at,
			"%s has coroutines; a switch inside a function with a return probe can end the program",
			file->code.name);
	return NULL;
}

const char *function_refuses_return(const struct program_file *file, const char *name,
				    uint64_t address)
{
	if (address == file->elf.header.e_entry ||
	    pattern_matches("{_start,_dl_start_user,_dl_runtime_*,__restore_rt,__start_context}",
			    name))
		return "it is not called, so it has no return address";
	if (pattern_matches("{,_,__,__libc_}{setjmp,sigsetjmp,getcontext,swapcontext}", name))
		return "it returns twice, and the second time would crash the program";
	if (pattern_matches("{__x86.get_pc_thunk.*,__x86_*_thunk*,__morestack}", name))
		return "it computes with its return address, which a return probe replaces";
	if (pattern_matches(
		    "{_Unwind_{RaiseException,Resume*,ForcedUnwind},__cxa_throw,__cxa_rethrow}",
		    name))
		return "it unwinds the stack, and would end the program on finding a return probe there";
	return NULL;
}
