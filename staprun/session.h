/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script's run, from its set-up to its last report. */
#ifndef TW_STAPRUN_SESSION_H
#define TW_STAPRUN_SESSION_H

#include "staprun/command.h"
#include "staprun/load/loader.h"
#include "staprun/options.h"

/* The module is loaded, and the ending signals are blocked. Returns whether all went well. */
bool session_run(const struct run_options *options, struct module *module, struct command *command);

#endif
