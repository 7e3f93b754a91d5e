/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files under /proc/systemtap/MODULE, whose reads and writes run handlers. */
#ifndef TW_SOURCES_PROCFS_H
#define TW_SOURCES_PROCFS_H

#include "script/descriptor.h"

struct tw_procfs_site {
	struct tw_site site;
	const char *path;
	long mode; /* read bits for a read probe, write bits for a write probe */
	_Bool is_write;
	long max_size; /* of what a read gives, with its NUL; 0: the default */
};

extern const struct tw_source tw_procfs_source;

/* $value. What a read probe builds may be longer than a string. */
void tw_procfs_value(struct tw_context *c, char *to);
long tw_procfs_value_add(struct tw_context *c, const char *text, long appends);

#ifdef TW_GENERATED
#ifndef STP_PROCFS_BUFSIZE
#define STP_PROCFS_BUFSIZE MAXSTRINGLEN
#endif
const long tw_procfs_default_size = STP_PROCFS_BUFSIZE;
#else
extern const long tw_procfs_default_size;
#endif

#endif
