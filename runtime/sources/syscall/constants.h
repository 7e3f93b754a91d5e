/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the flags and commands that system calls take: those that SystemTap shows. */
#ifndef TW_SOURCES_SYSCALL_CONSTANTS_H
#define TW_SOURCES_SYSCALL_CONSTANTS_H

#include "writing.h"

/* Names what it can, and gives the rest as a number. */
void tw_text_constants(struct tw_text *text, enum tw_syscall_kind kind, long value);

#endif
