/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file of words that a person typed: the rc file, options, or a list of hosts. */
#ifndef TW_COMMON_WORD_FILE_H
#define TW_COMMON_WORD_FILE_H

#include "common/vec.h"

enum comment_start { COMMENT_BETWEEN_WORDS, COMMENT_ANYWHERE };

/*
 * Adds its words. Quotes and backslashes are the shell's, but nothing is expanded and no quote passes
 * a line's end. False, with a message, if it cannot be read.
 */
bool word_file_read(struct arena *arena, const char *path, enum comment_start comments,
		    struct strings *words);

#define OPTIONS_FILE_HELP "read more of the command line; -FILE may be missing"

/* Puts the words of each --options=FILE in its place. */
bool options_files_expand(struct arena *arena, struct strings *words);

#endif
