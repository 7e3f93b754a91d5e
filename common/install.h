/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where Tapwright's own files are, in a build tree or an installation, wherever it was moved. */
#ifndef TW_COMMON_INSTALL_H
#define TW_COMMON_INSTALL_H

#include "common/arena.h"

/* The folder that holds runtime/ and tapsets/. */
const char *install_data_directory(struct arena *arena);

/* The path of a program that is installed beside the running one. */
const char *install_program(struct arena *arena, const char *name);

#endif
