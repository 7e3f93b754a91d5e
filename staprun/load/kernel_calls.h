/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The three things that staprun needs root for. These complain when they fail. */
#ifndef TW_STAPRUN_LOAD_KERNEL_CALLS_H
#define TW_STAPRUN_LOAD_KERNEL_CALLS_H

#include "common/module_file.h"

/* Loads what it needs, and then @image, which is renamed if it is unsigned and its name is taken. */
bool kernel_load(struct arena *arena, struct strbuf *image, const char *path);

/* A descriptor for the module's control file, or -1. */
int kernel_open_control(struct arena *arena, const char *name);
bool kernel_unload(const char *name);

const char *control_path(struct arena *arena, const char *name);

/* Gives an unsigned module a name that no other has. */
bool rename_uniquely(struct arena *arena, struct strbuf *image);

#endif
