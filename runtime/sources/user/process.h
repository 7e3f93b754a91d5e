/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lives and the system calls of user processes. */
#ifndef TW_SOURCES_USER_PROCESS_H
#define TW_SOURCES_USER_PROCESS_H

#include "script/descriptor.h"
#include "shared/user_site.h"

enum tw_process_event {
	TW_PROCESS_BEGIN,
	TW_PROCESS_END,
	TW_THREAD_BEGIN,
	TW_THREAD_END,
	TW_PROCESS_SYSCALL, /* c->args: the number, then six arguments */
	TW_PROCESS_SYSCALL_RETURN, /* c->args: the number and the result */
};

struct tw_process_site {
	struct tw_site site;
	struct tw_user_scope scope;
	long event;
};

extern const struct tw_source tw_process_source;

#endif
