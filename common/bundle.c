// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/bundle.h"

#include <sqlite3.h>

#include "common/digest.h"

#define APPLICATION_ID 0x54574244 /* "TWBD" */
#define FORMAT_VERSION 2
#define BUSY_WAIT_MS 30000

static const char schema[] =
	"CREATE TABLE modules (arch TEXT NOT NULL, release TEXT NOT NULL, build_id TEXT NOT NULL,"
	" source TEXT NOT NULL, checksum TEXT NOT NULL, image BLOB NOT NULL,"
	" PRIMARY KEY (arch, release, build_id));"
	"PRAGMA application_id = %d";

/* Version 1 lacks this table. What is taken out of it must not stay in the file. */
static const char parts_schema[] =
	"CREATE TABLE IF NOT EXISTS parts (kind TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL);"
	"PRAGMA secure_delete = ON; DELETE FROM parts; PRAGMA user_version = %d";

bool is_bundle(const struct strbuf *contents)
{
	return streq(strbuf_text(contents), "SQLite format 3");
}

static void close_database(sqlite3 **database)
{
	sqlite3_close_v2(*database);
}

static void finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

static bool failed(sqlite3 *database, const char *path)
{
	return complain("cannot use the bundle %s: %s", path, sqlite3_errmsg(database));
}

static bool open_database(struct arena *arena, const char *path, int flags, sqlite3 **database)
{
	/* SQLite gives names such as "file:x" and ":memory:" a meaning. */
	if (sqlite3_open_v2(arena_printf(arena, "%s%s", *path == '/' ? "" : "./", path), database,
			    flags, NULL))
		return failed(*database, path);
	sqlite3_busy_timeout(*database, BUSY_WAIT_MS);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	return true;
}

/* -1 on failure. */
static int query_number(sqlite3 *database, const char *sql)
{
	sqlite3_stmt *query CLEANUP(finalize) = NULL;

	return !sqlite3_prepare_v2(database, sql, -1, &query, NULL) &&
			       sqlite3_step(query) == SQLITE_ROW ?
		       sqlite3_column_int(query, 0) :
		       -1;
}

static bool check_format(sqlite3 *database, const char *path)
{
	if (query_number(database, "PRAGMA application_id") != APPLICATION_ID)
		return complain("%s is not a Tapwright bundle", path);
	return query_number(database, "PRAGMA user_version") <= FORMAT_VERSION ||
	       complain("the bundle %s was made by a newer Tapwright", path);
}

static const char *column(struct arena *arena, sqlite3_stmt *row, int index)
{
	return arena_strdup(arena, (const char *)sqlite3_column_text(row, index) ?: "");
}

static bool open_to_read(struct arena *arena, const char *path, sqlite3 **database)
{
	if (!open_database(arena, path, SQLITE_OPEN_READONLY, database))
		return false;
	if (query_number(*database, "SELECT count(*) FROM sqlite_master") < 0)
		return complain("%s is not a Tapwright bundle, or is damaged", path);
	return check_format(*database, path);
}

bool bundle_read_parts(struct bundle_parts *parts, struct arena *arena, const char *path)
{
	sqlite3 *database CLEANUP(close_database) = NULL;
	sqlite3_stmt *rows CLEANUP(finalize) = NULL;
	int step;

	if (!open_to_read(arena, path, &database))
		return false;
	if (query_number(database, "PRAGMA user_version") == 1)
		return true;
	if (sqlite3_prepare_v2(database, "SELECT kind, name, text FROM parts ORDER BY rowid", -1,
			       &rows, NULL))
		return failed(database, path);
	while ((step = sqlite3_step(rows)) == SQLITE_ROW)
		vec_push(arena, parts,
			 (struct bundle_part){ .kind = column(arena, rows, 0),
					       .name = column(arena, rows, 1),
					       .text = column(arena, rows, 2) });
	return step == SQLITE_DONE || failed(database, path);
}

