// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).plt: calls that a file makes to other files, through its procedure linkage table. */
#include "probes/process/returns.h"
#include "probes/process/search.h"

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

static const struct site_ops plt_ops = { .list = list_variables, .special = lower_name };

static void resolve_plt(struct probe_context *context, const struct probe_point *point,
			struct site_list *sites)
{
	struct probed_files files = find_probed_files(context, point);
	const char *pattern = point_string(point, "plt") ?: "*", *refusal = NULL;
	bool is_return = point_find(point, "return");

	vec_for_each(probed, &files) {
		struct plt_entries entries = {};

		if (probed.file->code.instructions->read_plt)
			probed.file->code.instructions->read_plt(&probed.file->elf, &entries);
		else
			refusal = "only those of 64-bit files are known";
		vec_for_each(entry, &entries) {
			struct site *site;

			if (!*entry.name || !pattern_matches(pattern, entry.name))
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
				program_site_make_return(
					context, &probed, site,
					&(struct code_point){ .address = entry.address }, NULL,
					NULL);
		}
	}
	if (files.count && !sites->count)
		diag_error(context->diag, point->token,
			   "cannot probe '%s' in the linkage table of %s: %s", pattern,
			   files.items[0].file->code.name, refusal ?: "no entry matches");
}

const struct probe_family process_plt_families[] = {
	{ .pattern = IN_PROGRAM ".plt{,(string)}{,.return}",
	  .resolve = resolve_plt,
	  .is_unprivileged = true },
	{},
};
