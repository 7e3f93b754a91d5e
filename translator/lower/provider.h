/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The interface of a probe family. A family turns a probe point into sites. A site names a hook of
 * the runtime, with plain data for it, and knows the $variables that can be read there.
 */
#ifndef TW_LOWER_PROVIDER_H
#define TW_LOWER_PROVIDER_H

#include "debuginfo/debuginfo.h"
#include "syntax/diagnostics.h"
#include "syntax/unit.h"

struct probe_context;

/* What the families add to lowering, which knows none of them. probes/registry.c fills it in. */
struct family_services {
	const struct at_operator *const *operators; /* ends with NULL */

	/* Of @module, or with NULL of the kernel: as it is, and with its DWARF opened if it has any. */
	const struct code_file *(*kernel_file)(struct probe_context *context,
					       struct kernel_module *module);
	const struct code_file *(*kernel_file_with_dwarf)(struct probe_context *context,
							  struct kernel_module *module,
							  bool needs_dwarf);

	/* NULL if there is no such program or library. */
	const struct code_file *(*program_file)(struct probe_context *context, const char *path);
};

struct probe_context {
	struct arena *arena;
	struct diagnostics *diag;
	struct kernel *kernel;
	struct debuginfo *debuginfo;
	const struct family_services *families;
	bool guru;
	bool listing; /* for -l and -L: nothing will be built */
	const char *command; /* -c, or NULL */
	int64_t target_pid; /* -x, or 0 */
	const char *pmu_model; /* --pmu, or NULL */
	const char *prologue_searching; /* "never", "always" or "auto" */
	struct strings target_environment; /* --sysenv: "NAME=VALUE" */
	struct table
		shared; /* what families keep for the whole compilation, under their own names */
	struct table metadata; /* "key=value" for the module's metadata; see probe_add_metadata() */
	struct strings formats; /* see probe_add_format() */
	struct table format_numbers;
	struct table headers; /* of the runtime, that the code needs */
	struct strings c_apart; /* see probe_add_c() */
	bool matches_any_caller; /* -DSTAP_CALLEE_MATCHALL */
	const char *last_member; /* that -> asked for, and of what: an editor wants the choices */
	struct ctype *last_record;
	bool reads_input; /* an input probe was found */
};

/* What is probed, as struct tw_probe_kind tells the runtime. Nothing reads it from a name. */
struct probe_kind {
	const char *type; /* probe_type() */
	const char *module; /* probemod(); NULL: only the address tells */
	const char *label; /* pnlabel(), or NULL */
	const char *system, *event; /* of a tracepoint */
	const char *record; /* the initialisers of its steps, or NULL */
	bool in_kernel_code; /* a function or a statement */
	bool in_process; /* --privilege=stapusr passes over those of other users */
	bool is_syscall; /* the event's words are the call's arguments and its result */
	bool is_return; /* of a function */
	bool has_result;
	bool in_user_code; /* the event's words are those of runtime/shared/user_site.h */
	bool is_go;
	bool lacks_convention; /* it is inlined, or the compiler has changed its arguments */
};

/* A kind of hook in runtime/sources. */
struct hook {
	const char *header;
	const char *source; /* its struct tw_source */
	const char *site_type; /* starts with a struct tw_site named site */
	struct probe_kind kind; /* what its sites start with */
	const char *return_type; /* their probe_type() after site_make_return() */
	bool exclusive; /* its handlers never run beside another, and may sleep */
	bool declares; /* its probes set something up, and need no code */
	bool answers_requests; /* its handlers are rare, so they get MAXACTION_INTERRUPTIBLE */
	bool is_scripts_own; /* it fires through tw_fire_unscoped(), for no event that is traced */
	bool uses_kprobes; /* or ftrace */
	bool waits_for_pages; /* it runs a handler again, once the user memory that it reads is there */
};

/* An initialiser in the hook's site structure. */
struct site_field {
	const char *name;
	const char *string, *function, *rows; /* with none of them, the number */
	const char *row_type;
	int64_t number;
};

enum place_kind { PLACE_VALUE, PLACE_MEMORY };

/* Where a C object is: @node computes its value, or its address. */
struct place {
	enum place_kind kind;
	struct ctype *type;
	struct node *node;
	unsigned bit_offset, bit_size; /* of a bit-field in memory */
	bool in_user_space;
	const struct place
		*pointee; /* of a pointer that is gone, though what it points to is not */
	struct node *text; /* how it prints, if not as its type says; or NULL */
	bool is_copy; /* so writing to it would change nothing */
};