bool bundle_read(struct bundle *bundle, struct arena *arena, const char *path)
{
	sqlite3 *database CLEANUP(close_database) = NULL;
	sqlite3_stmt *rows CLEANUP(finalize) = NULL;
	int step;

	if (!open_to_read(arena, path, &database))
		return false;
	if (sqlite3_prepare_v2(
		    database,
		    "SELECT arch, release, build_id, source, checksum, image FROM modules"
		    " ORDER BY arch, release, build_id",
		    -1, &rows, NULL))
		return failed(database, path);
	while ((step = sqlite3_step(rows)) == SQLITE_ROW) {
		struct bundle_entry *entry = arena_new(
			arena, struct bundle_entry, .arch = column(arena, rows, 0),
			.release = column(arena, rows, 1), .build_id = column(arena, rows, 2),
			.source = column(arena, rows, 3));
		const void *image = sqlite3_column_blob(rows, 5) ?: "";

		vec_push(arena, bundle, entry);
		strbuf_add(&entry->image, image, sqlite3_column_bytes(rows, 5));
		if (!streq(column(arena, rows, 4),
			   digest(arena, entry->image.data, entry->image.length)))
			return complain("the module for %s in %s is damaged", entry->release, path);
	}
	return step == SQLITE_DONE || failed(database, path);
}

static bool insert(struct arena *arena, sqlite3 *database, const struct bundle_entry *entry)
{
	const char *texts[] = { entry->arch, entry->release, entry->build_id, entry->source,
				digest(arena, entry->image.data, entry->image.length) };
	sqlite3_stmt *statement CLEANUP(finalize) = NULL;
	int at = 0;

	if (sqlite3_prepare_v2(database, "INSERT OR REPLACE INTO modules VALUES (?, ?, ?, ?, ?, ?)",
			       -1, &statement, NULL))
		return false;
	for (; at < (int)ARRAY_SIZE(texts); at++)
		sqlite3_bind_text(statement, at + 1, texts[at], -1, SQLITE_STATIC);
	sqlite3_bind_blob64(statement, at + 1, entry->image.data, entry->image.length,
			    SQLITE_STATIC);
	return sqlite3_step(statement) == SQLITE_DONE;
}

static bool replace_parts(struct arena *arena, sqlite3 *database, const struct bundle_parts *parts)
{
	sqlite3_stmt *statement CLEANUP(finalize) = NULL;

	if (sqlite3_exec(database, arena_printf(arena, parts_schema, FORMAT_VERSION), NULL, NULL,
			 NULL) ||
	    sqlite3_prepare_v2(database, "INSERT INTO parts VALUES (?, ?, ?)", -1, &statement,
			       NULL))
		return false;
	vec_for_each(part, parts) {
		sqlite3_bind_text(statement, 1, part.kind, -1, SQLITE_STATIC);
		sqlite3_bind_text(statement, 2, part.name, -1, SQLITE_STATIC);
		sqlite3_bind_text(statement, 3, part.text, -1, SQLITE_STATIC);
		if (sqlite3_step(statement) != SQLITE_DONE || sqlite3_reset(statement))
			return false;
	}
	return true;
}

bool bundle_store(const struct bundle *bundle, const struct bundle_parts *parts, const char *path)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	sqlite3 *database CLEANUP(close_database) = NULL;

	if (!open_database(&arena, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &database))
		return false;
	if (sqlite3_exec(database, "BEGIN IMMEDIATE", NULL, NULL, NULL) ||
	    (!query_number(database, "SELECT count(*) FROM sqlite_master") &&
	     sqlite3_exec(database, arena_printf(&arena, schema, APPLICATION_ID), NULL, NULL,
			  NULL)))
		return failed(database, path);
	if (!check_format(database, path))
		return false;
	vec_for_each(entry, bundle)
		if (!insert(&arena, database, entry))
			return failed(database, path);
	if (parts && !replace_parts(&arena, database, parts))
		return failed(database, path);
	return !sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) || failed(database, path);
}

struct bundle_entry *bundle_find(const struct bundle *bundle, const char *arch, const char *release,
				 const char *build_id)
{
	struct bundle_entry *best = NULL;

	/* One with no build id sorts first, so an exact match wins. */
	vec_for_each(entry, bundle)
		if (streq(entry->arch, arch) && streq(entry->release, release) &&
		    (!build_id || !*entry->build_id || streq(entry->build_id, build_id)))
			best = entry;
	return best;
}

void bundle_deinit(struct bundle *bundle)
{
	vec_for_each(entry, bundle)
		strbuf_deinit(&entry->image);
}
