// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/pmu_events.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/file.h"
#include "common/pmu.h"
#include "runtime/shared/counter_code.h"

/* A raw code cannot be encoded again, and neither can a name that says which model it is for. */
static const char *encode_here(struct arena *arena, const char *event, const char *built_for,
			       struct pmu_code *code)
{
	struct strings present = pmu_models(arena, true);
	const char *problem;

	if (pmu_encode_portable(event, code))
		return strings_contain(&present, built_for) ?
			       NULL :
			       "a raw code means another event on another PMU";
	problem = pmu_encode_named(arena, event, NULL, code);
	if (!problem && !streq(code->model, "perf") && !strings_contain(&present, code->model))
		return "it is another model's event";
	return problem;
}

bool pmu_events_encode(const struct module *module)
{
	struct arena *arena = module->arena;
	struct strings events = metadata_get_all(arena, &module->metadata, TW_COUNTER_METADATA);
	int parameter CLEANUP(close_fd) = -1;
	STRBUF(codes);

	vec_for_each(item, &events) {
		const char *model = arena_strndup(arena, item, strcspn(item, " "));
		const char *event = item + strlen(model) + (item[strlen(model)] == ' ');
		struct pmu_code code;
		const char *problem = encode_here(arena, event, model, &code);

		if (problem)
			return complain("cannot count '%s'%s%s on this host's PMU (%s): %s", event,
					streq(model, "-") ? "" : ", encoded for ",
					streq(model, "-") ? "" : model,
					pmu_host_model(arena) ?: "none that libpfm4 knows",
					problem);
		strbuf_printf(&codes, "%s %s\n", event, pmu_code_text(arena, &code));
	}
	if (!codes.length)
		return true;
	if (codes.length >= TW_COUNTER_PARAMETER_SIZE)
		return complain("the events' names and codes take more than %d bytes",
				TW_COUNTER_PARAMETER_SIZE - 1);
	parameter = open(arena_printf(arena, "/sys/module/%s/parameters/" TW_COUNTER_PARAMETER,
				      module->name),
			 O_WRONLY | O_CLOEXEC);
	/* The parameter goes with the probes that use it, which may have been dropped as unused. */
	if (parameter < 0 && errno == ENOENT)
		return true;
	return (parameter >= 0 && fd_write_all(parameter, codes.data, codes.length)) ||
	       complain("cannot give %s its events' codes: %s", module->name, strerror(errno));
}
