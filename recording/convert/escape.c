// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/escape.h"

#include <errno.h>

#include "common/file.h"
#include "common/install.h"

/* The length of the character at @text, or 0 if it is not one that both UTF-8 and XML allow. */
static size_t character_length(const char *text, size_t room)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char first = text[0];
	size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
	uint32_t code = first & (0x7f >> length);

	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4 || length > room)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || code >> 11 == 0x1b || code >> 1 == 0x7fff)
		return 0;
	return length;
}

void add_as_utf8(struct strbuf *out, const char *text, size_t length)
{
	const char *end = text + length, *plain = text;

	while (text < end) {
		size_t size = *text ? character_length(text, end - text) : 0;

		if (!size) {
			strbuf_add(out, plain, text - plain);
			strbuf_printf(out, "\\x%02x", (unsigned char)*text);
			plain = text + 1;
		}
		text += size ?: 1;
	}
	strbuf_add(out, plain, end - plain);
}

void write_json_string(FILE *out, const char *text, size_t length)
{
	putc_unlocked('"', out);
	for (const char *end = text + length; text < end;) {
		size_t size = character_length(text, end - text);
		unsigned char byte = *text;

		if (!size)
			fprintf(out, "\\\\x%02x", byte);
		else if (byte == '"' || byte == '\\' || byte == '\n')
			fputs_unlocked(byte == '"' ? "\\\"" : byte == '\n' ? "\\n" : "\\\\", out);
		else if (byte < ' ' || byte == '<')
			fprintf(out, "\\u%04x", byte);
		else
			for (size_t i = 0; i < size; i++)
				putc_unlocked(text[i], out);
		text += size ?: 1;
	}
	putc_unlocked('"', out);
}

void write_json_text(FILE *out, const char *text)
{
	write_json_string(out, text, strlen(text));
}

void write_markup(FILE *out, const char *text)
{
	for (const char *end = text + strlen(text); text < end;) {
		size_t size = character_length(text, end - text);
		unsigned char byte = *text;

		if (!size || byte < ' ')
			fprintf(out, "\\x%02x", byte);
		else if (strchr("<>&\"'", byte))
			fprintf(out, "&#%d;", byte);
		else
			fwrite_unlocked(text, 1, size, out);
		text += size ?: 1;
	}
}

bool write_viewer_file(FILE *out, struct arena *arena, const char *name)
{
	const char *path =
		arena_printf(arena, "%s/recording/viewer/%s", install_data_directory(arena), name);
	const char *text = file_read_text(arena, path);

	if (!text)
		return complain("cannot read %s: %s", path, strerror(errno));
	fputs(text, out);
	return true;
}
