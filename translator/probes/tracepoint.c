// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.trace. */
#include "probes/place.h"

#define ARGUMENTS_MAX 17 /* as in runtime/sources/tracepoint.h */

static const struct hook tracepoint_hook = { "sources/tracepoint.h", "tw_tracepoint_source",
					     "struct tw_tracepoint_site" };

struct tracepoint {
	const char *name, *system;
	struct cmember_list arguments;
	bool described;
};

static const char *list_arguments(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	const struct tracepoint *tracepoint = site->data;

	if (!tracepoint->described)
		return debuginfo_problem(context->debuginfo) ?:
			       "BTF does not describe this tracepoint";
	vec_for_each(argument, &tracepoint->arguments)
		vec_push(context->arena, variables,
			 (struct site_variable){
				 argument.name, argument.type, ROLE_PARAMETER,
				 .data = &tracepoint->arguments.items[argument_at] });
	return NULL;
}

static bool locate_argument(struct probe_context *context, const struct site *site,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	const struct tracepoint *tracepoint = site->data;
	int64_t position = (const struct cmember *)variable->data - tracepoint->arguments.items;
	struct arena *arena = context->arena;

	for (int64_t i = 0; i <= position; i++)
		if (tracepoint->arguments.items[i].type->size > 8 || i == ARGUMENTS_MAX)
			return diag_error(
				context->diag, at,
				"$%s cannot be read: it is not among the first %d word-sized arguments",
				variable->name, ARGUMENTS_MAX);
	*place = place_of_raw_value(arena, variable->type,
				    intrinsic(arena, at, "tw_event_argument", 0,
					      nodes(arena, node_number(arena, at, position))));
	return true;
}

static struct node *lower_special(struct probe_context *context, const struct site *site,
				  struct node *node)
{
	const struct tracepoint *tracepoint = site->data;

	if (node->kind == NODE_CONTEXT && streq(node->text, "$name"))
		return node_string(context->arena, node->token, tracepoint->name);
	if (node->kind == NODE_CONTEXT && streq(node->text, "$system"))
		return node_string(context->arena, node->token, tracepoint->system);
	return NULL;
}

static const struct site_ops tracepoint_ops = { list_arguments, locate_argument, lower_special };

static void add_tracepoint(struct probe_context *context, const struct probe_point *point,
			   const char *full_name, struct site_list *sites)
{
	const char *name = strchr(full_name, ':') + 1;
	struct tracepoint *tracepoint =
		arena_new(context->arena, struct tracepoint, name,
			  arena_strndup(context->arena, full_name, name - 1 - full_name));
	struct site *site = site_add(context, sites, &tracepoint_hook,
				     point_text_with(context->arena, point, "trace",
						     *tracepoint->system ? full_name : name));

	tracepoint->described =
		debuginfo_tracepoint(context->debuginfo, name, &tracepoint->arguments);
	site->data = tracepoint;
	site->ops = &tracepoint_ops;
	site_set_string(context, site, "name", name);
	site_set_number(context, site, "arg_count", tracepoint->arguments.count);
}

static void resolve_tracepoint(struct probe_context *context, const struct probe_point *point,
			       struct site_list *sites)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	const char *pattern = point_string(point, "trace");
	struct strings names = {};

	vec_for_each(full_name, &image->tracepoints) {
		const char *name = strchr(pattern, ':') ? full_name : strchr(full_name, ':') + 1;

		vec_push(context->arena, &names, name);
		if (pattern_matches(pattern, name))
			add_tracepoint(context, point, full_name, sites);
	}
	if (image->problem) {
		diag_error(context->diag, point->token, "%s", image->problem);
	} else if (!sites->count && !is_pattern(pattern)) {
		diag_error(context->diag, point->token, "the kernel has no tracepoint '%s'",
			   pattern);
		diag_suggest(context->diag, pattern, &names);
	}
}

const struct probe_family tracepoint_families[] = {
	{ "kernel.trace(string)", resolve_tracepoint },
	{},
};
