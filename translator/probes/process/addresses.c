// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/addresses.h"

#include "common/file.h"
#include "lower/location.h"
#include "lower/place.h"
#include "probes/process/extent.h"
#include "probes/process/instruction.h"
#include "probes/process/program.h"
#include "common/relocations.h"

static struct node *runtime_call(struct arena *arena, const struct token *at, const char *name,
				 struct node_list arguments)
{
	struct node *call = intrinsic(arena, at, name, INTRINSIC_MAY_FAIL, arguments);

	call->header = "user/address.h";
	return call;
}

struct node *program_address(struct probe_context *context, const struct code_file *code,
			     const struct site *site, const struct token *at, uint64_t address)
{
	const struct program_file *file = code->data;
	const GElf_Phdr *first = user_elf_segment(&file->elf, PT_LOAD);
	struct arena *arena = context->arena;

	if (file->elf.header.e_type == ET_EXEC)
		return node_number(arena, at, (int64_t)address);
	if (site && site_is_uprobe(context, site) && site_file(context, site) == code)
		return add_offset(arena,
				  intrinsic(arena, at, "tw_event_argument", 0,
					    nodes(arena, node_number(arena, at, TW_USER_BIAS))),
				  (int64_t)address);
	return add_offset(arena,
			  runtime_call(arena, at, "tw_user_file_start",
				       nodes(arena, node_string(arena, at, path_base(code->name)),
					     node_number(arena, at, (int64_t)file->size))),
			  (int64_t)(address - (first->p_vaddr - first->p_offset)));
}

struct node *thread_pointer(struct arena *arena, const struct token *at)
{
	return runtime_call(arena, at, "tw_user_thread_pointer", (struct node_list){});
}

static bool uses_musl(const struct user_elf *file)
{
	struct strings needed = user_elf_dynamic_strings(file, DT_NEEDED);

	vec_for_each(name, &needed)
		if (pattern_matches("{libc.so,libc.musl*}", name))
			return true;
	return false;
}

/* In order of preference: what a relocation has the loader store about a thread-local variable. */
enum thread_slot { SLOT_DISTANCE, SLOT_DESCRIPTOR, SLOT_MODULE, SLOT_OTHER };

static enum thread_slot slot_kind(const struct program_file *file,
				  const struct relocation *relocation)
{
	const struct instruction_set *set = file->code.instructions;

	if (!relocation->is_own)
		return SLOT_OTHER;
	if (relocation->type == set->thread_relocations.distance)
		return SLOT_DISTANCE;
	if (relocation->type == set->thread_relocations.descriptor)
		return SLOT_DESCRIPTOR;
	return relocation->type == set->thread_relocations.module ? SLOT_MODULE : SLOT_OTHER;
}

/* A library's block is wherever its loader chose, which its own code learns from such a slot. */
static struct node *library_block(struct probe_context *context, const struct program_file *file,
				  const struct site *site, const struct token *at)
{
	struct arena *arena = context->arena;
	enum thread_slot kind = SLOT_OTHER;
	struct relocations all = {};
	struct relocation best = {};
	struct node *stored;

	read_relocations(&file->elf, ".rela.dyn", &all);
	read_relocations(&file->elf, ".rela.plt", &all);
	vec_for_each(relocation, &all) {
		if (slot_kind(file, &relocation) < kind) {
			kind = slot_kind(file, &relocation);
			best = relocation;
		}
	}
	if (kind == SLOT_OTHER || (kind != SLOT_DISTANCE && uses_musl(&file->elf))) {
		diag_error(context->diag, at,
			   "the thread-local variables of %s cannot be found: %s", file->code.name,
			   kind == SLOT_OTHER ? "its own code does not use them" :
						"only glibc's way of keeping them is known");
		return NULL;
	}
	stored = place_read(context, at,
			    &(struct place){ .kind = PLACE_MEMORY,
					     .type = ctype_long(arena),
					     .node = program_address(
						     context, &file->code, site, at,
						     best.slot + (kind == SLOT_DESCRIPTOR ? 8 : 0)),
					     .in_user_space = true });
	if (kind == SLOT_MODULE)
		return runtime_call(arena, at, "tw_user_thread_block", nodes(arena, stored));
	if (kind == SLOT_DESCRIPTOR)
		return runtime_call(
			arena, at, "tw_user_described_block",
			nodes(arena, stored, node_number(arena, at, (int64_t)best.value)));
	return add_offset(arena, node_binary(arena, OP_ADD, thread_pointer(arena, at), stored),
			  -(int64_t)best.value);
}

struct node *program_thread_address(struct probe_context *context, const struct code_file *code,
				    const struct site *site, const struct token *at,
				    uint64_t offset)
{
	const struct program_file *file = code->data;
	const GElf_Phdr *block = user_elf_segment(&file->elf, PT_TLS);
	struct node *start;

	if (!block || !code->instructions->thread_block_offset) {
		diag_error(context->diag, at,
			   "the thread-local variables of %s cannot be found: %s", code->name,
			   block ? "it is a 32-bit file" : "it has no segment for them");
		return NULL;
	}
	/* In split DWARF, gcc gives the address of the first value instead. */
	if (offset >= block->p_memsz && offset - block->p_vaddr < block->p_memsz)
		offset -= block->p_vaddr;
	if (!file->is_program) {
		start = library_block(context, file, site, at);
		return start ? add_offset(context->arena, start, (int64_t)offset) : NULL;
	}
	/* A program's own block lies next to the thread pointer. */
	offset += code->instructions->thread_block_offset(block->p_memsz, block->p_align);
	return add_offset(context->arena, thread_pointer(context->arena, at), (int64_t)offset);
}

/* Has the site's hook save the registers when its function is entered. */
struct node *program_entry_register(struct probe_context *context, const struct site *site,
				    const struct token *at, unsigned offset)
{
	const struct code_site *code = site->data;
	struct program_file *file = code->file->data;
	uint64_t entry = dwarf_outer_entry(code->point.function), entry_offset;
	struct site *changed = (struct site *)site;
	struct frame_rule rule;

	/* A return's entry is a copy of its site, so that cannot be changed. */
	if (site->kind.is_return || !program_frame_rule(file, code->address, &rule) ||
	    instruction_refusal(&file->elf, entry) ||
	    !user_elf_offset(&file->elf, entry, &entry_offset))
		return NULL;
	if (!site_has_field(site, "function")) {
		site_set_number(context, changed, "function", (int64_t)entry_offset);
		site_set_number(context, changed, "function_address", (int64_t)entry);
		site_set_number(context, changed, "frame_register", rule.base);
		site_set_number(context, changed, "frame_offset", rule.offset);
	}
	return intrinsic(context->arena, at, "tw_user_entry_register", INTRINSIC_MAY_FAIL,
			 nodes(context->arena, node_number(context->arena, at, offset)));
}
