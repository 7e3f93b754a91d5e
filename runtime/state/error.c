// SPDX-License-Identifier: GPL-2.0-or-later
/* Script errors. Handler context; each context has its own message buffer. */
#include <linux/sched.h>

#include "state.h"

void tw_error(struct tw_context *c, const char *format, ...)
{
	char *message = tw_cpu_of(c)->message;
	va_list args;

	if (c->last_error)
		return;
	va_start(args, format);
	vsnprintf(message, max_t(long, MAXSTRINGLEN, TW_MESSAGE_SIZE), format, args);
	va_end(args);
	tw_cpu_of(c)->advice_at = 0;
	c->last_error = message;
}

void tw_advise(struct tw_context *c, const char *format, ...)
{
	struct tw_cpu *cpu = tw_cpu_of(c);
	va_list args;

	if (c->last_error != cpu->message || cpu->advice_at)
		return;
	cpu->advice_at = strlen(cpu->message);
	va_start(args, format);
	vsnprintf(cpu->message + cpu->advice_at,
		  max_t(long, MAXSTRINGLEN, TW_MESSAGE_SIZE) - cpu->advice_at, format, args);
	va_end(args);
}

void tw_catch(struct tw_context *c, char *message)
{
	struct tw_cpu *cpu = tw_cpu_of(c);

	if (c->last_error == cpu->message && cpu->advice_at)
		cpu->message[cpu->advice_at] = '\0';
	if (message)
		tw_string_set(message, c->last_error);
	c->last_error = NULL;
	c->where = NULL;
	tw_cpu_of(c)->abandoned = false;
}

void tw_nested_too_deeply(struct tw_context *c, long limit)
{
	if (c->nesting >= limit) {
		tw_error(c, "MAXNESTING exceeded");
		tw_advise(c, " (%ld calls deep; raise it with -DMAXNESTING)", limit);
	} else {
		tw_error(c, "the kernel's stack has no room for more than %ld nested calls",
			 c->nesting);
	}
}
