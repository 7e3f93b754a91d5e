/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How to run make and the compiler for a kernel, which may be another architecture's. */
#ifndef TW_TARGET_TOOLCHAIN_H
#define TW_TARGET_TOOLCHAIN_H

#include "target/kernel.h"

/* Makes the goal in an external module's folder. The user's -B overrides the settings. */
struct strings toolchain_make(const struct kernel *kernel, const char *folder, const char *goal,
			      const struct strings *settings);

/* A struct child's prepare() for that command. */
void toolchain_clean_environment(void *unused);

/* The compiler for programs that run on the kernel. */
const char *toolchain_user_compiler(const struct kernel *kernel);

#endif
