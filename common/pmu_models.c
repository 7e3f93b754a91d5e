// SPDX-License-Identifier: GPL-2.0-or-later
/* The events of each PMU model, from libpfm4. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>

#include "common/pmu.h"
#include "runtime/shared/counter_code.h"

#define ARM_EVENT_NUMBER_MASK 0xffff

static bool start_library(void)
{
	static bool tried, started;

	if (tried)
		return started;
	tried = true;
	/* It must not be told that this machine is another, but may encode for a model that is named. */
	unsetenv("LIBPFM_FORCE_PMU");
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	started = pfm_initialize() == PFM_SUCCESS;
	unsetenv("LIBPFM_ENCODE_INACTIVE");
	return started;
}

static bool describe_model(int number, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return start_library() && pfm_get_pmu_info(number, info) == PFM_SUCCESS;
}

struct strings pmu_models(struct arena *arena, bool only_present)
{
	struct strings models = {};
	pfm_pmu_info_t info;

	for (int number = 0; number < PFM_PMU_MAX; number++)
		if (describe_model(number, &info) && info.type == PFM_PMU_TYPE_CORE &&
		    (info.is_present || !only_present))
			vec_push(arena, &models, info.name);
	return models;
}

const char *pmu_host_model(struct arena *arena)
{
	struct strings models = pmu_models(arena, true);

	/* Every Intel CPU is also this one. */
	vec_for_each(model, &models)
		if (!streq(model, "ix86arch"))
			return model;
	return models.count ? models.items[0] : NULL;
}

static unsigned flags_of(const struct perf_event_attr *attr)
{
	return (attr->exclude_user ? TW_COUNTER_NO_USER : 0) |
	       (attr->exclude_kernel ? TW_COUNTER_NO_KERNEL : 0) |
	       (attr->exclude_hv && (attr->exclude_user || attr->exclude_kernel) ?
			TW_COUNTER_NO_HYPERVISOR :
			0) |
	       (attr->exclude_host ? TW_COUNTER_NO_HOST : 0) |
	       (attr->exclude_guest ? TW_COUNTER_NO_GUEST : 0);
}

/* A newer libpfm4 wants the kernel to have a certain name for an Arm PMU. Any takes a raw number. */
static int encode_for_unnamed_pmu(const char *event, pfm_perf_encode_arg_t *request)
{
	char *settings = NULL;
	uint64_t code;
	pfm_pmu_encode_arg_t raw = {
		.codes = &code, .count = 1, .fstr = &settings, .size = sizeof(raw)
	};
	int error = pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &raw);

	if (error || !starts_with(settings, "arm_")) {
		free(settings);
		return PFM_ERR_NOTSUPP;
	}
	request->idx = raw.idx;
	*request->attr = (struct perf_event_attr){ .type = PERF_TYPE_RAW,
						   .config = code & ARM_EVENT_NUMBER_MASK,
						   .exclude_user = !!strstr(settings, ":u=0"),
						   .exclude_kernel = !!strstr(settings, ":k=0"),
						   .exclude_hv = !!strstr(settings, ":hv=0") };
	free(settings);
	return PFM_SUCCESS;
}

const char *pmu_encode_named(struct arena *arena, const char *event, const char *model,
			     struct pmu_code *code)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	pfm_event_info_t found = { .size = sizeof(found) };
	pfm_pmu_info_t owner;
	int error;

	if (!start_library())
		return "libpfm4 knows no PMU here";
	if (model && !strstr(event, "::"))
		event = arena_printf(arena, "%s::%s", model, event);
	error = pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
	if (error == PFM_ERR_NOTSUPP)
		error = encode_for_unnamed_pmu(event, &request);
	if (!error)
		error = pfm_get_event_info(request.idx, PFM_OS_NONE, &found);
	if (error)
		return pfm_strerror(error);
	if (!describe_model(found.pmu, &owner) || owner.type == PFM_PMU_TYPE_UNCORE)
		return "it is an uncore event, which belongs to no thread or CPU";
	*code = (struct pmu_code){ .type = attr.type,
				   .config = attr.config,
				   .config1 = attr.config1,
				   .config2 = attr.config2,
				   .flags = flags_of(&attr),
				   .model = owner.name };
	return NULL;
}

static void add_unit_masks(struct arena *arena, const pfm_event_info_t *event,
			   struct pmu_events *events)
{
	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
		    mask.type == PFM_ATTR_UMASK)
			vec_push(arena, events,
				 (struct pmu_event){ .name = arena_printf(arena, "%s:%s",
									  event->name, mask.name),
						     .description = mask.desc });
	}
}

void pmu_add_model_events(struct arena *arena, const char *model, struct pmu_events *events)
{
	pfm_pmu_info_t info;

	for (int number = 0; number < PFM_PMU_MAX; number++) {
		if (!describe_model(number, &info) || !streq(info.name, model))
			continue;
		for (int at = info.first_event; at >= 0; at = pfm_get_event_next(at)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm_get_event_info(at, PFM_OS_NONE, &event) != PFM_SUCCESS)
				continue;
			vec_push(arena, events,
				 (struct pmu_event){ .name = event.name,
						     .description = event.desc });
			add_unit_masks(arena, &event, events);
		}
	}
}
