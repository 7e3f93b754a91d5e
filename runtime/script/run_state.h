/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one run of a handler keeps for tokenize(), matched() and regparm(), at the start of its frames: this
 * header, two strings, and room for matching. Only handlers that can reach =~, or C with the tag
 * "run_state", have it.
 */
#ifndef TW_SCRIPT_RUN_STATE_H
#define TW_SCRIPT_RUN_STATE_H

#include "text.h"

struct tw_run_state {
	const char *next_token;
	const struct tw_regex *matched; /* NULL unless the last match succeeded */
	long regparm; /* one more than regparm() was given; or 0 */
};

tw_inline struct tw_run_state *tw_run_state(const struct tw_context *c)
{
	return (struct tw_run_state *)c->frames;
}

tw_inline char *tw_run_state_tokens(const struct tw_context *c)
{
	return (char *)(tw_run_state(c) + 1);
}

tw_inline char *tw_run_state_subject(const struct tw_context *c)
{
	return tw_run_state_tokens(c) + TW_STRING_ROOM;
}

tw_inline void *tw_run_state_room(const struct tw_context *c)
{
	return tw_run_state_subject(c) + TW_STRING_ROOM;
}

#endif
