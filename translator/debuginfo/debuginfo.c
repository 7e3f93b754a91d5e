// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/debuginfo.h"

#include "common/elf_image.h"
#include "debuginfo/btf.h"
#include "debuginfo/dwarf_scope.h"
#include "debuginfo/module.h"

static struct btf_reader *kernel_btf(struct debuginfo *info)
{
	const struct kernel_image *image = kernel_image(info->kernel);

	if (!info->btf && image->btf)
		info->btf = btf_reader_open(info->kernel->arena, image->btf, image->btf_size, NULL);
	return info->btf;
}

static struct btf_reader *btf_of(struct debuginfo *info, struct kernel_module *module)
{
	struct elf_section section;

	if (!module || !kernel_btf(info))
		return kernel_btf(info);
	if (!module->btf && kernel_module_read(info, module) &&
	    elf_image_section(module->image, module->size, ".BTF", &section))
		module->btf =
			btf_reader_open(info->kernel->arena, section.data, section.size, info->btf);
	return module->btf;
}

void debuginfo_deinit(struct debuginfo *info)
{
	struct strings names = {};

	if (info->modules.count)
		names = table_keys(info->kernel->arena, &info->modules);
	vec_for_each(name, &names) {
		struct kernel_module *module = table_get(&info->modules, name);

		btf_reader_close(module->btf);
		module->btf = NULL;
	}
	if (info->dwarf_files.count) {
		names = table_keys(info->kernel->arena, &info->dwarf_files);
		vec_for_each(name, &names)
			dwarf_file_close(table_get(&info->dwarf_files, name));
	}
	btf_reader_close(info->btf);
	info->btf = NULL;
}

bool debuginfo_allows(const struct debuginfo *info, const char *format)
{
	return !info->format || streq(info->format, "auto") || streq(info->format, format);
}

const char *debuginfo_problem(struct debuginfo *info)
{
	if (kernel_btf(info))
		return NULL;
	return kernel_image(info->kernel)->problem ?:
		       "the kernel was built without BTF (CONFIG_DEBUG_INFO_BTF)";
}

struct ctype *debuginfo_module_type(struct debuginfo *info, struct kernel_module *module,
				    const char *name)
{
	struct ctype *type =
		btf_of(info, module) ? btf_find_type(btf_of(info, module), name) : NULL;

	return type || !module ? type : debuginfo_type(info, name);
}

struct ctype *debuginfo_type(struct debuginfo *info, const char *name)
{
	return debuginfo_module_type(info, NULL, name);
}

bool debuginfo_module_enumerator(struct debuginfo *info, struct kernel_module *module,
				 const char *name, int64_t *value)
{
	return (btf_of(info, module) && btf_find_enumerator(btf_of(info, module), name, value)) ||
	       (module && debuginfo_enumerator(info, name, value));
}

bool debuginfo_enumerator(struct debuginfo *info, const char *name, int64_t *value)
{
	return debuginfo_module_enumerator(info, NULL, name, value);
}

struct ctype *debuginfo_prototype(struct debuginfo *info, const char *function,
				  const char **why_not)
{
	return debuginfo_module_prototype(info, NULL, function, why_not);
}

struct ctype *debuginfo_module_prototype(struct debuginfo *info, struct kernel_module *module,
					 const char *function, const char **why_not)
{
	const struct module_symbol *symbol;
	struct ctype *prototype;
	size_t namesakes = 0;

	*why_not = debuginfo_problem(info);
	if (!*why_not && !btf_of(info, module))
		*why_not = "the module has no BTF";
	if (*why_not)
		return NULL;
	if (!module)
		image_find_symbol(kernel_image(info->kernel), function, &namesakes);
	else if ((symbol = table_get(&module->by_name, function)))
		namesakes = symbol->namesakes;
	prototype = btf_find_function(btf_of(info, module), function);
	if (strchr(function, '.'))
		*why_not =
			"the compiler changed this copy's arguments, and BTF does not describe them";
	else if (namesakes > 1)
		*why_not = "several functions have this name, and BTF does not tell them apart";
	else if (!prototype)
		*why_not = "BTF does not describe this function";
	return *why_not ? NULL : prototype;
}

bool debuginfo_tracepoint(struct debuginfo *info, const char *name, struct cmember_list *arguments)
{
	struct ctype *iterator = NULL;
	const struct cmember_list *all;

	if (kernel_btf(info))
		iterator = btf_find_function(
			info->btf, arena_printf(info->kernel->arena, "__traceiter_%s", name));
	all = iterator ? ctype_members(iterator) : NULL;
	if (!all || !all->count)
		return false;
	/* The first is the callback's own data. */
	*arguments = (struct cmember_list){ all->items + 1, all->count - 1 };
	return true;
}
