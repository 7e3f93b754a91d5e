/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running kernel, and the module that fits it. Those that check complain of a failure. */
#ifndef TW_STAPRUN_LOAD_HOST_H
#define TW_STAPRUN_LOAD_HOST_H

#include "common/module_file.h"

bool host_takes_modules(struct arena *arena);
bool host_fits(struct arena *arena, const struct metadata *metadata, const char *path);

/* Warns of each switch of the kernel's that silences the module's probes; returns whether one does. */
bool host_silences_probes(struct arena *arena, const struct metadata *metadata);

/* Replaces @image with the bundle's module for this kernel, or lists what the bundle has. */
bool host_pick_from_bundle(struct arena *arena, const char *path, struct strbuf *image);

/* The file that a command line's MODULE stands for: a path, or the name of an installed module. */
const char *host_find_module(struct arena *arena, const char *name,
			     const char *release); /* NULL: the running one */

#endif
