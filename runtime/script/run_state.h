/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one run of a handler keeps for tokenize(), matched() and regparm(), at the start of its frames: this
 * header, two strings, and room for matching. Only handlers that can reach =~, or C with the tag
 * "recalls", have it.
 */
#ifndef TW_SCRIPT_RUN_STATE_H
#define TW_SCRIPT_RUN_STATE_H

#include "text.h"

struct tw_recall {
	const char *next_token;
	const struct tw_regex *matched; /* NULL unless the last match succeeded */
	long regparm; /* one more than regparm() was given; or 0 */
};

tw_inline struct tw_recall *tw_recall(const struct tw_context *c)
{
	return (struct tw_recall *)c->frames;
}

tw_inline char *tw_recall_tokens(const struct tw_context *c)
{
	return (char *)(tw_recall(c) + 1);
}

tw_inline char *tw_recall_subject(const struct tw_context *c)
{
	return tw_recall_tokens(c) + TW_STRING_ROOM;
}

tw_inline void *tw_recall_room(const struct tw_context *c)
{
	return tw_recall_subject(c) + TW_STRING_ROOM;
}

#endif
