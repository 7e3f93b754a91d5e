/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Language Server Protocol's framing, and its ways to name a file and a place in one. */
#ifndef TW_EDITOR_PROTOCOL_H
#define TW_EDITOR_PROTOCOL_H

#include <json.h>
#include <stdio.h>

#include "common/strbuf.h"

#define MESSAGE_SIZE_MAX ((size_t)64 << 20)

/* An object, from names and values by turns. It takes the values over. */
#define JSON(...) json_of_pairs((const void *[]){ __VA_ARGS__, NULL })
struct json_object *json_of_pairs(const void *const *pairs);

/* Bytes that are not UTF-8 become U+FFFD. */
struct json_object *json_text(const char *text);

/* For CLEANUP(). */
void json_release(struct json_object **value);

/* What a pointer such as "/params/position" leads to, if it has that type; else NULL. */
struct json_object *json_at(struct json_object *root, const char *pointer, enum json_type type);

/* Returns false at the end of the input. @message is NULL if what came is not JSON, or is too long. */
bool message_read(FILE *input, struct json_object **message);
void message_write(int output, struct json_object *message);

/* Columns count UTF-16 units. A place past the end of its line or text stands for that end. */
size_t offset_of_position(const char *text, struct json_object *position);
struct json_object *range_of_offsets(const char *text, size_t start, size_t end);

const char *path_of_uri(struct arena *arena, const char *uri);
const char *uri_of_path(struct arena *arena, const char *path);

#endif
