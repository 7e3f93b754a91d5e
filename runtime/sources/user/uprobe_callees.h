/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script includes in place of uprobe.h if a site has callers, which takes the unwinder. */
#ifndef TW_SOURCES_USER_UPROBE_CALLEES_H
#define TW_SOURCES_USER_UPROBE_CALLEES_H

#include "uprobe.h"
#include "user/stack.h"

#ifdef STAP_CALLEE_MATCHALL
int tw_uprobe_ignores_callers = 1;
#endif

#endif
