// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.trace; and kernel.tracepoint, which numbers the arguments and has no systems. */
#include "lower/place.h"
#include "probes/tracepoint/callback.h"
#include "probes/tracepoint/event.h"
#include "probes/tracepoint/fields.h"
#include "probes/tracepoint/modules.h"
#include "probes/tracepoint/record.h"

static const struct hook tracepoint_hook = {
	.header = "sources/tracepoint.h",
	.source = "tw_tracepoint_source",
	.site_type = "struct tw_tracepoint_site",
	.kind = { .type = "kernel_tracepoint", .module = "kernel" },
};

static const char *list_arguments(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	struct tracepoint *tracepoint = (struct tracepoint *)site->data;

	if (!tracepoint_describe(context, tracepoint))
		return debuginfo_problem(context->debuginfo, tracepoint->module) ?:
			       "BTF does not describe this tracepoint";
	vec_for_each(argument, &tracepoint->arguments)
		vec_push(context->arena, variables,
			 (struct site_variable){
				 .name = tracepoint->is_numbered ?
						 arena_printf(context->arena, "arg%u",
							      argument_at + 1) :
						 argument.name,
				 .type = argument.type,
				 .role = ROLE_PARAMETER,
				 .data = &tracepoint->arguments.items[argument_at] });
	return NULL;
}

static bool locate_argument(struct probe_context *context, const struct site *site,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	const struct tracepoint *tracepoint = site->data;
	struct arena *arena = context->arena;
	int64_t position;

	if (variable->role == ROLE_FIELD)
		return locate_field(variable, at, place);
	position = (const struct cmember *)variable->data - tracepoint->arguments.items;
	for (int64_t i = 0; i <= position; i++)
		if (tracepoint->arguments.items[i].type->size > 8 || i == TRACEPOINT_ARGUMENTS_MAX)
			return diag_error(
				context->diag, at,
				"$%s cannot be read: it is not among the first %d word-sized arguments",
				variable->name, TRACEPOINT_ARGUMENTS_MAX);
	*place = place_of_raw_value(arena, variable->type,
				    intrinsic(arena, at, "tw_event_argument", 0,
					      nodes(arena, node_number(arena, at, position))));
	return true;
}

static struct node *lower_special(struct probe_context *context, const struct site *site,
				  struct node *node)
{
	const struct tracepoint *tracepoint = site->data;
	bool is_name = node->kind == NODE_CONTEXT && streq(node->text, "$name");

	if (node->kind == NODE_OPERATOR && streq(node->text, "@record"))
		return tracepoint_lower_record(context, site, node->token);
	if (!is_name && (node->kind != NODE_CONTEXT || !streq(node->text, "$system")))
		return NULL;
	if (!is_name && tracepoint->is_numbered)
		return node_string(context->arena, node->token, "");
	/* A literal would give each of a wildcard's sites a handler of its own to compile. */
	if (tracepoint->from_wildcard)
		return node_new(context->arena, NODE_INTRINSIC, node->token, .type = TYPE_STRING,
				.text = is_name ? "tw_tracepoint_name" : "tw_tracepoint_system");
	return node_string(context->arena, node->token,
			   is_name ? tracepoint->name : tracepoint->system);
}

static const struct site_ops tracepoint_ops = { .list = list_arguments,
						.list_fields = list_fields,
						.locate = locate_argument,
						.special = lower_special };

static const struct site_ops numbered_ops = { .list = list_arguments,
					      .locate = locate_argument,
					      .special = lower_special };

struct search {
	struct probe_context *context;
	const struct probe_point *point;
	const char *pattern;
	struct site_list *sites;
	struct strings names; /* all that were tried */
};

static unsigned words_passed(const struct tracepoint *tracepoint)
{
	vec_for_each(argument, &tracepoint->arguments)
		if (argument.type->size > sizeof(long))
			return TRACEPOINT_ARGUMENTS_MAX;
	return tracepoint->described ? MIN(tracepoint->arguments.count, TRACEPOINT_ARGUMENTS_MAX) :
				       TRACEPOINT_ARGUMENTS_MAX;
}

