/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cache: files named by a key, with an SQLite index of their sizes, checksums and last use.
 * Any number of processes may share it. A damaged or unwritable cache only costs time.
 */
#ifndef TW_COMMON_CACHE_H
#define TW_COMMON_CACHE_H

#include "common/strbuf.h"

struct cache {
	struct arena *arena;
	const char *directory;
	struct sqlite3 *index; /* NULL: nothing is found and nothing is kept */
	bool ignore_contents; /* nothing is found, but new results are kept */
};

/* $SYSTEMTAP_DIR/tapwright, or tapwright in the user's cache folder. */
const char *cache_home(struct arena *arena);

/* Where ./bootstrap unpacks kernels: $TAPWRIGHT_KERNELS, or under the user's cache folder. */
const char *cache_kernels_root(struct arena *arena);

void cache_open(struct cache *cache, struct arena *arena);
void cache_close(struct cache *cache);

/* Drops the least used entries until the rest fit the limit. Every put does this too. */
void cache_trim(struct cache *cache);

/* Keys are plain file names. A hit stays mapped until the program ends. */
const void *cache_get(struct cache *cache, const char *key, size_t *size);
void cache_put(struct cache *cache, const char *key, const void *data, size_t size);

/* The same, copying to and from a file. */
bool cache_get_file(struct cache *cache, const char *key, const char *path);
void cache_put_file(struct cache *cache, const char *key, const char *path);

#endif
