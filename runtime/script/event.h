/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a handler can learn about its event cheaply. */
#ifndef TW_SCRIPT_EVENT_H
#define TW_SCRIPT_EVENT_H

#include "descriptor.h"
#include "text.h"

/* Offsets in the kernel's task_struct. */
struct tw_task_layout {
	unsigned long pid, tgid, comm;
};

extern const struct tw_task_layout tw_task_layout;

/* What staprun said when it set the session up. */
struct tw_environment {
	long target;
	long staprun_pid;
	long timezone_offset;
	char timezone_name[16];
};

extern struct tw_environment tw_environment;

tw_inline long tw_tid(const struct tw_context *c)
{
	return *(const int *)((const char *)c->task + tw_task_layout.pid);
}

tw_inline long tw_pid(const struct tw_context *c)
{
	return *(const int *)((const char *)c->task + tw_task_layout.tgid);
}

/* The name may be changing under us, so the copy gets a NUL of its own. */
tw_inline void tw_execname(const struct tw_context *c, char *to)
{
	const tw_word *comm = (const tw_word *)((const char *)c->task + tw_task_layout.comm);

	((tw_word *)to)[0] = comm[0];
	if (TW_STRING_ROOM > 8)
		((tw_word *)to)[1] = comm[1];
	to[MAXSTRINGLEN < 16 ? MAXSTRINGLEN - 1 : 15] = '\0';
}

/* The translator uses these two only in probes whose hook supplies them. */
tw_inline long tw_event_register(const struct tw_context *c, long offset)
{
	return *(const long *)((const char *)c->regs + offset);
}

tw_inline long tw_event_argument(const struct tw_context *c, long number)
{
	return (long)c->args[number];
}

/* Nanoseconds, safe in any context. */
long tw_clock_real(void);
long tw_clock_monotonic(void);

#endif
