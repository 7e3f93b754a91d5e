/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One script's modules for several kernels, in an SQLite file. doc/production.md has the format. */
#ifndef TW_COMMON_BUNDLE_H
#define TW_COMMON_BUNDLE_H

#include "common/strbuf.h"
#include "common/vec.h"

struct bundle_entry {
	const char *arch, *release, *build_id;
	const char *source; /* a digest of the script and its arguments */
	struct strbuf image;
};

struct bundle VEC_OF(struct bundle_entry *);

/* One piece of what the modules are built from. */
struct bundle_part {
	const char *kind, *name, *text;
};

struct bundle_parts VEC_OF(struct bundle_part);

/* Whether a file's @contents can only be meant as one. */
bool is_bundle(const struct strbuf *contents);

/* These complain when they fail. */
bool bundle_read(struct bundle *bundle, struct arena *arena, const char *path);
bool bundle_read_parts(struct bundle_parts *parts, struct arena *arena, const char *path);

/*
 * Adds all of the entries or none, replacing those for the same kernels. Makes @path if need be.
 * @parts replace the file's, unless that is NULL.
 */
bool bundle_store(const struct bundle *bundle, const struct bundle_parts *parts, const char *path);

/* The entry for a kernel, or NULL. A @build_id of NULL stands for any. */
struct bundle_entry *bundle_find(const struct bundle *bundle, const char *arch, const char *release,
				 const char *build_id);

void bundle_deinit(struct bundle *bundle);

#endif
