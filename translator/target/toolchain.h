/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How to run make and the compiler for a kernel, which may be another architecture's. */
#ifndef TW_TARGET_TOOLCHAIN_H
#define TW_TARGET_TOOLCHAIN_H

#include "common/child.h"
#include "target/kernel.h"

/* Makes the goal in an external module's folder. The user's -B overrides the settings. */
struct strings toolchain_make(const struct kernel *kernel, const char *folder, const char *goal,
			      const struct strings *settings);

/*
 * A build tool that keeps its temporary files in @folder, and its output in "log" there. Once it
 * has been waited for, even after Ctrl-C, nothing writes to the folder and it can be removed.
 */
struct child toolchain_child(const struct kernel *kernel, const char *folder,
			     const struct strings *argv);

/* The compiler for programs that run on the kernel. */
const char *toolchain_user_compiler(const struct kernel *kernel);

/* The compiler that kbuild will call, and the linker if that is packaged apart. */
struct strings toolchain_programs(const struct kernel *kernel);

/* A program's path, from the folder "toolchain" in the kernel's root or else from $PATH; or NULL. */
const char *toolchain_find(const struct kernel *kernel, const char *program);

#endif
