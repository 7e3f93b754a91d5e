// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/debuginfo.h"

#include "common/elf_image.h"
#include "debuginfo/btf.h"
#include "debuginfo/btf_spelling.h"
#include "debuginfo/dwarf_scope.h"
#include "debuginfo/kernel_dwarf.h"
#include "debuginfo/module.h"

static struct btf_reader *kernel_btf(struct debuginfo *info)
{
	const struct kernel_image *image = kernel_image(info->kernel);

	if (!info->btf && image->btf)
		info->btf = btf_reader_open(info->kernel->arena, image->btf, image->btf_size, NULL);
	return info->btf;
}

static struct btf_reader *open_module_btf(struct debuginfo *info,
					  const struct kernel_module *module)
{
	struct btf_reader *base = info->btf;
	struct elf_section section;

	if (elf_image_section(module->image, module->size, ".BTF.base", &section))
		base = btf_reader_open_distilled(section.data, section.size, info->btf);
	if (!base || !elf_image_section(module->image, module->size, ".BTF", &section))
		return NULL;
	return btf_reader_open(info->kernel->arena, section.data, section.size, base);
}

static struct btf_reader *btf_of(struct debuginfo *info, struct kernel_module *module)
{
	if (!module || !kernel_btf(info))
		return kernel_btf(info);
	if (!module->btf && kernel_module_read(info, module))
		module->btf = open_module_btf(info, module);
	return module->btf;
}

void debuginfo_deinit(struct debuginfo *info)
{
	struct strings names = {};

	if (info->dwarf_files.count)
		names = table_keys(info->kernel->arena, &info->dwarf_files);
	vec_for_each(name, &names)
		dwarf_file_close(table_get(&info->dwarf_files, name));
}

bool debuginfo_allows(const struct debuginfo *info, const char *format)
{
	return !info->format || streq(info->format, "auto") || streq(info->format, format);
}

bool debuginfo_has_btf(struct debuginfo *info, struct kernel_module *module)
{
	return btf_of(info, module);
}

/* The DWARF of what has no BTF. If it has neither, *why_not names what to install. */
static struct dwarf_file *in_place_of_btf(struct debuginfo *info, struct kernel_module *module,
					  const char **why_not)
{
	struct dwarf_file *file;

	*why_not = kernel_image(info->kernel)->problem;
	if (*why_not || btf_of(info, module))
		return NULL;
	file = kernel_dwarf(info, module, true, why_not);
	if (!file)
		*why_not = arena_printf(
			info->kernel->arena, "%s%s has no BTF, so it needs DWARF, and %s",
			module ? "module " : "the kernel", module ? module->name : "", *why_not);
	return file;
}

const char *debuginfo_problem(struct debuginfo *info, struct kernel_module *module)
{
	const char *why_not;

	in_place_of_btf(info, module, &why_not);
	return why_not;
}

struct ctype *debuginfo_module_type(struct debuginfo *info, struct kernel_module *module,
				    const char *name)
{
	struct ctype *type =
		btf_of(info, module) ? btf_find_type(btf_of(info, module), name) : NULL;
	struct dwarf_file *file;
	const char *why_not;

	if (!type && module)
		type = debuginfo_type(info, name);
	if (!type && (file = in_place_of_btf(info, module, &why_not)))
		type = dwarf_find_type(file, name);
	return type;
}

struct ctype *debuginfo_type(struct debuginfo *info, const char *name)
{
	return debuginfo_module_type(info, NULL, name);
}

bool debuginfo_module_enumerator(struct debuginfo *info, struct kernel_module *module,
				 const char *name, int64_t *value)
{
	struct dwarf_file *file;
	const char *why_not;

	if ((btf_of(info, module) && btf_find_enumerator(btf_of(info, module), name, value)) ||
	    (module && debuginfo_module_enumerator(info, NULL, name, value)))
		return true;
	file = in_place_of_btf(info, module, &why_not);
	return file && dwarf_find_enumerator(file, name, value);
}

static struct ctype *find_prototype(struct debuginfo *info, struct kernel_module *module,
				    const char *function, const char **why_not)
{
	struct dwarf_file *file = in_place_of_btf(info, module, why_not);
	struct code_points found = {};

	if (btf_of(info, module))
		return btf_find_function(btf_of(info, module), function);
	if (file)
		dwarf_find_functions(file, function, &found);
	vec_for_each(point, &found)
		if (!point.is_inlined && dwarf_keeps_convention(point.function))
			return dwarf_prototype(point.function);
	return NULL;
}

struct ctype *debuginfo_module_prototype(struct debuginfo *info, struct kernel_module *module,
					 const char *function, const char **why_not)
{
	const struct module_symbol *symbol;
	struct ctype *prototype = find_prototype(info, module, function, why_not);
	size_t namesakes = 0;

	if (*why_not)
		return NULL;
	if (!module)
		image_find_symbol(kernel_image(info->kernel), function, &namesakes);
	else if ((symbol = table_get(&module->by_name, function)))
		namesakes = symbol->namesakes;
	if (strchr(function, '.'))
		*why_not =
			"the compiler changed this copy's arguments, and BTF does not describe them";
	else if (namesakes > 1)
		*why_not = "several functions have this name, and BTF does not tell them apart";
	else if (!prototype)
		*why_not = "BTF does not describe this function";
	return *why_not ? NULL : prototype;
}

bool debuginfo_tracepoint(struct debuginfo *info, struct kernel_module *module, const char *name,
			  struct cmember_list *arguments)
{
	const char *why_not;
	struct ctype *iterator = find_prototype(
		info, module, arena_printf(info->kernel->arena, "__traceiter_%s", name), &why_not);
	const struct cmember_list *all = iterator ? ctype_members(iterator) : NULL;

	if (!all || !all->count)
		return false;
	/* The first is the callback's own data. */
	*arguments = (struct cmember_list){ all->items + 1, all->count - 1 };
	return true;
}

bool debuginfo_spell_tracepoint(struct debuginfo *info, struct kernel_module *module,
				const char *name, struct spelling *spelling)
{
	struct arena *arena = info->kernel->arena;

	return btf_of(info, module) &&
	       btf_spell_parameters(arena, btf_reader_table(btf_of(info, module)),
				    arena_printf(arena, "__traceiter_%s", name), spelling);
}
