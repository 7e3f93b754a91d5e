// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/lookup.h"

#include "debuginfo/module.h"

struct ctype *lookup_type(struct lowering *lowering, const struct node *name, const char *files)
{
	struct probe_context *context = lowering->context;
	struct strings list =
		strings_split(context->arena, files && *files ? files : "kernel", ":");
	struct ctype *type = NULL;

	vec_for_each(file, &list) {
		struct kernel_module *module = starts_with(file, "kernel") ?
						       NULL :
						       kernel_module_find(context->debuginfo, file);

		type = type ?: debuginfo_module_type(context->debuginfo, module, name->text);
	}
	if (!type)
		diag_error(context->diag, name->token, "cannot find type '%s': %s", name->text,
			   debuginfo_problem(context->debuginfo) ?:
				   "the kernel has none of that name");
	return type;
}
