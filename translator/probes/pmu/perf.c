// SPDX-License-Identifier: GPL-2.0-or-later
/* perf.type().config(), pmc.sample() and pmc.watch(). */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "common/child.h"
#include "common/command_line.h"
#include "common/file.h"
#include "common/pmu.h"
#include "lower/operators.h"
#include "lower/place.h"
#include "probes/pmu/events.h"
#include "probes/pmu/sets.h"
#include "runtime/shared/counter_code.h"
#include "syntax/printer.h"

#define PERIOD_DEFAULT 1000000
#define FREQUENCY_MAX 100000
#define DEPTH_DEFAULT 16
#define DEPTH_MAX 1024
#define THREADS_DEFAULT 4096
#define THREADS_MAX (1 << 22)

static const struct hook sample_hook = {
	.header = "sources/pmu/sample.h",
	.source = "tw_sample_source",
	.site_type = "struct tw_sample_site",
	.kind = { .type = "pmc" },
};
static const struct hook watch_hook = {
	.header = "sources/pmu/watch.h",
	.source = "tw_watch_source",
	.site_type = "struct tw_watch_site",
	.kind = { .type = "pmc" },
	.declares = true,
};

static bool number_in_range(struct probe_context *context, const struct probe_point *point,
			    const char *name, int64_t most)
{
	int64_t number = point_number(point, name, 1);

	return (number >= 1 && number <= most) ||
	       diag_error(context->diag, point->token, ".%s() takes a number from 1 to %" PRId64,
			  name, most);
}

/* A bare .process means the target. */
static bool set_process(struct probe_context *context, const struct probe_point *point,
			struct site *site)
{
	const char *name = point_string(point, "process"), *path;

	if (!point_find(point, "process"))
		return true;
	if (!name && context->target_pid) {
		site_set_number(context, site, "scope.pid", context->target_pid);
		return true;
	}
	name = name ?: command_program(context->arena, context->command);
	if (!name)
		return diag_error(context->diag, point->token,
				  ".process needs a program's name, or -c or -x");
	/* An absolute path may exist only on the target. */
	path = name[0] == '/' ? name : find_program(context->arena, name);
	if (path && path[0] != '/')
		path = path_resolve(context->arena, path);
	if (!path)
		return diag_error(context->diag, point->token, "cannot find the program '%s'",
				  name);
	site_set_string(context, site, "scope.program", path);
	return true;
}

/* An Intel CPU then writes a trace of branches, and raises no interrupt. */
static bool samples_every_branch(const struct probe_context *context,
				 const struct probe_point *point, const char *code)
{
	const char *branches = arena_printf(context->arena, "%x %x ", PERF_TYPE_HARDWARE,
					    PERF_COUNT_HW_BRANCH_INSTRUCTIONS);

	return streq(context->kernel->arch->machine, "x86_64") && starts_with(code, branches) &&
	       point_number(point, "period", point_number(point, "sample", 0)) == 1;
}

static void add_sampler(struct probe_context *context, const struct probe_point *point,
			struct site_list *sites, const char *event, const char *code)
{
	struct site *site;

	if (!code || !number_in_range(context, point, "hz", FREQUENCY_MAX) ||
	    !number_in_range(context, point, "sample", INT64_MAX) ||
	    !number_in_range(context, point, "period", INT64_MAX))
		return;
	if (samples_every_branch(context, point, code)) {
		diag_error(context->diag, point->token,
			   "x86 cannot interrupt at every branch; give a period of 2 or more");
		return;
	}
	site = site_add(context, sites, &sample_hook, point_text(context->arena, point));
	site->kind.type = point->components.items[0].name;
	site_set_string(context, site, "event", event);
	site_set_string(context, site, "code", code);
	if (point_find(point, "hz"))
		site_set_number(context, site, "frequency", point_number(point, "hz", 0));
	else
		site_set_number(context, site, "period",
				point_number(point, "period",
					     point_number(point, "sample", PERIOD_DEFAULT)));
	if (!set_process(context, point, site))
		sites->count--;
}

/* @kind is the component that names it. */
static void add_watch(struct probe_context *context, const struct probe_point *point,
		      struct site_list *sites, const char *kind, const char *events,
		      const char *codes)
{
	struct arena *arena = context->arena;
	const char *name = point_string(point, kind), *text = point_text(arena, point);
	const char *key = arena_printf(arena, "%s %s", kind, name),
		   *earlier = table_get(&context->shared, key);
	struct site *site;

	if (!*name) {
		diag_error(context->diag, point->token, "a %s needs a name", kind);
		return;
	}
	if (earlier && !streq(earlier, text) && !context->listing) {
		diag_error(context->diag, point->token, "the %s '%s' is already declared, as %s",
			   kind, name, earlier);
		return;
	}
	table_put(arena, &context->shared, key, text);
	probe_add_metadata(context, "watches", "1");
	site = site_add(context, sites, &watch_hook, text);
	site_set_string(context, site, "name", name);
	site_set_string(context, site, "events", events);
	site_set_string(context, site, "codes", codes);
	site_set_number(context, site, "depth",
			streq(kind, "watch") ? point_number(point, "depth", DEPTH_DEFAULT) : 0);
	site_set_number(context, site, "threads", point_number(point, "threads", THREADS_DEFAULT));
	site_set_number(context, site, "per_cpu", !!point_find(point, "percpu"));
	if (!set_process(context, point, site))
		sites->count--;
}

