/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for the addresses in a recorded stack, from the running system. */
#ifndef TW_RECORDING_STACK_SYMBOLS_H
#define TW_RECORDING_STACK_SYMBOLS_H

#include "common/table.h"

#define STACK_KEY_SIZE 32
#define PLACE_OWNER (~0U) /* in the key of a name that has its offset */

/* Reads the next word of @text that is a 0x number. */
bool stack_next_address(const char **text, uint64_t *address);

/* Writes "PROCESS ADDRESS", and returns it. */
const char *stack_symbol_key(char key[STACK_KEY_SIZE], unsigned process, uint64_t address);

static inline bool address_is_kernels(uint64_t address)
{
	return address >> 63;
}

struct stack_symbols *stack_symbols_open(void);

/* The function's name until the next call, or NULL. A process must still be running. */
const char *stack_symbols_find(struct stack_symbols *symbols, unsigned process, uint64_t address);

/* As the kernel's %pS; or NULL. */
const char *stack_symbols_place(const struct stack_symbols *symbols, struct arena *arena,
				uint64_t address);
void stack_symbols_close(struct stack_symbols *symbols);

#endif
