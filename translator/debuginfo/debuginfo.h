/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions about the kernel's code and types. Callers never learn which format answered. */
#ifndef TW_DEBUGINFO_DEBUGINFO_H
#define TW_DEBUGINFO_DEBUGINFO_H

#include "debuginfo/ctype.h"
#include "target/image.h"

struct debuginfo {
	struct kernel *kernel;
	struct btf_reader *btf; /* opened on demand */
};

void debuginfo_deinit(struct debuginfo *info);

/* Why nothing is known about the kernel's types; NULL if something is. */
const char *debuginfo_problem(struct debuginfo *info);

struct ctype *debuginfo_type(struct debuginfo *info, const char *name);
bool debuginfo_enumerator(struct debuginfo *info, const char *name, int64_t *value);

/*
 * A function's prototype, if its arguments are surely where the calling convention puts them.
 * Otherwise NULL, and *why_not says so.
 */
struct ctype *debuginfo_prototype(struct debuginfo *info, const char *function,
				  const char **why_not);

/* A tracepoint's arguments; false if they are not known. */
bool debuginfo_tracepoint(struct debuginfo *info, const char *name, struct cmember_list *arguments);

#endif
