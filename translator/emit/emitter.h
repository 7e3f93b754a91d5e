/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the emitter's files share. An expression is emitted as C statements, and gives a C
 * expression with no effects: a long, or a pointer to a string. Numbers are C variables. Strings
 * are in the body's frame, in the context's own memory, since the kernel's stack is small.
 */
#ifndef TW_EMIT_EMITTER_H
#define TW_EMIT_EMITTER_H

#include "common/strbuf.h"
#include "emit/emit.h"

/* The room that a body takes, with the bodies that it calls. */
struct frame_size {
	unsigned strings, numbers;
};

struct emitter {
	struct arena *arena;
	struct program *program;
	const struct emit_settings *settings;
	int64_t string_size;
	bool checks_nesting; /* every call counts towards MAXNESTING */
	bool repeats_handlers; /* some may be run again, so functions ask before they act */
	bool counts_always; /* MAXACTION was set, perhaps very low */
	bool logs_execution; /* -DSTP_EXECTRACE */
	bool names_fit; /* every probe's name is shorter than MAXSTRINGLEN */
	bool pads_names; /* some are used as strings, with no copy */
	struct table kind_names; /* from a struct tw_probe_kind's text */
	struct table name_tables; /* from the rows of a table of names to its name in C */
	struct frame_size *function_frames; /* by function number */
	bool *function_may_fail;
	struct table followed_globals; /* by arming; "" for one that is not */
	struct frame_size deepest, largest;
	struct table piece_names; /* from a piece's text */
	struct strbuf new_pieces;
};

/* One C function. */
struct coder {
	struct emitter *emitter;
	struct arena *arena;
	const struct body *body;
	const struct function *function;
	const struct handler *handler;
	struct strbuf code;
	int indent;
	unsigned next_name;
	struct table storage; /* from a local's name to its C expression */
	struct table changing; /* the names of local strings that may not be lasting */
	unsigned strings; /* frame strings in use now */
	struct frame_size own, callees;
	const char *on_error, *on_break, *on_continue; /* labels */
	bool may_fail;
	bool counts_statements;
	bool asks_to_act;
	struct VEC_OF(struct global_access) locks; /* in the order that they are taken */
	bool holds_locks; /* on every path to here */
	bool is_long;
	struct piece *piece; /* the one being written */
};

/* kernel_lines.c */
void emit_kernel_lines(struct emitter *emitter, struct strbuf *out);

/* code.c */
void line(struct coder *coder, const char *format, ...) PRINTF_LIKE(2, 3);
void open_block(struct coder *coder, const char *format, ...) PRINTF_LIKE(2, 3);
void close_block(struct coder *coder);

/* Around the C for what cannot be undone, which is left out of a run that only reads. */
void open_action(struct coder *coder, bool acts);
void close_action(struct coder *coder, bool acts);

const char *new_name(struct coder *coder, const char *prefix);
const char *new_number(struct coder *coder, const char *format, ...) PRINTF_LIKE(2, 3);
const char *new_string(struct coder *coder);
const char *place_of(struct coder *coder, const struct token *token);
void check_error(struct coder *coder, const struct node *at);
const char *number_literal(struct arena *arena, int64_t number);
const char *string_literal(struct emitter *emitter, const char *text);
const char *global_name(struct arena *arena, const struct variable *global);
const char *variable_storage(struct coder *coder, const struct variable *variable);
void store(struct coder *coder, enum type type, const char *target, const char *value);
const char *embedded_code(struct arena *arena, const struct node *node);

/* expression.c */
const char *emit_expression(struct coder *coder, struct node *node);

/* The same; but a string is copied if @unstable, which says that later code may change it. */
const char *emit_kept(struct coder *coder, struct node *node, bool unstable);

/* Left to right. Wildcards give NULL. */
struct strings emit_operands(struct coder *coder, const struct node_list *operands, bool unstable);

/* A new array of union tw_value, or "0" if there are no operands. */
const char *emit_value_array(struct coder *coder, const struct node_list *operands, bool unstable);

/* call.c */
const char *emit_call(struct coder *coder, struct node *call);
const char *emit_intrinsic(struct coder *coder, struct node *node);
void emit_name_tables(const struct emitter *emitter, struct strbuf *out);
const char *emit_embedded_expression(struct coder *coder, struct node *node);
const char *function_name(struct arena *arena, const struct function *function);

