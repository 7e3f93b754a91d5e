/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything that the script and the tapsets declare, by name. */
#ifndef TW_SEMA_LIBRARY_H
#define TW_SEMA_LIBRARY_H

#include "syntax/parse.h"
#include "target/kernel.h"

struct unit_list VEC_OF(struct unit *);

struct alias {
	const struct probe_point *name;
	const struct probe *definition;
	const struct unit *unit;
};

struct alias_list VEC_OF(struct alias *);

/* All that has one name. An alias goes by its first component. */
struct declarations {
	struct function_list functions;
	struct variable_list globals;
	struct alias_list aliases;
	bool has_generated_aliases; /* if there are any to generate */
};

struct tapset_directory {
	const char *path;
	enum source_kind kind;
	bool loaded, uses_arguments; /* of a file */
};

struct tapset_path VEC_OF(struct tapset_directory);

struct library {
	struct diagnostics *diag;
	struct parse_settings *settings;
	struct tapset_path files;
	const char *index; /* of the files; NULL once all are read */
	struct table asked; /* what has been looked up in it */
	struct unit_list units; /* those read so far */
	struct table names; /* to a struct declarations */
	bool macros_use_arguments; /* a .stpm file has a $1 or the like */
};

/* Finds the tapsets, which are read as their names are asked for. One that is broken gets a warning and is left out. */
void library_load(struct library *library, const struct tapset_path *path, struct kernel *kernel);
void library_load_all(struct library *library);

/* Those for any kernel. */
struct tapset_path tapset_files_in(struct arena *arena, const char *folder);

/* Parses a source and adds what it declares. */
struct unit *library_add(struct library *library, const struct source *source);

/* operator_uses.c */
void check_operator_uses(struct library *library, const struct unit *unit);

/* Text that the translator made up, as a source. */
const struct source *source_of_text(struct arena *arena, const char *name, const char *text,
				    enum source_kind kind);

/* NULL, with an error recorded, if it cannot be read. "-" is the standard input. */
const struct source *source_of_file(struct diagnostics *diag, const char *path,
				    enum source_kind kind);

/* These give an empty list for an unknown name. */
const struct function_list *library_functions(struct library *library, const char *name);
const struct variable_list *library_globals(struct library *library, const char *name);
const struct alias_list *library_aliases(struct library *library, const char *first_component);

struct strings library_function_names(struct library *library);
struct strings library_global_names(struct library *library); /* in the files read so far */
struct strings library_alias_roots(struct library *library);

#endif
