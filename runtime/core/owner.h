/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who looks after this module, for other stapruns to read in TW_OWNER_PARAMETER. Process context. */
#ifndef TW_CORE_OWNER_H
#define TW_CORE_OWNER_H

#include <linux/types.h>

/* The current process does from now on. If it ends first, the module is an orphan. */
void tw_owner_take(void);

/* Whether the script runs on with no staprun, on purpose. */
void tw_owner_set_detached(bool detached);

void tw_owner_release(void);

#endif
