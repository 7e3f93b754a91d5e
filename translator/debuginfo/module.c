// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/module.h"

#include <gelf.h>

#include "common/elf_image.h"
#include "common/file.h"
#include "common/unpack.h"

const char *kernel_module_canonical_name(struct arena *arena, const char *name)
{
	return replace_all(arena, replace_all(arena, name, "-", "_"), ",", "_");
}

static const char *name_of_file(struct arena *arena, const char *path)
{
	const char *base = path_base(path);

	return kernel_module_canonical_name(arena, arena_strndup(arena, base, strcspn(base, ".")));
}

static struct strings read_list(struct kernel *kernel, const char *list)
{
	const char *path = kernel_file(kernel, "/lib/modules/%s/%s", kernel->release, list);
	const char *text = path ? file_read_text(kernel->arena, path) : NULL;
	struct strings lines = strings_split(kernel->arena, text ?: "", "\n");

	vec_for_each(line, &lines) {
		const char *file = arena_strndup(kernel->arena, line, strcspn(line, ":"));

		lines.items[line_at] =
			*file == '/' ?
				file :
				path_join(kernel->arena, path_directory(kernel->arena, path), file);
	}
	return lines;
}

/* modules.order names the files as they were built, before they were compressed. */
static struct strings files_in_order(struct kernel *kernel)
{
	static const char *const suffixes[] = { "", ".xz", ".zst", ".gz" };
	struct strings built = read_list(kernel, "modules.order"), files = {};

	vec_for_each(path, &built) {
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
			const char *file = arena_printf(kernel->arena, "%s%s", path, suffixes[i]);

			if (file_exists(file))
				vec_push(kernel->arena, &files, file);
		}
	}
	return files;
}

static struct kernel_module *add_module(struct debuginfo *info, const char *path)
{
	struct arena *arena = info->kernel->arena;
	struct kernel_module *module = arena_new(arena, struct kernel_module,
						 .name = name_of_file(arena, path), .path = path);

	table_put(arena, &info->modules, module->name, module);
	table_put(arena, &info->modules, path, module);
	return module;
}

const struct module_list *kernel_modules(struct debuginfo *info)
{
	struct arena *arena = info->kernel->arena;
	struct strings paths;

	if (info->installed)
		return info->installed;
	info->installed = arena_alloc(arena, sizeof(*info->installed));
	paths = read_list(info->kernel, "modules.dep");
	/* depmod has not run on packages that are only unpacked. */
	if (!paths.count)
		paths = files_in_order(info->kernel);
	vec_for_each(path, &paths)
		if (!table_get(&info->modules, name_of_file(arena, path)))
			vec_push(arena, info->installed, add_module(info, path));
	return info->installed;
}

struct kernel_module *kernel_module_find(struct debuginfo *info, const char *name)
{
	struct arena *arena = info->kernel->arena;

	if (!strchr(name, '/') && !ends_with(name, ".ko")) {
		kernel_modules(info);
		return table_get(&info->modules, kernel_module_canonical_name(arena, name));
	}
	if (!strstr(path_base(name), ".ko") || !file_exists(name))
		return NULL;
	return table_get(&info->modules, name) ?: add_module(info, name);
}

bool kernel_module_is_built_in(struct debuginfo *info, const char *name)
{
	struct arena *arena = info->kernel->arena;
	struct strings paths = read_list(info->kernel, "modules.builtin");

	vec_for_each(path, &paths)
		if (streq(name_of_file(arena, path), kernel_module_canonical_name(arena, name)))
			return true;
	return false;
}

static void read_symbols(struct arena *arena, struct kernel_module *module, Elf *elf,
			 Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t section_names = 0;
	GElf_Shdr home;
	GElf_Sym raw;

	elf_getshdrstrndx(elf, &section_names);
	for (int i = 1; data && gelf_getsym(data, i, &raw); i++) {
		const char *name = elf_strptr(elf, header->sh_link, raw.st_name);
		int type = GELF_ST_TYPE(raw.st_info);

		if (!name || (type != STT_FUNC && type != STT_OBJECT) ||
		    !gelf_getshdr(elf_getscn(elf, raw.st_shndx), &home) ||
		    !(home.sh_flags & SHF_ALLOC))
			continue;
		vec_push(arena, &module->symbols,
			 (struct module_symbol){
				 .name = arena_strdup(arena, name),
				 .offset = raw.st_value,
				 .size = raw.st_size,
				 .section = arena_strdup(
					 arena, elf_strptr(elf, section_names, home.sh_name) ?: ""),
				 .is_code = type == STT_FUNC,
				 .is_global = GELF_ST_BIND(raw.st_info) != STB_LOCAL });
	}
}

static const char *anchor_of(struct arena *arena, const struct module_symbol *first,
			     const struct module_symbol *symbol)
{
	int before = 0;

	if (first->namesakes == 1)
		return symbol->name;
	if (starts_with(symbol->section, ".init"))
		return NULL;
	for (; first < symbol; first++)
		before += streq(first->name, symbol->name) && !starts_with(first->section, ".init");
	return arena_printf(arena, "%s#%d", symbol->name, before);
}

static void count_namesakes(struct arena *arena, struct kernel_module *module)
{
	struct module_symbol *symbols = module->symbols.items, *first;

	vec_for_each(symbol, &module->symbols) {
		first = table_get(&module->by_name, symbol.name) ?: &symbols[symbol_at];
		table_put(arena, &module->by_name, symbol.name, first);
		first->namesakes++;
	}
	vec_for_each(symbol, &module->symbols) {
		first = table_get(&module->by_name, symbol.name);
		symbols[symbol_at].namesakes = first->namesakes;
		symbols[symbol_at].anchor = anchor_of(arena, first, &symbols[symbol_at]);
	}
}

bool kernel_module_read(struct debuginfo *info, struct kernel_module *module)
{
	struct arena *arena = info->kernel->arena;
	struct elf_section notes;
	STRBUF(contents);
	GElf_Shdr header;
	Elf *elf;

	if (module->image)
		return module->symbols.count;
	if (!unpack_file(module->path, &contents) || !contents.length)
		return false;
	module->size = contents.length;
	module->image = arena_copy(arena, contents.data, contents.length);
	if (elf_image_section(module->image, module->size, ".note.gnu.build-id", &notes))
		module->build_id = elf_notes_build_id(arena, notes.data, notes.size);
	module->build_id = module->build_id ?: "";
	elf_version(EV_CURRENT);
	elf = elf_memory(contents.data, contents.length);
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			read_symbols(arena, module, elf, section, &header);
	elf_end(elf);
	count_namesakes(arena, module);
	return module->symbols.count;
}
