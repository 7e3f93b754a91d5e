/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A return probe replaces the return address on the stack, which some code cannot bear. */
#ifndef TW_PROBES_PROCESS_RETURNS_H
#define TW_PROBES_PROCESS_RETURNS_H

#include "probes/process/program.h"

/* Why no return in the file can be probed; or NULL. It may record a warning at @at. */
const char *file_refuses_returns(struct probe_context *context, struct program_file *file,
				 const struct token *at);

/* The same for one function. */
const char *function_refuses_return(const struct program_file *file, const char *name,
				    uint64_t address);

#endif
