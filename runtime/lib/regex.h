/* SPDX-License-Identifier: GPL-2.0-or-later */
/* =~ and its groups. Handler context; all state is the run's own (script/run_state.h). */
#ifndef TW_LIB_REGEX_H
#define TW_LIB_REGEX_H

#include "script/run_state.h"
#include "shared/regex_code.h"

long tw_regex_match(struct tw_context *c, const struct tw_regex *regex, const char *text);

/* These raise an error unless the last match succeeded. */
long tw_regex_group_count(struct tw_context *c);
void tw_regex_group(struct tw_context *c, char *to, long group);

#endif
