// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/pmu_events.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"
#include "common/pmu_plan.h"
#include "runtime/shared/counter_code.h"

static bool add_codes(struct arena *arena, const char *item, struct strbuf *codes,
		      bool *depends_on_cpu)
{
	const char *model = arena_strndup(arena, item, strcspn(item, " "));
	const char *event = item + strlen(model) + (item[strlen(model)] == ' ');
	bool is_for_any = streq(model, "-");
	struct pmu_plan plan = {};
	const char *problem = pmu_plan_event(arena, event, is_for_any ? NULL : model, &plan);

	if (problem)
		return complain("cannot count '%s'%s%s on this host's CPU (%s, %s): %s", event,
				is_for_any ? "" : ", encoded for ", is_for_any ? "" : model,
				pmu_host_identity(arena) ?: "unnamed",
				pmu_host_model(arena) ?: "no model that libpfm4 knows", problem);
	vec_for_each(part, &plan) {
		strbuf_printf(codes, "%s %s %s\n", event, pmu_code_text(arena, &part.code),
			      part.cpus ?: "-");
		*depends_on_cpu |= !!part.cpus;
	}
	return true;
}

/* A module of release 0.1 takes them so. The parameter goes with the probes that use it, which may have been dropped. */
static bool write_parameter(const struct module *module, const struct strbuf *codes,
			    bool depends_on_cpu)
{
	int parameter CLEANUP(close_fd) =
		open(arena_printf(module->arena, "/sys/module/%s/parameters/" TW_COUNTER_PARAMETER,
				  module->name),
		     O_WRONLY | O_CLOEXEC);

	if (parameter < 0 && errno == ENOENT)
		return true;
	if (depends_on_cpu)
		return complain(
			"%s cannot count on two kinds of core; build it again with this release",
			module->name);
	return (parameter >= 0 && fd_write_all(parameter, codes->data, codes->length)) ||
	       complain("cannot give %s its events' codes: %s; build it again with this release",
			module->name, strerror(errno));
}

static bool supply_codes(struct module *module)
{
	struct strings events =
		metadata_get_all(module->arena, &module->metadata, TW_COUNTER_METADATA);
	bool depends_on_cpu = false;
	STRBUF(codes);

	vec_for_each(item, &events)
		if (!add_codes(module->arena, item, &codes, &depends_on_cpu))
			return false;
	if (!codes.length)
		return true;
	if (codes.length >= TW_COUNTER_CODES_SIZE)
		return complain("the events' names and codes take more than %d bytes",
				TW_COUNTER_CODES_SIZE - 1);
	if (!ioctl(module->control, TW_IOC_COUNTER_CODES, codes.data))
		return true;
	return errno == ENOTTY ? write_parameter(module, &codes, depends_on_cpu) :
				 module_report_refusal(module, "cannot start the script");
}

/* Negative, having said why, if it fails. */
static int take_step(struct module *module, enum tw_watch_step step)
{
	int result = ioctl(module->control, TW_IOC_PREPARE_WATCHES, (long)step);

	if (result < 0)
		module_report_refusal(module, "cannot start the script");
	return result;
}

static bool time_syscalls(struct module *module)
{
	if (take_step(module, TW_WATCHES_TIME_SYSCALLS) < 0)
		return false;
	for (int round = 0; round < TW_COST_ROUNDS; round++) {
		take_step(module, TW_WATCHES_MARK);
		take_step(module, TW_WATCHES_MARK);
		syscall(TW_COST_SYSCALL);
		take_step(module, TW_WATCHES_MARK);
	}
	if (take_step(module, TW_WATCHES_HOOK_SYSCALLS) < 0)
		return false;
	for (int round = 0; round < 2 * TW_COST_ROUNDS; round++)
		syscall(TW_COST_SYSCALL);
	return true;
}

static bool time_uprobes(struct module *module)
{
	int file CLEANUP(close_fd) = take_step(module, TW_WATCHES_TIME_UPROBES);
	void *code;

	if (file < 0)
		return false;
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
	if (code == MAP_FAILED)
		return complain("cannot map the code that measures a user probe's cost: %s",
				strerror(errno));
	for (int round = 0; round < TW_COST_ROUNDS; round++)
		((void (*)(void))code)();
	munmap(code, 1);
	return true;
}

static bool prepare_watches(struct module *module)
{
	int wanted = take_step(module, TW_WATCHES_OPEN);

	return wanted >= 0 &&
	       (!(wanted >> TW_WATCHES_TIME_SYSCALLS & 1) || time_syscalls(module)) &&
	       (!(wanted >> TW_WATCHES_TIME_UPROBES & 1) || time_uprobes(module)) &&
	       take_step(module, TW_WATCHES_FINISH) >= 0;
}

bool pmu_events_prepare(struct module *module)
{
	return supply_codes(module) &&
	       (!metadata_get(&module->metadata, "watches") || prepare_watches(module));
}
