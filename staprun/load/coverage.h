/* SPDX-License-Identifier: GPL-2.0-or-later */
/* staprun --covers: whether a module or a bundle will run on the kernels that this host can boot. */
#ifndef TW_STAPRUN_LOAD_COVERAGE_H
#define TW_STAPRUN_LOAD_COVERAGE_H

#include "common/vec.h"

/* Prints a line for @release, or with "" for each installed kernel. Returns whether all are covered. */
bool coverage_print(struct arena *arena, const char *name, const char *release);

#endif
