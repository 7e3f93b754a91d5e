/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --cpu and --cgroup. */
#ifndef TW_STAPRUN_SCOPE_H
#define TW_STAPRUN_SCOPE_H

#include "staprun/load/loader.h"
#include "staprun/options.h"

/* Tells a module that is set up, and has not started, which events to leave out. */
bool scope_apply(const struct run_options *options, struct module *module);

#endif
