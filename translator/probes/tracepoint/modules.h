/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tracepoints that loadable modules define. */
#ifndef TW_PROBES_TRACEPOINT_MODULES_H
#define TW_PROBES_TRACEPOINT_MODULES_H

#include "debuginfo/module.h"

/* Lines of "module system:name". Reading every installed module is slow, so that list is cached. */
struct strings module_tracepoints(struct debuginfo *info, const struct kernel_module *module);
struct strings installed_module_tracepoints(struct debuginfo *info);

/* From each of its tracepoints that has an event, to the format. */
struct table module_event_formats(struct arena *arena, const struct kernel_module *module);

#endif