/* collection.c: arrays and statistics */
const char *emit_element_read(struct coder *coder, struct node *node);
const char *emit_element_place(struct coder *coder, struct node *element, const char *keys);
const char *emit_membership(struct coder *coder, struct node *node);
const char *emit_aggregation(struct coder *coder, struct node *node);
const char *emit_extraction(struct coder *coder, struct node *node);

/* "STATS, INDEX", as the runtime's statistics functions take them. */
const char *emit_statistics(struct coder *coder, struct node *node);
void emit_delete(struct coder *coder, struct node *target);
bool is_slice(const struct node_list *keys);
unsigned slice_mask(const struct node_list *keys);
const char *map_shape(struct arena *arena, const struct variable *array);
const char *extractor_name(enum op op);
bool keeps_fine_counts(const struct variable *global);

const char *kept_statistics(struct arena *arena, const struct variable *global);
const char *emit_place_entry(struct coder *coder, struct node *element, const char *keys);

/* lasting.c: strings that never change, and so need no copy */
void check_names_fit(struct emitter *emitter);
void find_changing_locals(struct coder *coder, struct node *node);
bool is_lasting_local(const struct coder *coder, const struct variable *variable);
bool is_lasting(const struct coder *coder, const struct node *node);
const char *emit_lasting_call(struct coder *coder, const struct node *node);

/* spread.c */
const char *shares_of(struct arena *arena, const struct variable *global);
void define_spread(struct emitter *emitter, const struct variable *global, struct strbuf *out);
void emit_settling(struct coder *coder);

/* Returns false, having emitted nothing, unless the statement adds to a share. */
bool emit_spread_addition(struct coder *coder, struct node *statement);

/* match.c */
const char *emit_match(struct coder *coder, struct node *node);

/* Must come first in the frame of a handler. */
void reserve_run_state(struct coder *coder);

/* pieces.c */
bool body_is_long(const struct body *body);

/* The C for a number or a string that is known now. */
const char *literal(struct coder *coder, enum type type, const char *text);

/* Returns false, having emitted nothing, if the statement stays in its function. */
bool emit_as_piece(struct coder *coder, struct node *node);

/* Must come before the function that calls them. */
void define_new_pieces(struct emitter *emitter, struct strbuf *out);

/* pragma.c */
void define_global_accessors(struct coder *coder, const struct node *embedded);

/* print.c */
const char *emit_print(struct coder *coder, struct node *print);

/* statement.c */
void emit_statement(struct coder *coder, struct node *node);
void emit_loop_body(struct coder *coder, struct node *loop, const char *done);

/* It cannot fail, and a stale read of a global does it no harm. */
bool reads_only_numbers(struct node *node);

/* arming.c: the statements of a C function that says whether to keep the handler's hooks; or NULL. */
const char *emit_arming_test(struct emitter *emitter, const struct handler *handler);

/* foreach.c */
void emit_foreach(struct coder *coder, struct node *loop);

/* locks.c */
void plan_locks(struct coder *coder);
void lock_if_needed(struct coder *coder, struct node *node);
void emit_unlock(struct coder *coder);

/* body.c: a handler's text is only its statements, so that equal handlers can be shared. */
void emit_prototype(struct emitter *emitter, const struct function *function, struct strbuf *out);
void emit_function(struct emitter *emitter, const struct function *function, struct strbuf *out);
struct strbuf emit_handler(struct emitter *emitter, const struct handler *handler,
			   const struct body *body);
struct frame_size saved_size(const struct handler *handler, unsigned count);

/* globals.c */
void emit_globals(struct emitter *emitter, struct strbuf *out, struct strbuf *metadata);

/* probe_rows.c */
struct probe_row {
	const struct handler *handler;
	struct attachment attachment;
	const char *code, *kind; /* names in C */
	struct frame_size saved_offset;
	bool at_entry; /* it computes the handler's @entry values */
	bool is_last; /* at its site */
};

/* Returns its name. */
const char *define_kind(struct emitter *emitter, const struct probe_kind *kind, struct strbuf *out);
void emit_probe_row(struct emitter *emitter, const struct probe_row *row, struct strbuf *out);

/* probes.c */
void emit_probes(struct emitter *emitter, struct strbuf *out, struct strbuf *metadata);

/* module.c */
void add_metadata(struct strbuf *metadata, const char *key, const char *value);

#endif
