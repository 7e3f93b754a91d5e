/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signals that ask a program to end. They are blocked and read, so that it can clean up. */
#ifndef TW_COMMON_SIGNALS_H
#define TW_COMMON_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Blocks them, and SIGCHLD, and returns the set. */
sigset_t block_ending_signals(void);
bool ending_signal_is_pending(void);

#endif
