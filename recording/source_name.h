/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a symbol to the name that its author wrote. */
#ifndef TW_RECORDING_SOURCE_NAME_H
#define TW_RECORDING_SOURCE_NAME_H

#include "common/arena.h"

/* Demangled, without parameters, and without what a compiler adds for a copy or a part. */
char *source_name(struct arena *arena, const char *symbol);

#endif
