/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probed code's registers. */
#ifndef TW_LOWER_REGISTERS_H
#define TW_LOWER_REGISTERS_H

#include "lower/provider.h"

/* What reads, and in guru mode writes, the register at @offset in a hook that passes registers. */
struct node *event_register(struct probe_context *context, const struct token *at, unsigned offset);

/* In a program's probe: the low 64 bits of one of those that its instruction set lets us read. */
struct node *event_float_register(struct probe_context *context, const struct token *at,
				  unsigned index);

#endif
