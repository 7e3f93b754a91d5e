/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory of the script's globals. Process context, before any handler runs. */
#ifndef TW_CORE_GLOBALS_H
#define TW_CORE_GLOBALS_H

#include "shared/abi.h"

int tw_globals_allocate(void);
int tw_globals_assign(const struct tw_assignment *assignment);

#endif
