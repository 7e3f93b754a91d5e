/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables in which generated C describes a script to the runtime.  */
#ifndef TW_SCRIPT_DESCRIPTOR_H
#define TW_SCRIPT_DESCRIPTOR_H

#include "context.h"

enum {
	TW_PROBE_LAST = 1, /* of those at its site */
	TW_PROBE_FULL_REGS = 2, /* it needs more registers than the arguments */
	TW_PROBE_AT_ENTRY = 4, /* it computes the @entry values of another */
	TW_PROBE_INTERNAL = 8, /* -t or --monitor added it */
	TW_PROBE_READS_USER = 16, /* so it may be run again, and asks tw_may_act() */
	TW_PROBE_REHEARSES =
		32, /* it may act before such a read, so a run that only reads comes first */
	TW_PROBE_ARGUMENTS = 64, /* it uses arguments by their numbers */
	TW_PROBE_FIELDS = 128, /* it uses its tracepoint's fields */
	TW_PROBE_PLAIN = 256, /* it reads nothing that its hook passes */
};

/* A weight of this much has every run timed for the overload guard; 1, a sample of them. */
#define TW_WEIGHT_ALWAYS 128
/* Added for a probe that is not the last at its site, which takes the gate off its quick way too. */
#define TW_WEIGHT_NOT_LAST 256

/* What is probed. The names in struct tw_probe are only for showing. */
struct tw_probe_kind {
	const char *type; /* probe_type() */
	const char *module; /* probemod(); NULL: only the address tells */
	const char *label; /* pnlabel(), or NULL */
	const char *system, *event; /* of a tracepoint */
	const struct tw_record_step *record; /* what a bare record() stores there; or NULL */
	_Bool in_kernel_code; /* a function or a statement */
	_Bool in_process;
	_Bool is_syscall; /* c->args has the call's arguments and its result */
	_Bool is_return; /* of a function; also in the probe that computes its @entry values */
	_Bool has_result;
	_Bool in_user_code; /* c->args has the words of shared/user_site.h */
	_Bool is_go; /* it takes its arguments as Go does */
	_Bool lacks_convention; /* it is inlined, or the compiler has changed its arguments */
};

struct tw_probe {
	void (*handler)(struct tw_context *c);
	const char *point; /* pp() */
	const char *name; /* pn() */
	const char *function; /* ppfunc() */
	const struct tw_probe_kind *kind;
	unsigned int saved_offset;
	unsigned short flags;
	unsigned short weight;
};

tw_inline int tw_probe_weight(const struct tw_probe *probe)
{
	return probe->weight % TW_WEIGHT_NOT_LAST;
}

/* Whether any probe at a site is switched on. The runtime changes all but the function. */
struct tw_condition {
	_Bool (*holds)(void); /* takes no lock */
	int held_lately;
	_Bool armed;
};

/* One place that is hooked. Each kind of hook has a larger structure that starts with this. */
struct tw_site {
	const struct tw_probe *probes; /* in script order */
	const struct tw_probe *entry_probes; /* they compute @entry values; or NULL */
	unsigned long saved_size;
	const struct tw_condition *condition; /* or NULL */
};

tw_inline _Bool tw_probes_have(const struct tw_probe *probe, unsigned short flag)
{
	if (!probe)
		return 0;
	while (!(probe->flags & (flag | TW_PROBE_LAST)))
		probe++;
	return probe->flags & flag;
}

/* The sites of one kind of hook. */
struct tw_binding {
	const struct tw_source *source;
	const void *sites;
	unsigned long count;
};

enum tw_global_kind {
	TW_GLOBAL_LONG,
	TW_GLOBAL_STRING,
	TW_GLOBAL_STATS,
	TW_GLOBAL_MAP,
	TW_GLOBAL_SHARES
};

struct tw_global {
	const char *name;
	enum tw_global_kind kind;
	void *storage;
};

struct tw_script {
	const struct tw_global *globals; /* scalars first, as in the metadata */
	unsigned long global_count;
	const struct tw_binding *bindings;
	unsigned long binding_count;
	const struct tw_probe *probes;
	unsigned long probe_count;
	struct tw_condition *conditions;
	unsigned long condition_count;
	unsigned long frames_size;
	_Bool suppress_errors;
};

extern const struct tw_script tw_script;

#define TW_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define TW_MODULE_INFO(number)                     \
	static const char tw_module_info##number[] \
		__attribute__((__used__, __section__(".modinfo"), __aligned__(1)))
#define TW_METADATA \
	static const char tw_metadata[] __attribute__((__used__, __section__(TW_METADATA_SECTION)))

#define TW_FRAME_SIZE(strings, numbers) ((strings)*TW_STRING_ROOM + (numbers)*8L)

#endif