enum variable_role { ROLE_PARAMETER = 1, ROLE_LOCAL = 2, ROLE_RETURN = 4, ROLE_FIELD = 8 };

struct site_variable {
	const char *name;
	struct ctype *type;
	enum variable_role role;
	bool is_hidden; /* a field that has the name of another variable */
	bool shows_dollar; /* before its name, in $$vars and $$parms */
	bool from_entry; /* it is read at site->entry, and saved */
	const void *data; /* the family's own */
};

struct site_variables VEC_OF(struct site_variable);

struct site;

/* Any may be NULL. Those that fail record an error at @at. */
struct site_ops {
	/* Returns NULL, or why no variable is known here. */
	const char *(*list)(struct probe_context *context, const struct site *site,
			    struct site_variables *variables);
	/* Adds those that cost more, and that only their own names ask for. */
	void (*list_fields)(struct probe_context *context, const struct site *site,
			    struct site_variables *variables);
	bool (*locate)(struct probe_context *context, const struct site *site,
		       const struct site_variable *variable, const struct token *at,
		       struct place *place);
	/* Lowers a $name, such as $$name, or an @operator() that is the family's own; else NULL. */
	struct node *(*special)(struct probe_context *context, const struct site *site,
				struct node *node);
	/* Lowers every assignment to a $variable here, given its lowered @value. */
	struct node *(*store)(struct probe_context *context, const struct site *site,
			      struct node *assignment, struct node *value);
};

struct site {
	const struct hook *hook; /* NULL: it never fires */
	struct VEC_OF(
		struct site_field) fields; /* sites with the same hook and fields are hooked once */
	struct probe_kind kind;
	const char *point; /* pp() */
	const char *function; /* ppfunc(), or NULL */
	const struct site_ops *ops;
	const void *data; /* the family's own */
	const struct site *entry; /* where @entry is evaluated; NULL if this is not a return */
	const char *why_writes_miss; /* its function may have copies that are not probed; or NULL */
	struct node *filter; /* the handler runs only where this is true; or NULL */
	bool then_exit;
};

struct site_list VEC_OF(struct site *);

struct probe_family {
	/* Its probe points, with {a,b} for choices: "timer.{s,ms}(number){,.randomize(number)}". */
	const char *pattern;

	/*
	 * Adds the sites of @point, which has the pattern's components. Adding none with no error
	 * recorded is reported as no match.
	 */
	void (*resolve)(struct probe_context *context, const struct probe_point *point,
			struct site_list *sites);

	bool is_unprivileged; /* --privilege=stapusr allows it */
};

struct site *site_add(struct probe_context *context, struct site_list *sites,
		      const struct hook *hook, const char *point);
void site_set_number(struct probe_context *context, struct site *site, const char *field,
		     int64_t number);
void site_set_string(struct probe_context *context, struct site *site, const char *field,
		     const char *string);

/* Adds a line, once, to C that is compiled apart, where no name can clash with a script's own C. */
void probe_add_c(struct probe_context *context, const char *line);

/* To a function that probe_add_c() has defined. */
void site_set_function(struct probe_context *context, struct site *site, const char *field,
		       const char *function);

/* To an array of @type. @rows is the C of its initialisers; a row of zeros is added. */
void site_set_array(struct probe_context *context, struct site *site, const char *field,
		    const char *type, const char *rows);

bool site_has_field(const struct site *site, const char *field);

/* Has the site fire when its function returns. site->entry is what it was until now. */
void site_make_return(struct probe_context *context, struct site *site);

/* Has the generated C include a header of the runtime's. */
void probe_add_header(struct probe_context *context, const char *header);

/* The number of a printf format. @event is NULL, or the rest of its "event" in the metadata. */
unsigned probe_add_format(struct probe_context *context, const char *format, const char *event);

/* Tells staprun something, as runtime/shared/abi.h lists. */
void probe_add_metadata(struct probe_context *context, const char *key, const char *value);

const struct component *point_find(const struct probe_point *point, const char *name);

/* The argument of a component, or @otherwise if the point lacks it. */
int64_t point_number(const struct probe_point *point, const char *name, int64_t otherwise);
const char *point_string(const struct probe_point *point, const char *name);

/* The point's text with one string argument replaced: what a wildcard matched. */
const char *point_text_with(struct arena *arena, const struct probe_point *point, const char *name,
			    const char *value);

/* Shell wildcards, with {a,b} too. */
bool is_pattern(const char *text);
bool pattern_matches(const char *pattern, const char *text);
struct strings expand_braces(struct arena *arena, const char *pattern);

#endif
