/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of a -c command, read as the shell would. Nothing is run. */
#ifndef TW_COMMON_COMMAND_LINE_H
#define TW_COMMON_COMMAND_LINE_H

#include "common/vec.h"

/* With quotes removed and variables expanded; none if only a shell can run it. */
struct strings command_words(struct arena *arena, const char *text);

/* The name of the first program that it runs; NULL if @text is NULL or names none. */
const char *command_program(struct arena *arena, const char *text);

#endif
