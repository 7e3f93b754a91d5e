// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/word_file.h"

#include <errno.h>

#include "common/file.h"

#define BLANKS " \t\f\v"

/* Returns where the word ends; NULL if a quote is still open at the line's end. */
static const char *read_word(const char *at, enum comment_start comments, struct strbuf *word)
{
	char quote = 0;

	for (; *at; at++) {
		if (!quote && (strchr(BLANKS, *at) || (*at == '#' && comments == COMMENT_ANYWHERE)))
			break;
		if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\\\"", at[1]))))
			strbuf_add(word, ++at, 1);
		else if (*at == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *at))
			quote = *at;
		else
			strbuf_add(word, at, 1);
	}
	return quote ? NULL : at;
}

static bool read_line(struct arena *arena, const char *at, enum comment_start comments,
		      struct strings *words)
{
	for (at += strspn(at, BLANKS); *at && *at != '#' && !streq(at, "\\");
	     at += strspn(at, BLANKS)) {
		STRBUF(word);

		at = read_word(at, comments, &word);
		if (!at)
			return false;
		vec_push(arena, words, arena_strdup(arena, strbuf_text(&word)));
	}
	return true;
}

bool word_file_read(struct arena *arena, const char *path, enum comment_start comments,
		    struct strings *words)
{
	const char *at;
	STRBUF(text);

	if (!file_read(path, &text))
		return complain("cannot read %s: %s", path, strerror(errno));
	at = strbuf_text(&text);
	if (strlen(at) != text.length)
		return complain("%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
	for (unsigned number = 1; *at; number++) {
		size_t length;

		/* Files that were joined have one each. */
		if (starts_with(at, BYTE_ORDER_MARK))
			at += strlen(BYTE_ORDER_MARK);
		length = strcspn(at, "\r\n");
		if (!read_line(arena, arena_strndup(arena, at, length), comments, words))
			return complain("%s:%u: a quote is not closed", path, number);
		at += length;
		at += starts_with(at, "\r\n") ? 2 : !!*at;
	}
	return true;
}

bool options_files_expand(struct arena *arena, struct strings *words)
{
	struct strings expanded = {};
	bool is_over = false;

	for (unsigned i = 0; i < words->count; i++) {
		const char *word = words->items[i], *path = NULL;

		is_over |= streq(word, "--");
		if (!is_over && streq(word, "--options") && i + 1 < words->count)
			path = words->items[++i];
		else if (!is_over && starts_with(word, "--options="))
			path = strchr(word, '=') + 1;
		if (!path)
			vec_push(arena, &expanded, word);
		else if ((*path != '-' || file_exists(path + 1)) &&
			 !word_file_read(arena, path + (*path == '-'), COMMENT_BETWEEN_WORDS,
					 &expanded))
			return false;
	}
	*words = expanded;
	return true;
}
