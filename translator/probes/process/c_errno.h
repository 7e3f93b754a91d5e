/* SPDX-License-Identifier: GPL-2.0-or-later */
/* @errno: the C library's errno in the current thread. It takes only the library's symbols. */
#ifndef TW_PROBES_PROCESS_C_ERRNO_H
#define TW_PROBES_PROCESS_C_ERRNO_H

#include "lower/lower.h"

bool locate_errno(struct lowering *lowering, struct node *node, struct place *place);

#endif
