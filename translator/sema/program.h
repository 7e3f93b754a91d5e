/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script and the parts of the library that it uses, analysed and ready to become C. */
#ifndef TW_SEMA_PROGRAM_H
#define TW_SEMA_PROGRAM_H

#include "lower/provider.h"
#include "sema/library.h"

/* A site that a handler runs at. */
struct attachment {
	struct site *site;
	const char *name; /* pn() */
};

/* A probe's code, wrapped in that of the aliases that it went through. */
struct handler {
	const struct probe *probe;
	const struct probe_family *family;
	struct VEC_OF(
		const struct probe_point *) chain; /* the points as written, the user's first */
	struct VEC_OF(struct attachment) attachments;
	struct body body;
	struct body entry; /* computes the saved values; its code is NULL if there are none */
	struct variable_list saved;
	bool lowered;
};

struct handler_list VEC_OF(struct handler *);

struct program {
	struct arena *arena;
	struct diagnostics *diag;
	struct library *library;
	struct probe_context *context;
	bool unoptimised;
	bool skip_bad_variables;
	bool hides_unread_globals;
	bool exports_globals;
	const char *reset_point; /* where the globals get their first values back; or NULL */
	const struct source *timing_source; /* of the probes that -t and --monitor add; or NULL */
	bool unprivileged; /* --privilege=stapusr */
	bool keeps_going; /* after an error, to find the others */
	bool may_be_idle; /* there is a point in running probes that do nothing */

	struct unit_list units; /* those in use */
	unsigned units_expanded, points_expanded;
	struct handler_list handlers; /* in script order */
	struct function_list
		functions; /* those that can be called; callees first, unless they recurse */
	struct variable_list globals; /* those in use */
	struct VEC_OF(struct body *) bodies; /* of all the handlers and functions */
	struct function_list
		unbound; /* found to be called, and waiting for their names to be bound */
	struct table file_copies; /* of functions whose @casts depend on the probed file */
	struct table families; /* from a point's first component to the families' forms */
	bool simplified, has_instances; /* at least once */
	unsigned regex_steps; /* of the longest regular expression */
	unsigned walk; /* the current value for function.visited */
};

/* Returns whether the script is fit to emit. */
bool analyse(struct program *program);

/* forms.c: refuses what SystemTap leaves to its later passes. Emitting needs it to have passed. */
bool check_translatable(struct program *program);

/* Only as far as -l and -L need: the handlers, with the types of their aliases' variables. */
bool analyse_for_listing(struct program *program, const struct unit *script, bool with_variables);

static inline bool handler_is_exclusive(const struct handler *handler)
{
	const struct hook *hook = handler->attachments.items[0].site->hook;

	return !hook || hook->exclusive;
}

/* Whether @body, which is one of the handler's two, is run again after a page has come in. */
static inline bool body_may_repeat(const struct handler *handler, const struct body *body)
{
	const struct hook *hook = handler->attachments.items[0].site->hook;

	return hook && hook->waits_for_pages && body->effects.reads_user;
}

/* How many sorted loops over the same array can be in progress inside this one. */
unsigned sort_level(struct arena *arena, struct node *loop);

/* Whether a statement only adds to its target, or takes from it. */
bool is_plain_addition(const struct node *statement);

/* Once effects and types are final. */
void find_spread_globals(struct program *program);

/* How a body must lock a global. */
enum lock_mode { LOCKS_NONE, LOCKS_READ, LOCKS_WRITE, LOCKS_OWN_CPU, LOCKS_ALL_CPUS };

enum lock_mode lock_mode_for(const struct global_access *use);

#endif
