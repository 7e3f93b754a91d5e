/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of the kernel's stack generated code may take. */
#ifndef TW_SHARED_SCRIPT_STACK_H
#define TW_SHARED_SCRIPT_STACK_H

/* A handler and its calls, as far as they go with no check of the stack. stap refuses more. */
#define TW_SCRIPT_STACK_MAX 4096L
#define TW_UNCHECKED_CALLS_MAX 6

/* It holds one long: the bytes that this script takes. */
#define TW_STACK_USE_SECTION ".tw_stack_use"

#endif
