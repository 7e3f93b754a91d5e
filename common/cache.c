// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/cache.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"

#define DEFAULT_LIMIT_MB 256
#define INDEX_NAME "index-1.sqlite" /* the number is the format's version */

static const char schema[] =
	"PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE;"
	"CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY,"
	" size INTEGER NOT NULL, checksum TEXT NOT NULL, used INTEGER NOT NULL)";

static const char *user_cache(struct arena *arena)
{
	const char *base = getenv("XDG_CACHE_HOME");

	if (base && *base)
		return path_join(arena, base, "tapwright");
	return path_join(arena, getenv("HOME") ?: "/nonexistent", ".cache/tapwright");
}

const char *cache_home(struct arena *arena)
{
	const char *chosen = getenv("SYSTEMTAP_DIR");

	return chosen && *chosen ? path_join(arena, chosen, "tapwright") : user_cache(arena);
}

const char *cache_kernels_root(struct arena *arena)
{
	return getenv("TAPWRIGHT_KERNELS") ?: path_join(arena, user_cache(arena), "kernels");
}

static const char *entry_path(struct cache *cache, const char *key)
{
	return path_join(cache->arena, cache->directory, key);
}

static int open_index(struct cache *cache)
{
	int result = sqlite3_open(entry_path(cache, INDEX_NAME), &cache->index);

	if (result == SQLITE_OK) {
		sqlite3_busy_timeout(cache->index, 10000);
		result = sqlite3_exec(cache->index, schema, NULL, NULL, NULL);
	}
	if (result != SQLITE_OK)
		cache_close(cache);
	return result;
}

/* Without their index the files could never be found or evicted. */
static void discard_everything(struct cache *cache)
{
	struct strings names = list_directory(cache->arena, cache->directory);

	vec_for_each(name, &names)
		if (!streq(name, "cache_mb_limit"))
			unlink(entry_path(cache, name));
}

void cache_open(struct cache *cache, struct arena *arena)
{
	int result;

	*cache = (struct cache){ arena, .directory = path_join(arena, cache_home(arena), "cache") };
	if (!make_directories(cache->directory, 0700)) {
		complain("warning: working without a cache: %s: %s", cache->directory,
			 strerror(errno));
		return;
	}
	result = open_index(cache);
	if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) {
		complain("warning: the cache in %s was damaged and starts afresh",
			 cache->directory);
		discard_everything(cache);
		result = open_index(cache);
	}
	if (result != SQLITE_OK)
		complain("warning: working without a cache: %s: %s", cache->directory,
			 sqlite3_errstr(result));
}

void cache_close(struct cache *cache)
{
	sqlite3_close(cache->index);
	cache->index = NULL;
}

/* A failure gives NULL, which SQLite's other calls accept and fail on. */
static sqlite3_stmt *prepare(struct cache *cache, const char *sql, const char *key)
{
	sqlite3_stmt *statement = NULL;

	sqlite3_prepare_v2(cache->index, sql, -1, &statement, NULL);
	if (key)
		sqlite3_bind_text(statement, 1, key, -1, SQLITE_TRANSIENT);
	return statement;
}

static bool execute(sqlite3_stmt *statement)
{
	bool done = sqlite3_step(statement) == SQLITE_DONE;

	sqlite3_finalize(statement);
	return done;
}

static int64_t microseconds_now(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return now.tv_sec * 1000000 + now.tv_usec;
}

const void *cache_get(struct cache *cache, const char *key, size_t *size)
{
	sqlite3_stmt *statement;
	const char *checksum = NULL;
	const void *data;

	if (!cache->index || cache->ignore_contents)
		return NULL;
	statement = prepare(cache, "SELECT checksum FROM entries WHERE key = ?1", key);
	if (sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_text(statement, 0))
		checksum =
			arena_strdup(cache->arena, (const char *)sqlite3_column_text(statement, 0));
	sqlite3_finalize(statement);
	data = checksum ? file_map(entry_path(cache, key), size) : NULL;
	if (!data || !streq(checksum, digest(cache->arena, data, *size)))
		return NULL;
	statement = prepare(cache, "UPDATE entries SET used = ?2 WHERE key = ?1", key);
	sqlite3_bind_int64(statement, 2, microseconds_now());
	execute(statement);
	return data;
}

static int64_t size_limit(struct cache *cache)
{
	const char *text = file_read_text(cache->arena, entry_path(cache, "cache_mb_limit"));
	int64_t megabytes = text ? strtoll(text, NULL, 10) : DEFAULT_LIMIT_MB;

	return MIN(MAX(megabytes, 0), INT32_MAX) << 20;
}

/* The entries that do not fit in ?1 bytes. */
#define EXCESS \
	"SELECT key FROM (SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS total FROM entries) WHERE total > ?1"

void cache_trim(struct cache *cache)
{
	sqlite3_stmt *statement = prepare(cache, EXCESS, NULL);

	sqlite3_bind_int64(statement, 1, size_limit(cache));
	while (sqlite3_step(statement) == SQLITE_ROW)
		unlink(entry_path(
			cache, path_base((const char *)sqlite3_column_text(statement, 0) ?: "")));
	sqlite3_finalize(statement);
	statement = prepare(cache, "DELETE FROM entries WHERE key IN (" EXCESS ")", NULL);
	sqlite3_bind_int64(statement, 1, size_limit(cache));
	execute(statement);
}

void cache_put(struct cache *cache, const char *key, const void *data, size_t size)
{
	sqlite3_stmt *statement;
	const char *partial;

	/* The write lock also makes the one temporary name ours. */
	if (!cache->index || !execute(prepare(cache, "BEGIN IMMEDIATE", NULL)))
		return;
	partial = entry_path(cache, "partial");
	statement = prepare(cache, "REPLACE INTO entries VALUES (?1, ?2, ?3, ?4)", key);
	sqlite3_bind_int64(statement, 2, (int64_t)size);
	sqlite3_bind_text(statement, 3, digest(cache->arena, data, size), -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 4, microseconds_now());
	if (execute(statement) && file_write(partial, data, size) &&
	    rename(partial, entry_path(cache, key)) == 0) {
		cache_trim(cache);
		if (execute(prepare(cache, "COMMIT", NULL)))
			return;
	}
	unlink(partial);
	execute(prepare(cache, "ROLLBACK", NULL));
}

bool cache_get_file(struct cache *cache, const char *key, const char *path)
{
	size_t size;
	const void *data = cache_get(cache, key, &size);

	return data && file_write(path, data, size);
}

void cache_put_file(struct cache *cache, const char *key, const char *path)
{
	STRBUF(contents);

	if (file_read(path, &contents))
		cache_put(cache, key, contents.data, contents.length);
}
