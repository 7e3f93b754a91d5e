/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of analysis, in the order that analyse.c first runs them. */
#ifndef TW_SEMA_PASSES_H
#define TW_SEMA_PASSES_H

#include "sema/program.h"

/* names.c: a library file's probes and embedded C come with anything that is used from it. */
void use_unit(struct program *program, struct unit *unit);

/* expand.c: adds a handler for each way from a probe's points, through aliases, to sites. */
void expand_probe(struct program *program, const struct probe *probe);

/* probewrite.c */
void answer_probewrite(struct arena *arena, struct node *node, struct node *users_code);

/* forms.c: a condition is checked once its names are bound, the rest before. */
bool check_forms(struct diagnostics *diag, struct node *code);
void check_condition(struct diagnostics *diag, struct node *condition);

/* names.c: ties variables and calls to what they name, here and in all that is called. */
void bind_body(struct program *program, struct body *body);
void bind_call(struct program *program, struct node *call);
void check_declarations(struct program *program);
void report_not_global(struct program *program, const struct token *at, const char *name);

/* usage.c: works out the functions, globals and bodies in use, and counts reads and writes. */
void find_usage(struct program *program);

/* effects.c: needs find_usage(). */
void find_effects(struct program *program);

/* Whether the node, its operands and callees aside, does what cannot be undone. Output can be. */
bool acts_itself(const struct node *node);

bool has_effect(const struct node *node);
bool has_own_effect(const struct node *node); /* apart from its operands' */

/* simplify.c: removes what cannot be seen, and leaves usage and effects up to date. */
void simplify(struct program *program);

/* Only its first round. A function whose calls it removed stays in the program's lists. */
void simplify_once(struct program *program);

/* fold.c: gives a constant expression's value, or the branch that a constant condition takes; else @node. */
struct node *fold_constant(struct arena *arena, struct node *node);

/* Folds every body. Returns whether any changed. */
bool fold_constants(struct program *program);
bool never_completes(const struct node *statement);

/* instantiate.c: lowers the $variables of the handlers not yet lowered, for each of their sites. */
void instantiate_handlers(struct program *program);

/* types.c: the first two are for code that is yet to be simplified and lowered, which may drop some. */
void check_arities(struct program *program);
void infer_early_types(struct program *program);
void infer_types(struct program *program, bool report);

/* display.c: globals that the script writes and never reads are printed when it ends. */
void mark_displayed_globals(struct program *program);
bool add_global_probes(struct program *program);

/* export.c */
bool add_global_export(struct program *program);

/* checks.c: what is left to refuse once types are known, and what emitting needs to know. */
void check_program(struct program *program);

/* privilege.c */
void check_privilege(struct program *program);

/* warnings.c: what is legal, and most likely a mistake. Fails if the script would do nothing. */
void warn_of_mistakes(struct program *program);

/* Notes, after an error, the aliases that led to it. */
void note_alias_chain(struct program *program, const struct handler *handler);

#endif
