/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's own build system, and the build directory that it works in. */
#ifndef TW_BUILD_KBUILD_H
#define TW_BUILD_KBUILD_H

#include "build/units.h"

/* Holds what kbuild does to an object after compiling it, with this file's name for the object's. */
#define LATER_STEP_FILE SCRIPT_STEM ".later"

const char *build_path(const struct build *build, const char *format, ...) PRINTF_LIKE(2, 3);

/* What we tell kbuild for every module, as part of a cache key. */
const char *kbuild_settings(void);

/* Writes the sources and the makefile. */
bool kbuild_prepare(struct build *build, const struct build_units *units);
bool kbuild_run(struct build *build);

/* Has kbuild compile @text, in a directory that it makes. Only the log says how that went. */
bool kbuild_try(struct build *build, const char *text);

/* What the build's tools said. */
const char *kbuild_log(const struct build *build);

/* Tells the user what the build's tools said, and returns false. */
bool kbuild_report_failure(struct build *build);

/* Says on a terminal that something slow has begun. */
void kbuild_show_progress(const struct build *build, const char *what);

#endif
