/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a handler finds what DWARF places in a program: these are the calls of its struct code_file. */
#ifndef TW_PROBES_PROCESS_ADDRESSES_H
#define TW_PROBES_PROCESS_ADDRESSES_H

#include "lower/code_site.h"

struct node *program_address(struct probe_context *context, const struct code_file *code,
			     const struct site *site, const struct token *at, uint64_t address);
struct node *program_thread_address(struct probe_context *context, const struct code_file *code,
				    const struct site *site, const struct token *at,
				    uint64_t offset);
struct node *program_entry_register(struct probe_context *context, const struct site *site,
				    const struct token *at, unsigned offset);

/* What a thread's own variables are found from: %fs on x86-64. */
struct node *thread_pointer(struct arena *arena, const struct token *at);

#endif
