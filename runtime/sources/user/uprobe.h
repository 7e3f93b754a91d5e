/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Instructions in user programs, and returns from their functions. */
#ifndef TW_SOURCES_USER_UPROBE_H
#define TW_SOURCES_USER_UPROBE_H

#include "script/script.h"
#include "shared/user_site.h"

/* c->args[0] is the file's load bias: what to add to an address that it was linked at. */
struct tw_uprobe_site {
	struct tw_site site;
	struct tw_user_file file;
	struct tw_user_scope scope;
	long offset; /* in the file */
	long address; /* as linked */
	long semaphore; /* the file offset of a marker's counter, or 0 */
	long is_return;
	long prologue; /* @entry values are read this many bytes into the function */
	long function; /* the file offset where tw_user_entry_register()'s values are saved, or 0 */
	long caller_count;
	long callers[TW_USER_CALLERS_MAX]; /* return addresses as linked, the innermost first */
};

extern const struct tw_source tw_uprobe_source;

/* A script that defines this as 1 has its sites fire whoever their callers are. */
extern int tw_uprobe_ignores_callers;

tw_inline void tw_plt_name(struct tw_context *c, char *to)
{
	tw_string_set(to, c->probe->function);
}

/* In a uprobe's handler: the register at @offset, as @function was entered for @frame (its CFA). */
long tw_user_entry_register(struct tw_context *c, long function, long frame, long offset);

#endif
