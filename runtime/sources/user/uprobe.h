/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Instructions in user programs, and returns from their functions. */
#ifndef TW_SOURCES_USER_UPROBE_H
#define TW_SOURCES_USER_UPROBE_H

#include "script/script.h"
#include "shared/user_site.h"

struct tw_uprobe_site {
	struct tw_site site;
	struct tw_user_file file;
	struct tw_user_scope scope;
	long offset; /* in the file: where the probes run, or with a return those of its entry */
	long address; /* the same, as linked */
	const struct tw_user_point *points; /* or NULL */
	const struct tw_user_point
		*unwinders; /* the ways out of a call that do not return; or NULL */
	long prologue; /* the function's entry is this many bytes earlier */
	long choice; /* as linked: the slot where the loader puts the copy that it chose; or 0 */

	/* For tw_user_entry_register(): the function's entry, and its stack pointer from here. */
	long function, function_address;
	long frame_register, frame_offset;

	/* A marker's counter, in the file and as linked. Another segment may map its page too. */
	long semaphore, semaphore_address;
	_Bool semaphore_is_shadowed;

	_Bool is_in_loop; /* the prologue ends where a loop comes back to */
	_Bool is_file_a_program;
	_Bool has_goroutines;
	_Bool is_return;
	_Bool needs_entry; /* its points may be reached with no call of the function */
	_Bool jumps_out, jumps_back; /* to another function; and from there perhaps to its entry */
	_Bool watches_caller; /* its returns are not all known */
	_Bool pops_arguments;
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

/* In a uprobe's handler: the register at @offset, as the function was entered. */
long tw_user_entry_register(struct tw_context *c, long offset);

#endif
