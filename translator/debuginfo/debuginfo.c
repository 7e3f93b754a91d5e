// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/debuginfo.h"

#include "debuginfo/btf.h"

static struct btf_reader *kernel_btf(struct debuginfo *info)
{
	const struct kernel_image *image = kernel_image(info->kernel);

	if (!info->btf && image->btf)
		info->btf = btf_reader_open(info->kernel->arena, image->btf, image->btf_size);
	return info->btf;
}

void debuginfo_deinit(struct debuginfo *info)
{
	btf_reader_close(info->btf);
	info->btf = NULL;
}

const char *debuginfo_problem(struct debuginfo *info)
{
	if (kernel_btf(info))
		return NULL;
	return kernel_image(info->kernel)->problem ?:
		       "the kernel was built without BTF (CONFIG_DEBUG_INFO_BTF)";
}

struct ctype *debuginfo_type(struct debuginfo *info, const char *name)
{
	return kernel_btf(info) ? btf_find_type(info->btf, name) : NULL;
}

bool debuginfo_enumerator(struct debuginfo *info, const char *name, int64_t *value)
{
	return kernel_btf(info) && btf_find_enumerator(info->btf, name, value);
}

struct ctype *debuginfo_prototype(struct debuginfo *info, const char *function,
				  const char **why_not)
{
	struct ctype *prototype;
	size_t namesakes;

	*why_not = debuginfo_problem(info);
	if (*why_not)
		return NULL;
	image_find_symbol(kernel_image(info->kernel), function, &namesakes);
	prototype = btf_find_function(info->btf, function);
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
