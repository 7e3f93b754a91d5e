/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the translator knows about each processor architecture. */
#ifndef TW_ARCH_ARCH_H
#define TW_ARCH_ARCH_H

#include "common/util.h"

#define ARCH_ARGUMENT_REGISTERS_MAX 8

struct arch {
	const char *name; /* as scripts test it */
	const char *machine; /* as uname and QEMU call it */
	const char *kbuild_name;
	const char *config_option;
	/* Offsets in struct pt_regs. */
	unsigned argument_registers[ARCH_ARGUMENT_REGISTERS_MAX];
	unsigned argument_register_count;
	unsigned return_register;
	unsigned stack_register;
	unsigned stack_arguments_offset; /* from the stack pointer, at a function's entry */
};

/* Takes any of its names; NULL if it is not supported. */
const struct arch *arch_find(const char *name);
const struct arch *arch_at(size_t index);
const struct arch *arch_of_host(void);

#endif
