/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of a running handler. Each CPU has one context, and begin and end probes another. */
#ifndef TW_SCRIPT_CONTEXT_H
#define TW_SCRIPT_CONTEXT_H

#include "limits.h"

#define tw_likely(condition) __builtin_expect(!!(condition), 1)
#define tw_unlikely(condition) __builtin_expect(!!(condition), 0)
#define tw_inline static inline __attribute__((__always_inline__))
#define tw_apart static __attribute__((__noinline__, __unused__))
/* A script's strings are not on the stack, so its own code has nothing there to overrun. */
#if __has_attribute(__no_stack_protector__)
#define tw_unguarded __attribute__((__no_stack_protector__))
#else
#define tw_unguarded
#endif
#define tw_cold __attribute__((__cold__))
#define tw_printf_like(format_at, args_at) __attribute__((__format__(printf, format_at, args_at)))

#define TW_CACHE_LINE 64

/* How a handler is run where it can be run again, once a page of user memory has come in. */
enum tw_restraint {
	TW_ACTS,
	TW_ACTS_IF_READ, /* it may act, unless a read has failed before that */
	TW_ONLY_READS,
};

/* Zeroed memory that has yet to be used. */
struct tw_room {
	char *at, *end;
};

tw_inline void *tw_room_take(struct tw_room *room, unsigned long size)
{
	room->at += size;
	return room->at - size;
}

struct tw_context {
	const char *last_error; /* set: the handler unwinds, to a catch or out */
	const struct tw_probe *probe;
	void *task;
	struct pt_regs *regs; /* or NULL */
	const unsigned long *args; /* what the hook passes, such as a tracepoint's arguments */
	char *saved; /* @entry values, in probes that have them */
	char *frames; /* strings, and numbers that would crowd the kernel's stack */
	unsigned char *out, *out_end; /* the open unit; both NULL when there is none */
	unsigned long out_count; /* records written so far */
	unsigned long cpu;
	unsigned long
		share; /* how far along a global's shares its own is; the session's is the last */
	unsigned long slot; /* where an array's row points to that share */
	long actions; /* statements left, in handlers that count them */
	long nesting;
	unsigned long stack_floor;
	_Bool try_next; /* the function said `next` */
	unsigned char restraint; /* enum tw_restraint */

	/* Set only for other people's embedded C, under the names that it knows. */
	_Bool user_mode_p;
	const char *probe_point, *probe_name;
	struct pt_regs *kregs, *uregs; /* at most one of them */
	struct tw_error_buffer *error_text; /* guru.h gives it a size */
};

/* Raises a script error, unless one is already raised. Kernel printf conversions. */
tw_cold void tw_error(struct tw_context *c, const char *format, ...) tw_printf_like(2, 3);

/* Adds to the error just raised, for the user. A catch does not see it: scripts compare messages. */
tw_cold void tw_advise(struct tw_context *c, const char *format, ...) tw_printf_like(2, 3);

/* Takes the error's text into a string buffer, if there is one, and clears it. */
void tw_catch(struct tw_context *c, char *message);

/* exit(): the handler finishes, and no other starts. */
void tw_exit(void);

/* How far down the stack nested calls may go. */
unsigned long tw_stack_floor(void);

/* Hands out more statements, if the run has any left. If not, it raises an error. */
tw_cold _Bool tw_more_actions(struct tw_context *c);
tw_cold void tw_nested_too_deeply(struct tw_context *c, long limit);

/* Comes before anything that cannot be undone. After that, this run is the only one. */
tw_inline _Bool tw_may_act(struct tw_context *c)
{
	if (c->restraint == TW_ONLY_READS)
		return 0;
	c->restraint = TW_ACTS;
	return 1;
}

/* Notes a place in the script that the error has passed: where it arose, and then each call. */
tw_cold void tw_locate(struct tw_context *c, const char *where);

#define TW_CHECK(label, where)                    \
	do {                                      \
		if (tw_unlikely(c->last_error)) { \
			tw_locate(c, where);      \
			goto label;               \
		}                                 \
	} while (0)

/* The budget is not given back by a catch, so a loop cannot outlive it. */
#define TW_SPEND(count, label, where)                                                  \
	do {                                                                           \
		if (tw_unlikely((c->actions -= (count)) < 0) && !tw_more_actions(c)) { \
			tw_locate(c, where);                                           \
			goto label;                                                    \
		}                                                                      \
	} while (0)

/* An operation that can be long counts its steps, each about an instruction. */
#define TW_STEPS_UNCOUNTED 512

_Bool tw_charge_always(struct tw_context *c, unsigned long steps);

/* Returns false, with an error, if the run must stop; a catch gives nothing back. It may be preempted. */
tw_inline _Bool tw_charge(struct tw_context *c, unsigned long steps)
{
	return steps < TW_STEPS_UNCOUNTED || tw_charge_always(c, steps);
}

/* Returns whether the call may go ahead; if so, the caller lowers c->nesting afterwards. */
tw_inline _Bool tw_nest(struct tw_context *c, long limit)
{
	char marker;

	if (tw_unlikely(c->nesting >= limit || (unsigned long)&marker < c->stack_floor)) {
		tw_nested_too_deeply(c, limit);
		return 0;
	}
	c->nesting++;
	return 1;
}

#endif
