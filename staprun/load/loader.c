// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/loader.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "common/bundle.h"
#include "common/file.h"
#include "runtime/shared/abi.h"
#include "staprun/load/broker.h"
#include "staprun/load/host.h"
#include "staprun/load/piped.h"

static bool read_metadata(struct module *module)
{
	const char *problem =
		module_file_metadata(module->arena, &module->image, &module->metadata);

	return !problem || complain("cannot run %s: %s", module->path, problem);
}

bool module_read(struct module *module, struct arena *arena, const char *path)
{
	*module = (struct module){ .arena = arena, .path = path, .control = -1 };
	if (!file_read(path, &module->image))
		return complain("cannot read %s: %s", path, strerror(errno));
	if (is_bundle(&module->image) && !host_pick_from_bundle(arena, path, &module->image))
		return false;
	return read_metadata(module);
}

bool module_receive(struct module *module, struct arena *arena)
{
	*module = (struct module){ .arena = arena, .path = "the module", .control = -1 };
	return piped_receive(&module->image) && read_metadata(module);
}

bool module_load(struct module *module)
{
	if (!broker_load(module->arena, &module->image, module->path))
		return false;
	module->name = module_file_name(&module->image);
	module->control = broker_open_control(module->arena, module->name);
	return module->control >= 0;
}

bool module_close(struct module *module)
{
	bool unloaded;

	close_fd(&module->control);
	unloaded = !module->name || broker_unload(module->name);
	module->name = NULL;
	strbuf_deinit(&module->image);
	return unloaded;
}

bool module_request(struct module *module, unsigned long request, void *argument, const char *what)
{
	return ioctl(module->control, request, argument) == 0 ||
	       module_report_refusal(module, what);
}

bool module_report_refusal(struct module *module, const char *what)
{
	struct tw_status status = {};
	int error = errno;

	ioctl(module->control, TW_IOC_STATUS, &status);
	return complain("%s: %s", what, status.refusal[0] ? status.refusal : strerror(error));
}
