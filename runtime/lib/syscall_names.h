/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls' names and numbers, in the current process's convention. Any context. */
#ifndef TW_LIB_SYSCALL_NAMES_H
#define TW_LIB_SYSCALL_NAMES_H

/* "", and -1, for what the table lacks. */
const char *tw_syscall_name_of(long number);
long tw_syscall_number_of(const char *name);

/* The call that the current task is in; negative if it entered the kernel otherwise. */
long tw_syscall_current_number(void);

#endif
