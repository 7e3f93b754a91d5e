// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/modules.h"

#include <gelf.h>
#include <sys/stat.h>

#include "common/digest.h"
#include "common/unpack.h"

#define ITERATOR "__traceiter_"
#define EVENT "event_"
#define EVENT_CLASS_OFFSET 16 /* in a trace_event_call, after a list head */

/* A place in a relocatable file. Section 0 is nowhere. */
struct spot {
	size_t section;
	uint64_t offset;
};

static struct spot follow_pointer(Elf *elf, Elf_Data *symbols, struct spot pointer)
{
	GElf_Rela relocation;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; pointer.section && (section = elf_nextscn(elf, section));) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    header.sh_info != pointer.section)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset == pointer.offset &&
			    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
				return (struct spot){ .section = symbol.st_shndx,
						      .offset = symbol.st_value +
								relocation.r_addend };
	}
	return (struct spot){};
}

/* An event points to its class, which starts with its system's name. */
static const char *system_of(struct arena *arena, Elf *elf, Elf_Data *symbols,
			     const GElf_Sym *event)
{
	struct spot name = event ? (struct spot){ .section = event->st_shndx,
						  .offset = event->st_value + EVENT_CLASS_OFFSET } :
				   (struct spot){};
	Elf_Data *data;

	name = follow_pointer(elf, symbols, follow_pointer(elf, symbols, name));
	data = name.section ? elf_getdata(elf_getscn(elf, name.section), NULL) : NULL;
	if (!data || !data->d_buf || name.offset >= data->d_size)
		return "";
	return arena_strndup(
		arena, (char *)data->d_buf + name.offset,
		strnlen((char *)data->d_buf + name.offset, data->d_size - name.offset));
}

static void list_from_symbols(struct arena *arena, Elf *elf, Elf_Scn *section, size_t names_section,
			      const char *module, struct strbuf *out)
{
	Elf_Data *symbols = elf_getdata(section, NULL);
	struct strings names = {};
	struct table events = {};
	GElf_Sym symbol;

	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names_section, symbol.st_name);

		if (!name || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (starts_with(name, ITERATOR) && !strchr(name, '.'))
			vec_push(arena, &names, name + strlen(ITERATOR));
		else if (starts_with(name, EVENT))
			table_put(arena, &events, name + strlen(EVENT),
				  arena_copy(arena, &symbol, sizeof(symbol)));
	}
	vec_for_each(name, &names)
		strbuf_printf(out, "%s %s:%s\n", module,
			      system_of(arena, elf, symbols, table_get(&events, name)), name);
}

static void list_module(struct arena *arena, const struct kernel_module *module, struct strbuf *out)
{
	STRBUF(contents);
	GElf_Shdr header;
	Elf *elf;

	if (!unpack_file(module->path, &contents) || !contents.length)
		return;
	elf_version(EV_CURRENT);
	elf = elf_memory(contents.data, contents.length);
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			list_from_symbols(arena, elf, section, header.sh_link, module->name, out);
	elf_end(elf);
}

struct strings module_tracepoints(struct debuginfo *info, const struct kernel_module *module)
{
	STRBUF(lines);

	list_module(info->kernel->arena, module, &lines);
	return strings_split(info->kernel->arena, strbuf_text(&lines), "\n");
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
