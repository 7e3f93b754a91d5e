/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Errors and warnings. They are recorded, so work goes on after one, and a trial can drop its own. */
#ifndef TW_SYNTAX_DIAGNOSTICS_H
#define TW_SYNTAX_DIAGNOSTICS_H

#include "common/table.h"
#include "syntax/palette.h"
#include "syntax/source.h"

enum severity { SEVERITY_NOTE, SEVERITY_REMARK, SEVERITY_WARNING, SEVERITY_ERROR };

struct diagnostic {
	enum severity severity;
	const struct token *token; /* may be NULL */
	const char *message;
};

struct diagnostics {
	struct arena *arena;
	struct VEC_OF(struct diagnostic) pending;
	struct table printed; /* a body shared by many probes fails in the same way in each */
	unsigned errors; /* printed or pending */
	unsigned errors_printed, warnings_printed;
	struct palette palette;
	bool hide_warnings;
	bool warnings_are_errors;
};

/* Always false, so that a failing function can return it. */
bool diag_error(struct diagnostics *diag, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);
void diag_warning(struct diagnostics *diag, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* A warning that SystemTap does not give. So that its scripts still pass, -W leaves it out. */
void diag_remark(struct diagnostics *diag, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Adds to the error or warning before it. */
void diag_note(struct diagnostics *diag, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Those of @candidates that are spelt most like @name, if any is close. */
struct strings closest_names(struct arena *arena, const char *name,
			     const struct strings *candidates);

/* Adds a note with those. */
void diag_suggest(struct diagnostics *diag, const char *name, const struct strings *candidates);

static inline unsigned diag_mark(const struct diagnostics *diag)
{
	return diag->pending.count;
}

/* The first error recorded since @mark, or NULL. */
const struct diagnostic *diag_error_since(const struct diagnostics *diag, unsigned mark);
void diag_drop_since(struct diagnostics *diag, unsigned mark);

/* The pending errors and their causes, a line each with tabs between the columns. */
const char *diag_catalogue(const struct diagnostics *diag);

/* Prints what is pending. Returns whether there has been no error. */
bool diag_flush(struct diagnostics *diag);

/* "file:line:column" */
const char *token_place(struct arena *arena, const struct token *token);

#endif
