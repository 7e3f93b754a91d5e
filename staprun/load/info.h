/* SPDX-License-Identifier: GPL-2.0-or-later */
/* staprun --info: what a module or a bundle holds. */
#ifndef TW_STAPRUN_LOAD_INFO_H
#define TW_STAPRUN_LOAD_INFO_H

#include "common/arena.h"

bool info_print(struct arena *arena, const char *path);

#endif
