/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a module, checking that it fits this kernel, loading and unloading it. */
#ifndef TW_STAPRUN_LOAD_LOADER_H
#define TW_STAPRUN_LOAD_LOADER_H

#include "common/module_file.h"

struct module {
	struct arena *arena;
	const char *path;
	struct strbuf image;
	struct metadata metadata;
	const char *name; /* as it is loaded; NULL until then */
	int control; /* its control file */
};

/* From a module's file or a bundle, or from stap --remote. module_close() is always needed. */
bool module_read(struct module *module, struct arena *arena, const char *path);
bool module_receive(struct module *module, struct arena *arena);
bool module_load(struct module *module);

/* Unloads it, if it was loaded. */
bool module_close(struct module *module);

/* Makes a request of runtime/shared/abi.h. On failure it says why, starting with @what. */
bool module_request(struct module *module, unsigned long request, void *argument, const char *what);
bool module_report_refusal(struct module *module,
			   const char *what); /* of the request that has just failed */

#endif
