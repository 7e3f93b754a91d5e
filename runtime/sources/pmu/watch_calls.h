/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The side of a watch that handlers call; watch.h declares the functions. */
#ifndef TW_SOURCES_PMU_WATCH_CALLS_H
#define TW_SOURCES_PMU_WATCH_CALLS_H

#include "watch_state.h"

#endif
