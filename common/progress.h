/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells someone at a terminal that a long wait is not a hang. */
#ifndef TW_COMMON_PROGRESS_H
#define TW_COMMON_PROGRESS_H

#include "common/child.h"

/* Until child_kill(), a child prints a line after two seconds, and then every five. */
struct child progress_start(const char *doing);

#endif
