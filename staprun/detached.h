/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loaded modules that have no staprun. */
#ifndef TW_STAPRUN_DETACHED_H
#define TW_STAPRUN_DETACHED_H

#include "staprun/options.h"

/* Unloads those whose staprun was killed. Their probes went with it. */
void detached_clear_orphans(struct arena *arena);

/* -A and -d. */
bool detached_run(const struct run_options *options, struct arena *arena);

#endif
