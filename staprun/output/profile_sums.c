// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/output/profile_sums.h"

#include <stdlib.h>

#include "common/digest.h"
#include "recording/stack_tokens.h"

#define LINE_FORMAT "%s;%s %d\n"

struct profile_line {
	const char *thread, *token;
	long weight;
};

bool profile_sums_take(struct profile_sums *sums, struct stack_names *names,
		       const struct record *record)
{
	const union tw_value *values = record->arguments;
	struct profile_line *line;
	const char *key;
	uint64_t token;
	STRBUF(text);

	if (record->code < TW_RECORD_FORMAT || !streq(record->format->text, LINE_FORMAT) ||
	    strlen(values[1].string) != TW_TOKEN_LENGTH ||
	    !stack_token_find(values[1].string, TW_TOKEN_LENGTH, &token))
		return false;
	strbuf_printf(&text, "%s;", values[0].string);
	if (stack_names_text(names, token, true, &text) != TOKEN_IS_KNOWN)
		return false;
	key = digest(&sums->arena, text.data, text.length);
	line = table_get(&sums->by_digest, key);
	if (!line) {
		line = arena_new(&sums->arena, struct profile_line,
				 .thread = arena_strdup(&sums->arena, values[0].string),
				 .token = arena_strdup(&sums->arena, values[1].string));
		table_put(&sums->arena, &sums->by_digest, key, line);
		vec_push(&sums->arena, &sums->lines, line);
	}
	line->weight += values[2].number;
	return true;
}

static int heaviest_first(const void *a, const void *b)
{
	long first = (*(struct profile_line *const *)a)->weight,
	     second = (*(struct profile_line *const *)b)->weight;

	return (first < second) - (first > second);
}

void profile_sums_print(struct profile_sums *sums, struct tw_sink *sink)
{
	if (!sums->lines.count)
		return;
	qsort(sums->lines.items, sums->lines.count, sizeof(struct profile_line *), heaviest_first);
	vec_for_each(line, &sums->lines)
		tw_format(sink, LINE_FORMAT,
			  (union tw_value[]){ { .string = line->thread },
					      { .string = line->token },
					      { .number = line->weight } });
	arena_deinit(&sums->arena);
	*sums = (struct profile_sums){};
}
