// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/output/flight.h"

#include <stdio.h>
#include <sys/ioctl.h>

#include "recording/layout.h"

static bool hand_over(struct module *module)
{
	struct tw_handover handover;
	STRBUF(note);

	vec_for_each(item, &module->metadata)
		metadata_put(&note, item.key, item.value);
	handover = (struct tw_handover){ .address = (uintptr_t)note.data, .size = note.length };
	return module_request(module, TW_IOC_DETACH, &handover, "cannot detach");
}

bool flight_read_handover(struct module *module, struct tw_setup *setup)
{
	struct tw_handover handover = {};
	const char *problem;
	char *note;

	if (!module_request(module, TW_IOC_READ_HANDOVER, &handover, "cannot attach"))
		return false;
	note = arena_alloc(module->arena, handover.size);
	handover.address = (uintptr_t)note;
	if (!module_request(module, TW_IOC_READ_HANDOVER, &handover, "cannot attach"))
		return false;
	*setup = (struct tw_setup){ .ring_size = handover.ring_size,
				    .ring_count = handover.ring_count };
	problem = metadata_parse(module->arena, note, handover.size, &module->metadata);
	return !problem || complain("cannot attach to %s: %s", module->path, problem);
}

bool flight_start(struct relay *relay, const struct output_options *options)
{
	struct module *module = relay->module;

	if (!options->attach) {
		if ((options->load_only && !hand_over(module)) || !relay_start(relay, false) ||
		    !module_request(module, TW_IOC_START, NULL, "cannot start the script"))
			return false;
		relay_note_start(relay);
		return true;
	}
	if (!module_request(module, TW_IOC_ATTACH, NULL, "cannot attach"))
		return false;
	/* Only now is it ours to unload. */
	module->name = module->path;
	return relay_start(relay, true);
}

bool flight_detach(struct relay *relay, const struct output_options *options)
{
	struct module *module = relay->module;
	bool detached = options->load_only || hand_over(module);
	bool written = relay_finish(relay);

	if (!detached)
		return false;
	fprintf(stderr, "Detached from the module. To attach again, run \"staprun -A %s\"\n",
		module->name);
	module->name = NULL;
	return written;
}

bool flight_stop_holding(struct relay *relay)
{
	return !atomic_exchange(&relay->holding, false) ||
	       module_request(relay->module, TW_IOC_ATTACH, NULL, "cannot stop the script");
}
