// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/pmu_plan.h"

#include <fnmatch.h>

#include "runtime/shared/counter_code.h"

/* libpfm4's model for one of several kinds of core; or NULL. It finds only the first of an Arm's. */
static const char *model_of(struct arena *arena, const struct pmu_kind *kind)
{
	struct strings all = pmu_models(arena, false), present = pmu_models(arena, true);
	const char *pattern = streq(kind->name, "cpu_core") ? "*_@(glc|rwc|lnc)" :
			      streq(kind->name, "cpu_atom") ? "*_@(grt|cmt|skt)" :
							      "";
	const char *arm = arena_printf(
		arena, "arm_%s%s", strstr(kind->name, "_cortex_a") ? "ac" : "",
		(strrchr(kind->name, '_') ?: "_") + 1 + !!strstr(kind->name, "_cortex_a"));

	vec_for_each(model, &present)
		if (!fnmatch(pattern, model, FNM_EXTMATCH))
			return model;
	return strings_contain(&all, arm) ? arm : NULL;
}

static bool is_built_for_here(struct arena *arena, const char *built_for)
{
	struct strings present = pmu_models(arena, true);

	if (built_for && pmu_is_identity(built_for))
		return streq(built_for, pmu_host_identity(arena) ?: "");
	return !built_for || strings_contain(&present, built_for);
}

static const char *encode_for_only_kind(struct arena *arena, const char *event,
					const struct pmu_kind *kind, struct pmu_code *code)
{
	const char *problem = pmu_encode_named(arena, event, NULL, code);

	if (!problem && !streq(code->model, "perf") && !is_built_for_here(arena, code->model))
		problem = "it is another model's event";
	return problem && kind && !pmu_encode_listed(arena, kind, event, code) ? NULL : problem;
}

static const char *encode_for_kind(struct arena *arena, const char *event,
				   const struct pmu_kind *kind, struct pmu_code *code)
{
	const char *model = model_of(arena, kind);

	if (!model || pmu_encode_named(arena, event, model, code) || !streq(code->model, model))
		return pmu_encode_listed(arena, kind, event, code);
	code->type = kind->type;
	return NULL;
}

static const char *kind_names(struct arena *arena, const struct pmu_kinds *kinds)
{
	struct strings names = {};

	vec_for_each(kind, kinds)
		vec_push(arena, &names, kind.name);
	return names.count ? strings_join(arena, &names, ", ") : "none";
}

/* One of the kernel's own counts the same everywhere. */
static bool is_of_no_pmu(struct arena *arena, const char *event, struct pmu_code *code)
{
	if (pmu_encode_portable(event, code))
		return !pmu_code_is_raw(code);
	return !pmu_encode_named(arena, event, NULL, code) && streq(code->model, "perf");
}

static const char *plan_for_kinds(struct arena *arena, const char *event, const char *wanted,
				  const struct pmu_kinds *kinds, struct pmu_plan *plan)
{
	vec_for_each(kind, kinds) {
		struct pmu_part part = { .kind = kind.name, .cpus = kind.cpus };
		const char *problem = NULL;

		if (wanted && !streq(wanted, kind.name))
			continue;
		if (pmu_encode_portable(event, &part.code) && pmu_code_is_raw(&part.code))
			part.code.type = kind.type;
		else if (!is_of_no_pmu(arena, event, &part.code))
			problem = encode_for_kind(arena, event, &kind, &part.code);
		if (problem)
			return arena_printf(arena, "%s on its %s cores%s", problem, kind.name,
					    wanted ? "" : "; EVENT@KIND counts on one kind alone");
		part.code.flags |= wanted ? TW_COUNTER_ONLY_THERE : 0;
		vec_push(arena, plan, part);
	}
	return NULL;
}

const char *pmu_plan_event(struct arena *arena, const char *event, const char *built_for,
			   struct pmu_plan *plan)
{
	struct pmu_kinds kinds = pmu_host_kinds(arena);
	const char *wanted = strchr(event, '@') ? strchr(event, '@') + 1 : NULL, *problem = NULL;
	struct pmu_part whole = {};
	bool is_known = !wanted, is_raw;

	event = arena_strndup(arena, event, strcspn(event, "@"));
	is_raw = pmu_encode_portable(event, &whole.code) && pmu_code_is_raw(&whole.code);
	vec_for_each(kind, &kinds)
		is_known |= wanted && streq(kind.name, wanted);
	if (!is_known)
		return arena_printf(arena, "it has no kind of core '%s'; it has %s", wanted,
				    kind_names(arena, &kinds));
	if (is_raw && !is_built_for_here(arena, built_for))
		return "a raw code means another event on another PMU";
	if (is_raw && kinds.count > 1 && !wanted)
		return arena_printf(
			arena,
			"a raw code is for one kind of core; add @KIND, where KIND is one of %s",
			kind_names(arena, &kinds));
	if (kinds.count > 1 && (wanted || !is_of_no_pmu(arena, event, &whole.code)))
		return plan_for_kinds(arena, event, wanted, &kinds, plan);
	if (!pmu_encode_portable(event, &whole.code))
		problem = encode_for_only_kind(arena, event, kinds.count ? kinds.items : NULL,
					       &whole.code);
	if (!problem)
		vec_push(arena, plan, whole);
	return problem;
}
