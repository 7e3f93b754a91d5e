/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions about a script that is being written. The translator's own passes answer them, once each. */
#ifndef TW_EDITOR_STUDY_H
#define TW_EDITOR_STUDY_H

#include "driver/compilation.h"
#include "editor/outline.h"
#include "editor/reference.h"

struct study {
	struct arena *arena;
	struct compilation *compilation;
	struct library *library;
	const struct source *source;
	struct outline outline;
	struct unit *unit;
	unsigned first_diagnostic; /* that is the script's */
};

/* A name that can be used at some place, and its type. */
struct typed_name {
	const char *name, *type;
};

struct typed_names VEC_OF(struct typed_name);

/* Parses it, with placeholders for its arguments. */
void study_start(struct study *study, struct compilation *compilation, const struct source *source);

/* Leaves every error and warning pending. */
void study_analyse(struct study *study);

/* After that: the type of a variable as the script would declare it, or NULL. */
const char *study_variable_type(struct study *study, const struct word *word);

/* The $variables, and the variables from aliases, of the probe that @word is in. */
struct typed_names study_probe_variables(struct study *study, const struct word *word);

/* Of what comes before @arrow, a "->". */
struct typed_names study_members(struct study *study, const struct word *arrow);

/* What a probe point with wildcards stands for, as pp() gives each. */
struct strings study_sites(struct study *study, const char *point);

/* From the start of @first to the end of @last. */
const char *study_text(const struct study *study, const struct word *first,
		       const struct word *last);

/* NULL if the comments say nothing of it. */
const struct entry *study_entry(struct study *study, enum role role, const char *name);

#endif