static void resolve_perf(struct probe_context *context, const struct probe_point *point,
			 struct site_list *sites)
{
	int64_t type = point_number(point, "type", 0), config = point_number(point, "config", 0);
	const char *event = arena_printf(
		context->arena, "perf.type(%" PRId64 ").config(%" PRId64 ")", type, config);
	const char *code = pmu_code_text(
		context->arena, &(struct pmu_code){ .type = (uint32_t)type, .config = config });

	if (type < 0 || type > UINT32_MAX)
		diag_error(context->diag, point->token, ".type() takes a number from 0 to %u",
			   UINT32_MAX);
	else if (point_find(point, "counter"))
		add_watch(context, point, sites, "counter", event, code);
	else
		add_sampler(context, point, sites, event, code);
}

static void resolve_sample(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	const char *event = point_string(point, "sample");

	add_sampler(context, point, sites, event, event_code(context, point->token, event));
}

/* A set's events are left out where the CPU lacks them, unless they are also named. */
static struct strings expand_sets(struct arena *arena, const struct strings *written,
				  struct strings *optional)
{
	struct strings events = {};

	vec_for_each(word, written) {
		struct strings members = event_set(arena, word);

		if (!members.count)
			vec_push(arena, &events, word);
		vec_for_each(member, &members) {
			if (strings_contain(written, member) || strings_contain(optional, member))
				continue;
			vec_push(arena, &events, member);
			vec_push(arena, optional, member);
		}
	}
	return events;
}

static const char *watched_code(struct probe_context *context, const struct token *at,
				const char *event, bool is_optional)
{
	struct pmu_code code;

	if (!is_optional || !pmu_encode_portable(event, &code))
		return event_code(context, at, event);
	code.flags |= TW_COUNTER_OPTIONAL;
	return pmu_code_text(context->arena, &code);
}

static void resolve_watch(struct probe_context *context, const struct probe_point *point,
			  struct site_list *sites)
{
	struct arena *arena = context->arena;
	struct strings written = strings_split(arena, point_string(point, "events"), ", \t\n"),
		       optional = {};
	struct strings events = expand_sets(arena, &written, &optional), codes = {};

	if (!events.count || events.count > TW_WATCH_EVENTS_MAX) {
		diag_error(context->diag, point->token, "a watch counts from 1 to %d events",
			   TW_WATCH_EVENTS_MAX);
		return;
	}
	vec_for_each(event, &events) {
		const char *code = watched_code(context, point->token, event,
						strings_contain(&optional, event));

		if (code)
			vec_push(arena, &codes, code);
	}
	if (codes.count == events.count && number_in_range(context, point, "depth", DEPTH_MAX) &&
	    number_in_range(context, point, "threads", THREADS_MAX))
		add_watch(context, point, sites, "watch", strings_join(arena, &events, ","),
			  strings_join(arena, &codes, ","));
}

static struct node *evaluate_perf(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	struct node *name = node->list.items[0], *read;

	if (!table_get(&context->shared, arena_printf(context->arena, "counter %s", name->text))) {
		diag_error(context->diag, name->token, "no perf probe has .counter(\"%s\")",
			   name->text);
		return NULL;
	}
	read = intrinsic(context->arena, node->token, "tw_watch_perf",
			 INTRINSIC_MAY_FAIL | INTRINSIC_HAS_EFFECT, nodes(context->arena, name));
	read->header = watch_hook.header;
	return read;
}

const struct at_operator perf_operator = { .name = "@perf",
					   .arguments = "s",
					   .evaluate = evaluate_perf };

#define PROCESS "{,.process,.process(string)}"

const struct probe_family perf_families[] = {
	{ .pattern = "perf.type(number).config(number){,.sample(number),.hz(number)}" PROCESS
		     "{,.counter(string)}",
	  .resolve = resolve_perf },
	{ .pattern =
		  "perf.type(number).config(number).{process,process(string)}.{sample,hz}(number)",
	  .resolve = resolve_perf },
	{ .pattern = "pmc.sample(string){,.period(number),.hz(number)}" PROCESS,
	  .resolve = resolve_sample },
	{ .pattern =
		  "pmc.watch(string).events(string){,.percpu}{,.depth(number)}{,.threads(number)}",
	  .resolve = resolve_watch },
	{ .pattern = "pmc.watch(string).percpu.events(string){,.depth(number)}{,.threads(number)}",
	  .resolve = resolve_watch },
	{},
};
