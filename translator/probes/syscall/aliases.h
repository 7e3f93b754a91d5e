/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The syscall.* aliases, written from the table when a script first names one. */
#ifndef TW_PROBES_SYSCALL_ALIASES_H
#define TW_PROBES_SYSCALL_ALIASES_H

#include "arch/arch.h"

/* Whether these aliases start with @name: syscall, nd_syscall or tp_syscall. */
bool is_syscall_alias_root(const char *name);

/*
 * Their text. A call that another's alias covers, as syscall.pipe covers pipe2, has its own among
 * the @synonyms, which wildcards must leave out so that no call is reported twice. So have the
 * aliases for 32-bit processes alone, such as syscall.compat_execve.
 */
const char *syscall_aliases(struct arena *arena, const char *root, const struct arch *arch,
			    bool synonyms);

#endif
