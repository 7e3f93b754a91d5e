/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text from the traced system, made safe. A byte that a format cannot hold is spelled \xNN. */
#ifndef TW_RECORDING_CONVERT_ESCAPE_H
#define TW_RECORDING_CONVERT_ESCAPE_H

#include <stdio.h>

#include "common/strbuf.h"

/* Adds valid UTF-8 with no NUL. */
void add_as_utf8(struct strbuf *out, const char *text, size_t length);

/* A string in quotes, which is also safe inside a page's script. */
void write_json_string(FILE *out, const char *text, size_t length);
void write_json_text(FILE *out, const char *text);

/* For the text or an attribute of an HTML or SVG element. */
void write_markup(FILE *out, const char *text);

/* Copies a file of the installed viewer folder, or complains. */
bool write_viewer_file(FILE *out, struct arena *arena, const char *name);

#endif
