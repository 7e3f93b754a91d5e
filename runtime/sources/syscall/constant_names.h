/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lists that constants.c reads. */
#ifndef TW_SOURCES_SYSCALL_CONSTANT_NAMES_H
#define TW_SOURCES_SYSCALL_CONSTANT_NAMES_H

#include "shared/syscall_kind.h"

/* It applies if the bits in @mask have @value, and no row before it has used them. */
struct tw_constant {
	unsigned int value, mask;
	const char *name;
};

/* For each kind, NULL or a list that ends with an empty row. */
extern const struct tw_constant *const tw_syscall_constants[TW_KIND_COUNT];

#endif
