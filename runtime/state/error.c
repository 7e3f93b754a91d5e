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

void tw_locate(struct tw_context *c, const char *where)
{
	struct tw_cpu *cpu = tw_cpu_of(c);

	if (where)
		cpu->trail[min_t(unsigned int, cpu->trail_length++, TW_TRAIL_MAX - 1)] = where;
}

const char *tw_error_trail(struct tw_cpu *cpu)
{
	unsigned int kept = min_t(unsigned int, cpu->trail_length, TW_TRAIL_MAX);
	char *text = cpu->message + max_t(long, TW_STRING_ROOM, TW_MESSAGE_SIZE);
	char *at = text, *end = text + TW_TRAIL_TEXT_SIZE;

	*text = '\0';
	for (unsigned int i = 0; i < kept; i++) {
		if (i == kept - 1 && cpu->trail_length > kept)
			at += scnprintf(at, end - at, ", %u more calls", cpu->trail_length - kept);
		at += scnprintf(at, end - at, "%s%s%s",
				!i     ? " at " :
				i == 1 ? " (called from " :
					 ", called from ",
				cpu->trail[i], i && i == kept - 1 ? ")" : "");
	}
	return text;
}

void tw_catch(struct tw_context *c, char *message)
{
	struct tw_cpu *cpu = tw_cpu_of(c);

	if (c->last_error == cpu->message && cpu->advice_at)
		cpu->message[cpu->advice_at] = '\0';
	if (message)
		tw_string_set(message, c->last_error);
	c->last_error = NULL;
	cpu->trail_length = 0;
	cpu->abandoned = false;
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
