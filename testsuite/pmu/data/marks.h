/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls that no kernel has, for scripts to see on the sys_enter tracepoint. */
#ifndef TW_TESTSUITE_PMU_DATA_MARKS_H
#define TW_TESTSUITE_PMU_DATA_MARKS_H

#include <unistd.h>

enum { MARK_NOTHING = 999, MARK_START, MARK_STOP };

#endif
