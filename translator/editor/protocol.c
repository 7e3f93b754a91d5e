// SPDX-License-Identifier: GPL-2.0-or-later
#include "editor/protocol.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/file.h"
#include "runtime/shared/escape.h"

#define LENGTH_HEADER "Content-Length:"

struct json_object *json_of_pairs(const void *const *pairs)
{
	struct json_object *object = json_object_new_object();

	for (; *pairs; pairs += 2)
		json_object_object_add(object, pairs[0], (struct json_object *)pairs[1]);
	return object;
}

struct json_object *json_text(const char *text)
{
	const char *end = text + strlen(text);
	STRBUF(clean);

	while (text < end) {
		unsigned code;
		int length = *text & 0x80 ? tw_decode_utf8((const unsigned char *)text, end - text,
							   &code) :
					    1;

		strbuf_add(&clean, length ? text : "\ufffd",
			   length ? (size_t)length : strlen("\ufffd"));
		text += length ?: 1;
	}
	return json_object_new_string(strbuf_text(&clean));
}

void json_release(struct json_object **value)
{
	json_object_put(*value);
}

struct json_object *json_at(struct json_object *root, const char *pointer, enum json_type type)
{
	struct json_object *found = NULL;

	return root && !json_pointer_get(root, pointer, &found) &&
			       json_object_is_type(found, type) ?
		       found :
		       NULL;
}

/* Whatever comes before a length is passed over, so a broken message costs only itself. */
static bool read_headers(FILE *input, long long *length)
{
	char line[1024];

	for (*length = -1; fgets(line, sizeof(line), input);) {
		const char *header = strcasestr(line, LENGTH_HEADER);

		if (header)
			*length = MAX(strtoll(header + strlen(LENGTH_HEADER), NULL, 10), 0);
		else if (*length >= 0 && !line[strspn(line, "\r\n")])
			return true;
	}
	return false;
}

bool message_read(FILE *input, struct json_object **message)
{
	char piece[65536];
	long long length;
	STRBUF(body);

	if (!read_headers(input, &length))
		return false;
	for (long long left = length; left > 0;) {
		size_t got = fread(piece, 1, MIN((size_t)left, sizeof(piece)), input);

		if (!got)
			return false;
		if ((size_t)length <= MESSAGE_SIZE_MAX)
			strbuf_add(&body, piece, got);
		left -= (long long)got;
	}
	*message = json_tokener_parse(strbuf_text(&body));
	return true;
}

void message_write(int output, struct json_object *message)
{
	const char *body = json_object_to_json_string_ext(message, JSON_C_TO_STRING_NOSLASHESCAPE);
	STRBUF(framed);

	strbuf_printf(&framed, LENGTH_HEADER " %zu\r\n\r\n%s", strlen(body), body);
	fd_write_all(output, framed.data, framed.length);
}

static bool ends_line(const char *at)
{
	return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static int units_of(unsigned char byte)
{
	return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xf0 ? 2 : 1;
}

size_t offset_of_position(const char *text, struct json_object *position)
{
	int line = json_object_get_int(json_at(position, "/line", json_type_int));
	int column = json_object_get_int(json_at(position, "/character", json_type_int));
	const char *at = text;

	for (; *at && line > 0; at++)
		line -= ends_line(at);
	for (; *at && *at != '\n' && *at != '\r' && (column > 0 || !units_of(*at)); at++)
		column -= units_of(*at);
	return at - text;
}

static struct json_object *position_of_offset(const char *text, size_t offset)
{
	int line = 0, column = 0;

	for (const char *at = text; at < text + offset && *at; at++) {
		line += ends_line(at);
		column = ends_line(at) ? 0 : column + units_of(*at);
	}
	return JSON("line", json_object_new_int(line), "character", json_object_new_int(column));
}

struct json_object *range_of_offsets(const char *text, size_t start, size_t end)
{
	return JSON("start", position_of_offset(text, start), "end", position_of_offset(text, end));
}

const char *path_of_uri(struct arena *arena, const char *uri)
{
	STRBUF(path);

	for (const char *at = uri + (starts_with(uri, "file://") ? strlen("file://") : 0); *at;
	     at++) {
		bool is_escape = *at == '%' && isxdigit((unsigned char)at[1]) &&
				 isxdigit((unsigned char)at[2]);

		strbuf_putc(&path,
			    is_escape ? (int)strtol((char[]){ at[1], at[2], 0 }, NULL, 16) : *at);
		at += 2L * is_escape;
	}
	return strbuf_finish(&path, arena);
}

const char *uri_of_path(struct arena *arena, const char *path)
{
	STRBUF(uri);

	strbuf_puts(&uri, "file://");
	for (const char *at = path_resolve(arena, path) ?: path; *at; at++)
		strbuf_printf(&uri,
			      isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
			      (unsigned char)*at);
	return strbuf_finish(&uri, arena);
}
