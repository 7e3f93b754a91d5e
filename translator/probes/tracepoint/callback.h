/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Callbacks with a tracepoint's own type, for kernels that check the types of indirect calls. */
#ifndef TW_PROBES_TRACEPOINT_CALLBACK_H
#define TW_PROBES_TRACEPOINT_CALLBACK_H

#include "lower/provider.h"

/* Gives @site one if the kernel needs it. False if the tracepoint's type is not known. */
bool tracepoint_add_callback(struct probe_context *context, struct site *site,
			     struct kernel_module *module, const char *name);

#endif
