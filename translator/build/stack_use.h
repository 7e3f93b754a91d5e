/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of the kernel's stack a script's own code takes, which only its compiler knows. */
#ifndef TW_BUILD_STACK_USE_H
#define TW_BUILD_STACK_USE_H

#include "build/build.h"

/* Writes it into @module; or complains, if a handler could take more than the gate keeps free for it. */
bool stack_use_record(const struct build *build, struct strbuf *module);

#endif
