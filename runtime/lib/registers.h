/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probed code's registers and arguments, by name and number. Each raises an error if there are none. */
#ifndef TW_LIB_REGISTERS_H
#define TW_LIB_REGISTERS_H

#include "script/context.h"

long tw_register_named(struct tw_context *c, const char *name, _Bool is_signed);

/* Arguments count from 1. A @size of 0 is the probed code's long. C that calls these needs the tags "run_state" and "arguments". */
long tw_argument_numbered(struct tw_context *c, long number, long size, _Bool is_signed);
void tw_argument_numbered_set(struct tw_context *c, long number, long value);

/* How many arguments are in registers, for the rest of this handler. */
void tw_regparm_set(struct tw_context *c, long count);

long tw_result_value(struct tw_context *c);

/* To a string, or with NULL to the output. */
void tw_registers_write(struct tw_context *c, char *to);

#endif