static void consider(struct search *search, const char *full_name, const char *module)
{
	struct probe_context *context = search->context;
	const char *name = strchr(full_name, ':') + 1;
	bool is_numbered = point_find(search->point, "tracepoint");
	struct tracepoint *tracepoint;
	struct site *site;

	vec_push(context->arena, &search->names,
		 strchr(search->pattern, ':') && !is_numbered ? full_name : name);
	if (!pattern_matches(search->pattern, vec_last(&search->names)))
		return;
	tracepoint = arena_new(
		context->arena, struct tracepoint, .name = name, .is_numbered = is_numbered,
		.system = arena_strndup(context->arena, full_name, name - 1 - full_name));
	site = site_add(context, search->sites, &tracepoint_hook,
			point_text_with(context->arena, search->point,
					vec_last(&search->point->components).name,
					*tracepoint->system && !is_numbered ? full_name : name));
	tracepoint->from_wildcard = is_pattern(search->pattern);
	site->kind.system = tracepoint->system;
	site->kind.event = name;
	if (point_find(search->point, "module"))
		site->kind.module = module;
	site->data = tracepoint;
	site->ops = is_numbered ? &numbered_ops : &tracepoint_ops;
	site_set_string(context, site, "name", name);
	if (module) {
		tracepoint->module = kernel_module_find(context->debuginfo, module);
		site_set_string(context, site, "module", module);
	} else if (debuginfo_has_btf(context->debuginfo, NULL)) {
		/* A module's BTF, or any DWARF, is read only if a handler wants it. */
		tracepoint_describe(context, tracepoint);
	}
	site_set_number(context, site, "arg_count", words_passed(tracepoint));
	if (!tracepoint_add_callback(context, site, tracepoint->module, name))
		diag_error(
			context->diag, search->point->token,
			"this kernel checks the types of indirect calls, and has no BTF to give that of tracepoint %s",
			name);
}

static void consider_modules(struct search *search, struct strings lines)
{
	vec_for_each(line, &lines) {
		const char *space = strchr(line, ' ');

		if (space && strchr(space, ':'))
			consider(search, space + 1,
				 arena_strndup(search->context->arena, line, space - line));
	}
}

static void report_no_match(const struct search *search, const char *owner)
{
	if (search->sites->count || is_pattern(search->pattern))
		return;
	diag_error(search->context->diag, search->point->token, "%s has no tracepoint '%s'", owner,
		   search->pattern);
	diag_suggest(search->context->diag, search->pattern, &search->names);
}

static void resolve_tracepoint(struct probe_context *context, const struct probe_point *point,
			       struct site_list *sites)
{
	const struct kernel_image *image = kernel_image(context->kernel);
	struct search search = { .context = context,
				 .point = point,
				 .pattern = vec_last(&point->components).argument->text,
				 .sites = sites };

	if (image->problem) {
		diag_error(context->diag, point->token, "%s", image->problem);
		return;
	}
	vec_for_each(full_name, &image->tracepoints)
		consider(&search, full_name, NULL);
	/* A name or a system that the kernel itself has is not looked for in modules. */
	if (!sites->count ||
	    is_pattern(arena_strndup(context->arena, search.pattern, strcspn(search.pattern, ":"))))
		consider_modules(&search, installed_module_tracepoints(context->debuginfo));
	report_no_match(&search, "the kernel");
}

static void resolve_in_module(struct probe_context *context, const struct probe_point *point,
			      struct site_list *sites)
{
	const char *name = point_string(point, "module");
	const struct kernel_module *module = kernel_module_find(context->debuginfo, name);
	struct search search = { .context = context,
				 .point = point,
				 .pattern = vec_last(&point->components).argument->text,
				 .sites = sites };

	if (!module) {
		diag_error(
			context->diag, point->token,
			"cannot find module '%s'; give its name or its .ko file, or use kernel.trace",
			name);
		return;
	}
	consider_modules(&search, module_tracepoints(context->debuginfo, module));
	report_no_match(&search, module->name);
}

const struct probe_family tracepoint_families[] = {
	{ .pattern = "kernel.{trace,tracepoint}(string)", .resolve = resolve_tracepoint },
	{ .pattern = "module(string).{trace,tracepoint}(string)", .resolve = resolve_in_module },
	{},
};
