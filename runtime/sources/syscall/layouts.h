/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls whose command says what their other arguments are. */
#ifndef TW_SOURCES_SYSCALL_LAYOUTS_H
#define TW_SOURCES_SYSCALL_LAYOUTS_H

#include "shared/syscall_kind.h"

/* The kinds of the arguments after a command of that @kind, or NULL if they are as the table has them. */
const unsigned char *tw_syscall_layout(enum tw_syscall_kind kind, unsigned int command);

#endif
