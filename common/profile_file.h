/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile's output file becomes what its name asks for. */
#ifndef TW_COMMON_PROFILE_FILE_H
#define TW_COMMON_PROFILE_FILE_H

#include "common/module_file.h"

/* @path has what a module with @metadata printed. On failure it complains, and the text stays there. */
bool profile_file_finish(struct arena *arena, const struct metadata *metadata, const char *path);

#endif
