/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Instructions in user programs, and returns from their functions. */
#ifndef TW_SOURCES_UPROBE_H
#define TW_SOURCES_UPROBE_H

#include "../script/descriptor.h"
#include "../user/site.h"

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
};

extern const struct tw_source tw_uprobe_source;

#endif
