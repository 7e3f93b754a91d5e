/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the DWARF of the kernel and of its modules. */
#ifndef TW_DEBUGINFO_KERNEL_DWARF_H
#define TW_DEBUGINFO_KERNEL_DWARF_H

#include "debuginfo/dwarf.h"

/*
 * The DWARF of @module, or with NULL of the kernel; never that of another build. It is downloaded
 * only if it is @needed. NULL if there is none, and *why_not says what to do about that.
 */
struct dwarf_file *kernel_dwarf(struct debuginfo *info, struct kernel_module *module, bool needed,
				const char **why_not);

/* The name of the Debian or Ubuntu package that has it. */
const char *kernel_debug_package(const struct kernel *kernel);

/* Compiles headers, given as "<a.h><b.h>" or "kernel<linux/a.h>", for their types. */
struct dwarf_file *header_dwarf(struct debuginfo *info, const char *headers, const char **why_not);

#endif
