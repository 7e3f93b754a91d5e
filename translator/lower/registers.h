/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Registers by their DWARF numbers. */
#ifndef TW_LOWER_REGISTERS_H
#define TW_LOWER_REGISTERS_H

#include "lower/provider.h"

/* The register's offset in struct pt_regs; -1 if that does not hold it. @machine is ELF's. */
int dwarf_register_offset(unsigned machine, uint64_t number);
unsigned arch_machine(const struct arch *arch);

/* What reads, and in guru mode writes, the register at @offset in a hook that passes registers. */
struct node *event_register(struct probe_context *context, const struct token *at, unsigned offset);

#define X86_64_XMM0 17
#define X86_32_XMM0 21

/* In a program's probe: the low 64 bits of the SSE register with this DWARF number; else NULL. */
struct node *event_float_register(struct probe_context *context, const struct token *at,
				  unsigned machine, uint64_t number);

#endif
