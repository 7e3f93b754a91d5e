// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/pmu/events.h"

#include <fnmatch.h>
#include <stdio.h>

#include "common/pmu_plan.h"
#include "runtime/shared/counter_code.h"

#define EVENT_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:=@"

static const char *unknown_model(struct arena *arena, const char *model)
{
	struct strings models = pmu_models(arena, false);

	if (!model || pmu_is_identity(model) || strings_contain(&models, model))
		return NULL;
	return arena_printf(arena, "libpfm4 has no PMU model '%s' for this architecture; it has %s",
			    model, strings_join(arena, &models, ", "));
}

static void suggest_events(struct probe_context *context, const char *event, const char *model)
{
	struct arena *arena = context->arena;
	const char *own = strstr(event, "::");
	struct pmu_events events = {};
	struct strings names = {};

	model = own ? arena_strndup(arena, event, own - event) : model;
	pmu_add_generic_events(arena, &events);
	pmu_add_listed_events(arena, &events);
	pmu_add_model_events(arena, model ?: "", &events);
	vec_for_each(known, &events)
		vec_push(arena, &names, known.name);
	diag_suggest(context->diag, own ? own + 2 : event, &names);
}

/* staprun encodes it for the PMU that it finds, or refuses. */
static const char *leave_to_target(struct probe_context *context, const char *event,
				   const char *model)
{
	probe_add_metadata(context, TW_COUNTER_METADATA,
			   arena_printf(context->arena, "%s %s", model ?: "-", event));
	return TW_COUNTER_UNKNOWN;
}

const char *event_code(struct probe_context *context, const struct token *at, const char *event)
{
	struct arena *arena = context->arena;
	bool native = context->kernel->arch == arch_of_host();
	const char *model = context->pmu_model,
		   *bare = arena_strndup(arena, event, strcspn(event, "@")), *problem;
	struct pmu_code code;

	if (!*event || event[strspn(event, EVENT_BYTES)]) {
		diag_error(context->diag, at, "'%s' is not the name of an event", event);
		return NULL;
	}
	if (native && (problem = unknown_model(arena, model))) {
		diag_error(context->diag, at, "%s", problem);
		return NULL;
	}
	if (pmu_encode_portable(bare, &code)) {
		if (pmu_code_is_raw(&code))
			return leave_to_target(context, event,
					       model	      ?:
						       native ? pmu_host_identity(arena) :
								NULL);
		return streq(bare, event) ? pmu_code_text(arena, &code) :
					    leave_to_target(context, event, NULL);
	}
	if (!native || starts_with(event, PMU_SYSFS_PREFIX) || (model && pmu_is_identity(model)))
		return leave_to_target(context, event, model);
	problem = pmu_encode_named(arena, bare, model, &code);
	if (!problem)
		return leave_to_target(context, event, code.model);
	if (!model && pmu_host_kinds(arena).count)
		problem = pmu_plan_event(arena, event, NULL, &(struct pmu_plan){});
	if (!problem)
		return leave_to_target(context, event, NULL);
	model = model ?: pmu_host_model(arena);
	diag_error(context->diag, at,
		   "cannot encode the event '%s' for %s: %s; --list-events lists them", event,
		   strstr(event, "::") ? "its PMU" :
		   model	       ?:
					 "this machine",
		   problem);
	suggest_events(context, event, model);
	return NULL;
}

static bool print_plan(struct arena *arena, struct pmu_event event)
{
	struct pmu_plan plan = {};

	if (pmu_plan_event(arena, event.name, NULL, &plan))
		return false;
	vec_for_each(part, &plan) {
		printf("%s type=%u config=%#llx", event.name, part.code.type, part.code.config);
		if (part.code.config1)
			printf(" config1=%#llx", part.code.config1);
		printf("%s%s\n", part.cpus ? " cpus=" : "", part.cpus ?: "");
	}
	if (event.description)
		printf("\t%s\n", event.description);
	return true;
}

static bool print_event(struct arena *arena, struct pmu_event event, const char *model)
{
	struct pmu_code code;
	bool portable = pmu_encode_portable(event.name, &code);

	/* Some events cannot be used without a unit mask. */
	if (!portable && pmu_encode_named(arena, event.name, model, &code))
		return print_plan(arena, event);
	printf("%s%s%s type=%u config=%#llx",
	       portable || strstr(event.name, "::") ? "" : code.model,
	       portable || strstr(event.name, "::") ? "" : "::", event.name, code.type,
	       code.config);
	if (code.config1)
		printf(" config1=%#llx", code.config1);
	printf("\n%s%s%s", event.description ? "\t" : "", event.description ?: "",
	       event.description ? "\n" : "");
	return true;
}

bool events_list(struct arena *arena, const char *pattern, const char *arch, const char *model)
{
	bool native = !arch || arch_find(arch) == arch_of_host(), any = false;
	const char *own = starts_with(pattern, PMU_SYSFS_PREFIX) ? NULL : strstr(pattern, "::"),
		   *problem;
	struct pmu_events events = {};

	if (own)
		model = arena_strndup(arena, pattern, own - pattern);
	else
		pmu_add_generic_events(arena, &events);
	if (!native && model)
		return complain(
			"libpfm4 has only this architecture's models; list %s's events on the target",
			model);
	if (native && (problem = unknown_model(arena, model)))
		return complain("%s", problem);
	if (native && !model)
		pmu_add_listed_events(arena, &events);
	if (native && (model = model ?: pmu_host_model(arena)))
		pmu_add_model_events(arena, model, &events);
	vec_for_each(event, &events) {
		const char *wanted = own ? own + 2 : pattern;

		if (is_pattern(wanted) ? !fnmatch(wanted, event.name, FNM_CASEFOLD) :
					 !!strcasestr(event.name, wanted))
			any |= print_event(arena, event, model);
	}
	/* A whole event, with modifiers or several unit masks, is in no table. */
	return any || print_event(arena, (struct pmu_event){ pattern }, model) ||
	       complain("no event matches '%s'", pattern);
}
