// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).begin, .end, .thread.begin, .thread.end and .syscall. */
#include <inttypes.h>

#include "lower/place.h"
#include "probes/process/search.h"

#define SYSCALL_ARGUMENTS 6

static const struct hook process_hook = {
	.header = "sources/user/process.h",
	.source = "tw_process_source",
	.site_type = "struct tw_process_site",
	.kind = { .type = "utrace", .in_process = true },
	.waits_for_pages = true,
};

/* In the order of enum tw_process_event. */
static const char *const events[] = { "begin",	    "end",     "thread.begin",
				      "thread.end", "syscall", "syscall.return" };

static void add_variable(struct probe_context *context, struct site_variables *variables,
			 const char *name, enum variable_role role)
{
	vec_push(context->arena, variables,
		 (struct site_variable){
			 .name = name,
			 .type = ctype_long(context->arena),
			 .role = role,
			 .data = arena_new(context->arena, unsigned, variables->count) });
}

static const char *list_variables(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	add_variable(context, variables, "syscall", ROLE_LOCAL);
	if (ends_with(site->point, ".return"))
		add_variable(context, variables, "return", ROLE_RETURN);
	else
		for (int i = 1; i <= SYSCALL_ARGUMENTS; i++)
			add_variable(context, variables, arena_printf(context->arena, "arg%d", i),
				     ROLE_PARAMETER);
	return NULL;
}

static bool locate_variable(struct probe_context *context, const struct site *site UNUSED,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	struct arena *arena = context->arena;

	*place = (struct place){
		PLACE_VALUE, variable->type,
		intrinsic(arena, at, "tw_event_argument", 0,
			  nodes(arena, node_number(arena, at, *(const unsigned *)variable->data)))
	};
	return true;
}

static const struct site_ops syscall_ops = { .list = list_variables, .locate = locate_variable };

static struct site *add_event(struct probe_context *context, const struct probe_point *point,
			      const char *prefix, struct site_list *sites)
{
	struct strings names = {};
	const char *event;
	struct site *site;

	vec_for_each(component, &point->components)
		if (component_at)
			vec_push(context->arena, &names, component.name);
	event = strings_join(context->arena, &names, ".");
	site = site_add(context, sites, &process_hook,
			arena_printf(context->arena, "%s.%s", prefix, event));
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (streq(events[i], event))
			site_set_number(context, site, "event", (int64_t)i);
	if (!starts_with(event, "syscall"))
		probe_add_metadata(context, "kprobes", "1");
	site->kind.has_result = point_find(point, "return");
	if (point_find(point, "syscall"))
		site->ops = &syscall_ops;
	return site;
}

static void resolve_event(struct probe_context *context, const struct probe_point *point,
			  struct site_list *sites)
{
	int64_t pid = point_number(point, "process", 0);
	struct probed_files files = {};

	if (!point->components.items[0].argument)
		add_event(context, point, "process", sites);
	else if (pid > 0 && pid <= INT32_MAX)
		site_set_number(context,
				add_event(context, point,
					  arena_printf(context->arena, "process(%" PRId64 ")", pid),
					  sites),
				"scope.pid", pid);
	else
		files = find_probed_files(context, point);
	vec_for_each(probed, &files) {
		struct site *site = add_event(context, point, probed.prefix, sites);

		site_set_string(context, site, "scope.program", probed.file->run_path);
		program_file_dwarf(context, probed.file);
		site_set_file(context, site, &probed.file->code);
	}
}

static void refuse_stepping(struct probe_context *context, const struct probe_point *point,
			    struct site_list *sites UNUSED)
{
	diag_error(
		context->diag, point->token,
		".insn probes are not supported: the kernel gives a module no way to step a process; probe .statement(\"*@FILE:*\"), or count instructions with pmc.watch");
}

const struct probe_family process_lifecycle_families[] = {
	{ .pattern =
		  "process{,(string),(number)}.{begin,end,thread.begin,thread.end,syscall,syscall.return}",
	  .resolve = resolve_event,
	  .is_unprivileged = true },
	{ .pattern = "process{,(string),(number)}.insn{,.block}",
	  .resolve = refuse_stepping,
	  .is_unprivileged = true },
	{},
};
