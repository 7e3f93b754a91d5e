/* SPDX-License-Identifier: GPL-2.0-or-later */
/* staprun -D. */
#ifndef TW_STAPRUN_DAEMON_H
#define TW_STAPRUN_DAEMON_H

#include <stdbool.h>

/* Returns in a child. The parent ends when the child announces itself, or with its status. */
bool daemon_start(void);

/* The script is running: prints our pid and leaves the terminal. Does nothing without -D. */
void daemon_announce(void);

#endif
