/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a symbol's name says about its code. */
#ifndef TW_PROBES_PROCESS_SYMBOLS_H
#define TW_PROBES_PROCESS_SYMBOLS_H

#include "flow/flow.h"
#include "probes/process/program.h"

/* The name that @pattern knows the symbol by; NULL if it does not match, or is no function's entry. */
const char *matching_name(struct arena *arena, const char *pattern, const char *symbol);

/* If @symbol is a C++ thunk's: that of its function, and in @thunk what it does. Else NULL. */
const char *thunk_target(struct arena *arena, const char *symbol, struct thunk *thunk);

/* Whether the code at @address only passes its calls on to another form of the same function. */
bool passes_calls_on(struct program_file *file, const struct flow *flow, uint64_t address);

/* Whether the compiler has made the function at @address from another, with other arguments. */
bool is_changed_clone(struct program_file *file, uint64_t address);

/* The name of another function whose calls run the code at @address too; or NULL. */
const char *code_sharer(struct probe_context *context, struct program_file *file, const char *name,
			uint64_t address, bool is_ifunc);

#endif
