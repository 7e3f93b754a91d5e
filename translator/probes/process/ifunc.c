// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/ifunc.h"

#include <inttypes.h>

#include "common/relocations.h"
#include "probes/process/extent.h"

#define IN_THE_VDSO "it runs in the vDSO, which cannot be probed"
#define HELPER_DEPTH_MAX 2
#define TABLE_LENGTH_MAX 32
#define REGISTER_ROOM 64 /* words of any struct pt_regs */

struct resolver {
	struct arena *arena, *scratch;
	struct program_file *file;
	const struct relocations *relocations;
	uint64_t got;
	struct choices *choices;
};

static const struct relocations *all_relocations(struct probe_context *context,
						 struct program_file *file)
{
	const char *key = arena_printf(context->arena, "relocations of %s", file->host_path);
	struct relocations *all = table_get(&context->shared, key);

	if (all)
		return all;
	all = arena_alloc(context->arena, sizeof(*all));
	read_relocations(&file->elf, ".rela.dyn", all);
	read_relocations(&file->elf, ".rela.plt", all);
	read_relocations(&file->elf, ".rela.iplt", all);
	table_put(context->arena, &context->shared, key, all);
	return all;
}

/* What a word of data points to, as linked; or 0. */
static uint64_t pointer_at(const struct resolver *resolver, uint64_t address)
{
	unsigned size = resolver->file->code.instructions->word_size;
	uint64_t room = 0, word = 0;
	const unsigned char *bytes = user_elf_bytes(&resolver->file->elf, address, &room);

	vec_for_each(relocation, resolver->relocations)
		if (relocation.slot == address)
			return relocation.is_own &&
					       relocation.type != resolver->file->code.instructions
									  ->ifunc_relocation ?
				       relocation.value :
				       0;
	if (bytes && room >= size)
		memcpy(&word, bytes, size);
	return word;
}

static bool add_function(struct resolver *resolver, uint64_t address)
{
	if (!address || !program_starts_function(resolver->file, address))
		return false;
	vec_add_once(resolver->arena, &resolver->choices->functions, address);
	return true;
}

static void add_mention(struct resolver *resolver, uint64_t address)
{
	const char *section = user_elf_section_at(&resolver->file->elf, address);
	unsigned size = resolver->file->code.instructions->word_size;
	uint64_t room = 0;
	const char *text = (const char *)user_elf_bytes(&resolver->file->elf, address, &room);

	if (!text || add_function(resolver, address))
		return;
	if (room > strlen("__kernel_") &&
	    (starts_with(text, "__vdso_") || starts_with(text, "__kernel_")))
		resolver->choices->problem = IN_THE_VDSO;
	for (int i = 0; i < (starts_with(section, ".got") ? 1 : TABLE_LENGTH_MAX); i++)
		if (!add_function(resolver, pointer_at(resolver, address + (uint64_t)i * size)))
			break;
}

/* 32-bit code finds everything from its global offset table, and arm64 from a page. */
static void add_mentions(struct resolver *resolver, uint64_t address, int depth)
{
	struct flow flow = program_flow_at(resolver->scratch, resolver->file, address);
	uint64_t bases[REGISTER_ROOM];

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++)
		bases[i] = resolver->got;
	flow_for_each(instruction, &flow) {
		bool leaves = instruction->target && !flow_has(&flow, instruction->target);

		if (leaves && depth < HELPER_DEPTH_MAX &&
		    !program_is_linkage_stub(resolver->file, instruction->target) &&
		    !pattern_matches(
			    "{__cpu_indicator_init,*init_cpu_features*,*cpu_features*,_dl_*}",
			    program_target_name(resolver->file, instruction->target)))
			add_mentions(resolver, instruction->target, depth + 1);
		if (instruction->page_register != NO_REGISTER)
			bases[instruction->page_register / 8] = instruction->displacement;
		else if (instruction->has_operand && instruction->base == NO_REGISTER)
			add_mention(resolver, instruction->displacement);
		else if (instruction->has_operand && bases[instruction->base / 8])
			add_mention(resolver,
				    bases[instruction->base / 8] + instruction->displacement);
	}
}

static uint64_t global_offset_table(const struct program_file *file)
{
	GElf_Shdr header;

	if (file->code.instructions->word_size != 4)
		return 0;
	return user_elf_section(&file->elf, ".got.plt", &header) ||
			       user_elf_section(&file->elf, ".got", &header) ?
		       header.sh_addr :
		       0;
}

const struct choices *ifunc_choices(struct probe_context *context, struct program_file *file,
				    uint64_t address)
{
	const char *key =
		arena_printf(context->arena, "choices of %s %" PRIx64, file->host_path, address);
	struct arena scratch CLEANUP(arena_deinit) = {};
	struct resolver resolver = { .arena = context->arena,
				     .scratch = &scratch,
				     .file = file,
				     .got = global_offset_table(file),
				     .choices = table_get(&context->shared, key) };

	if (resolver.choices)
		return resolver.choices;
	resolver.choices = arena_alloc(context->arena, sizeof(struct choices));
	resolver.relocations = all_relocations(context, file);
	table_put(context->arena, &context->shared, key, resolver.choices);
	add_mentions(&resolver, address, 0);
	/* In a newer glibc, the loader has looked these up, so their resolvers do not name the vDSO. */
	if (pattern_matches("{,__,__GI_,__GI___}{time,gettimeofday}{,_ifunc}",
			    program_target_name(file, address)))
		resolver.choices->problem = IN_THE_VDSO;
	vec_for_each(relocation, resolver.relocations)
		if (relocation.type == file->code.instructions->ifunc_relocation &&
		    relocation.value == address)
			resolver.choices->slot = relocation.slot;
	if (!resolver.choices->functions.count && !resolver.choices->problem)
		resolver.choices->problem = "its resolver names no function of this file";
	return resolver.choices;
}
