/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From what -r says to a kernel's build tree and root. */
#ifndef TW_TARGET_SEARCH_H
#define TW_TARGET_SEARCH_H

#include "target/kernel.h"

/* Sets the release, the root and, if there is one, the build directory. False after a complaint. */
bool kernel_search(struct kernel *kernel, const struct kernel_choice *choice);

#endif
