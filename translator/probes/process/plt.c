// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).plt: calls that a file makes to other files, through its procedure linkage table. */
#include "common/relocations.h"
#include "probes/process/returns.h"
#include "probes/process/search.h"

#define ARM64_PLT_HEADER 32
#define ARM64_PLT_ENTRY 16

struct plt_entry {
	const char *name;
	uint64_t address;
};

struct plt_entries VEC_OF(struct plt_entry);

/* An entry is "jmp *slot(%rip)", perhaps after endbr64 and a prefix. */
static void read_x86_entries(struct program_file *file, const char *section,
			     const struct relocations *slots, struct plt_entries *entries)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(&file->elf, section, &header), NULL);

	for (size_t at = 0; data && data->d_buf && at + 8 <= data->d_size;
	     at += MAX(header.sh_entsize ?: 16, 8)) {
		const unsigned char *code = (const unsigned char *)data->d_buf + at;
		size_t jump = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
		int32_t distance;

		jump += code[jump] == 0xf2;
		if (at + jump + 6 > data->d_size || code[jump] != 0xff || code[jump + 1] != 0x25)
			continue;
		memcpy(&distance, code + jump + 2, sizeof(distance));
		vec_for_each(slot, slots)
			if (slot.slot == header.sh_addr + at + jump + 6 + distance)
				vec_push(file->elf.arena, entries,
					 (struct plt_entry){ slot.name, header.sh_addr + at });
	}
}

static struct plt_entries read_entries(struct program_file *file)
{
	struct relocations slots = {};
	struct plt_entries entries = {};
	GElf_Shdr header;

	read_relocations(&file->elf, ".rela.plt", &slots);
	if (file->elf.header.e_machine == EM_X86_64) {
		read_relocations(&file->elf, ".rela.dyn", &slots);
		read_x86_entries(file, ".plt", &slots, &entries);
		read_x86_entries(file, ".plt.sec", &slots, &entries);
		read_x86_entries(file, ".plt.got", &slots, &entries);
	} else if (user_elf_section(&file->elf, ".plt", &header) &&
		   header.sh_size == ARM64_PLT_HEADER + (uint64_t)slots.count * ARM64_PLT_ENTRY) {
		vec_for_each(slot, &slots)
			vec_push(file->elf.arena, &entries,
				 (struct plt_entry){ slot.name,
						     header.sh_addr + ARM64_PLT_HEADER +
							     (uint64_t)slot_at * ARM64_PLT_ENTRY });
	}
	return entries;
}

static const char *list_variables(struct probe_context *context UNUSED,
				  const struct site *site UNUSED,
				  struct site_variables *variables UNUSED)
{
	return "a .plt probe has only $$name; use long_arg(), returnval() and the like";
}

/* A literal would give each of a wildcard's sites a handler of its own to compile. */
static struct node *lower_name(struct probe_context *context, const struct site *site UNUSED,
			       struct node *node)
{
	if (node->kind != NODE_CONTEXT || !streq(node->text, "$name"))
		return NULL;
	return node_new(context->arena, NODE_INTRINSIC, node->token, .type = TYPE_STRING,
			.text = "tw_plt_name");
}

static const struct site_ops plt_ops = { list_variables, .special = lower_name };

static void resolve_plt(struct probe_context *context, const struct probe_point *point,
			struct site_list *sites)
{
	struct probed_files files = find_probed_files(context, point);
	const char *pattern = point_string(point, "plt") ?: "*", *refusal = NULL;
	bool is_return = point_find(point, "return");

	vec_for_each(probed, &files) {
		struct plt_entries entries = read_entries(probed.file);

		if (is_return &&
		    (refusal = file_refuses_returns(context, probed.file, point->token)))
			continue;
		vec_for_each(entry, &entries) {
			struct site *site;

			if (!*entry.name || !pattern_matches(pattern, entry.name) ||
			    (is_return && (refusal = function_refuses_return(
						   probed.file, entry.name, entry.address))))
				continue;
			site = program_site_add(context, &probed, entry.address,
						arena_printf(context->arena, "plt(%s)%s",
							     quoted(context->arena, entry.name),
							     is_return ? ".return" : ""),
						sites);
			if (!site)
				continue;
			site->function = entry.name;
			site->ops = &plt_ops;
			if (is_return)
				program_site_make_return(context, site, 0);
		}
	}
	if (files.count && !sites->count)
		diag_error(context->diag, point->token,
			   "cannot probe '%s' in the linkage table of %s: %s", pattern,
			   files.items[0].file->code.name,
			   files.items[0].file->elf.header.e_machine == EM_386 ?
				   "only those of 64-bit files are known" :
			   refusal ?:
				     "no entry matches");
}

const struct probe_family process_plt_families[] = {
	{ IN_PROGRAM ".plt{,(string)}{,.return}", resolve_plt },
	{},
};
