// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/modules.h"

#include <gelf.h>
#include <sys/stat.h>

#include "common/digest.h"
#include "common/unpack.h"
#include "target/trace_events.h"

#define ITERATOR "__traceiter_"
#define EVENT "event_"

/* A module's file, with its data's pointers filled in as if section N were at N << 32. */
struct module_memory {
	struct loaded_memory memory;
	struct strbuf contents;
	Elf *elf;
	struct strings tracepoints;
	struct table events; /* from a tracepoint's name to its event's address */
};

static uint64_t address_in(size_t section, uint64_t offset)
{
	return ((uint64_t)section << 32) + offset;
}

static const char *module_at(const struct loaded_memory *memory, uint64_t address,
			     size_t *available)
{
	Elf *elf = container_of(memory, struct module_memory, memory)->elf;
	Elf_Data *data = address >> 32 ? elf_getdata(elf_getscn(elf, address >> 32), NULL) : NULL;
	size_t offset = (uint32_t)address;

	if (!data || !data->d_buf || offset >= data->d_size)
		return NULL;
	*available = data->d_size - offset;
	return (const char *)data->d_buf + offset;
}

static void relocate(struct module_memory *module, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(module->elf, header->sh_link), NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	const struct instruction_set *set = NULL;
	GElf_Rela relocation;
	GElf_Sym symbol;
	GElf_Ehdr file;

	if (gelf_getehdr(module->elf, &file))
		set = instruction_set_of(file.e_machine);
	for (int i = 0; set && data && gelf_getrela(data, i, &relocation); i++) {
		size_t available = 0;
		uint64_t pointer;
		char *slot;

		if (GELF_R_TYPE(relocation.r_info) != set->pointer_relocation ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		pointer = address_in(symbol.st_shndx, symbol.st_value + relocation.r_addend);
		slot = (char *)module_at(&module->memory,
					 address_in(header->sh_info, relocation.r_offset),
					 &available);
		if (available >= sizeof(pointer))
			memcpy(slot, &pointer, sizeof(pointer));
	}
}

static void read_symbols(struct arena *arena, struct module_memory *module, Elf_Scn *section,
			 size_t names_section)
{
	Elf_Data *symbols = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(module->elf, names_section, symbol.st_name);

		if (!name || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (starts_with(name, ITERATOR) && !strchr(name, '.'))
			vec_push(arena, &module->tracepoints, name + strlen(ITERATOR));
		else if (starts_with(name, EVENT) && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			table_put(arena, &module->events, name + strlen(EVENT),
				  arena_new(arena, uint64_t,
					    address_in(symbol.st_shndx, symbol.st_value)));
	}
}

static void module_memory_deinit(struct module_memory *module)
{
	elf_end(module->elf);
	strbuf_deinit(&module->contents);
}

static void load(struct arena *arena, struct module_memory *module, const char *path)
{
	GElf_Shdr header, target;

	module->memory.at = module_at;
	if (!unpack_file(path, &module->contents) || !module->contents.length)
		return;
	elf_version(EV_CURRENT);
	module->elf = elf_memory(module->contents.data, module->contents.length);
	for (Elf_Scn *section = NULL; module->elf && (section = elf_nextscn(module->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			read_symbols(arena, module, section, header.sh_link);
	for (Elf_Scn *section = NULL;
	     module->tracepoints.count && (section = elf_nextscn(module->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    gelf_getshdr(elf_getscn(module->elf, header.sh_info), &target) &&
		    (target.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
			relocate(module, section, &header);
}

static uint64_t event_of(const struct module_memory *module, const char *name)
{
	const uint64_t *address = table_get(&module->events, name);

	return address ? *address : 0;
}

static void list_module(struct arena *arena, const struct kernel_module *file, struct strbuf *out)
{
	struct module_memory module CLEANUP(module_memory_deinit) = {};

	load(arena, &module, file->path);
	vec_for_each(name, &module.tracepoints)
		strbuf_printf(out, "%s %s:%s\n", file->name,
			      trace_event_system(&module.memory, event_of(&module, name)), name);
}

struct strings module_tracepoints(struct debuginfo *info, const struct kernel_module *module)
{
	STRBUF(lines);

	list_module(info->kernel->arena, module, &lines);
	return strings_split(info->kernel->arena, strbuf_text(&lines), "\n");
}

static void read_constants(struct arena *arena, const struct module_memory *module,
			   struct table *constants)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(module->elf, &names);
	for (Elf_Scn *section = NULL; module->elf && (section = elf_nextscn(module->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    streq(elf_strptr(module->elf, names, header.sh_name) ?: "", "_ftrace_eval_map"))
			trace_constants_read(
				arena, &module->memory, address_in(elf_ndxscn(section), 0),
				address_in(elf_ndxscn(section), header.sh_size), constants);
}

struct table module_event_formats(struct arena *arena, const struct kernel_module *file)
{
	struct module_memory module CLEANUP(module_memory_deinit) = {};
	struct table constants = {};
	STRBUF(text);

	load(arena, &module, file->path);
	read_constants(arena, &module, &constants);
	vec_for_each(name, &module.tracepoints)
		trace_event_describe(&module.memory, event_of(&module, name), name, &constants,
				     &text);
	return trace_events_index(arena, arena_copy(arena, text.data, text.length), text.length);
}

static const char *cache_key(struct debuginfo *info)
{
	struct stat about;
	STRBUF(identity);

	vec_for_each(module, kernel_modules(info))
		if (!stat(module->path, &about))
			strbuf_printf(&identity, "%s %jd %jd\n", module->path,
				      (intmax_t)about.st_size, (intmax_t)about.st_mtime);
	return arena_printf(info->kernel->arena, "tracepoints1_%s",
			    digest_text(info->kernel->arena, strbuf_text(&identity)));
}

struct strings installed_module_tracepoints(struct debuginfo *info)
{
	struct arena *arena = info->kernel->arena;
	const char *key = cache_key(info), *cached;
	STRBUF(lines);
	size_t size;

	cached = cache_get(info->kernel->cache, key, &size);
	if (cached)
		return strings_split(arena, arena_strndup(arena, cached, size), "\n");
	strbuf_putc(&lines, '\n');
	vec_for_each(module, kernel_modules(info))
		list_module(arena, module, &lines);
	cache_put(info->kernel->cache, key, lines.data, lines.length);
	return strings_split(arena, lines.data, "\n");
}
