// SPDX-License-Identifier: GPL-2.0-or-later
/* stap -q: which tapset functions and aliases scripts have used, kept for each kernel release. */
#include <sqlite3.h>
#include <stdio.h>

#include "common/file.h"
#include "driver/compilation.h"
#include "syntax/printer.h"

#define COVERAGE_VERSION 1

static const char schema[] =
	"CREATE TABLE IF NOT EXISTS counts (file TEXT NOT NULL, line INTEGER NOT NULL,"
	" type TEXT NOT NULL, name TEXT NOT NULL, compiled INTEGER NOT NULL,"
	" PRIMARY KEY (file, type, name)); PRAGMA user_version = 1";
static const char addition[] =
	"INSERT INTO counts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (file, type, name) DO UPDATE"
	" SET line = excluded.line, compiled = compiled + excluded.compiled";

static bool add_item(sqlite3_stmt *statement, const struct token *token, const char *type,
		     const char *name, bool used)
{
	token = token_origin(token);
	sqlite3_reset(statement);
	sqlite3_bind_text(statement, 1, token->source->name, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 2, token->line);
	sqlite3_bind_text(statement, 3, type, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, 4, name, -1, SQLITE_STATIC);
	sqlite3_bind_int(statement, 5, used);
	return sqlite3_step(statement) == SQLITE_DONE;
}

static bool function_is_used(const struct program *program, const struct function *function)
{
	/* A function with $variables is used through its copies. */
	vec_for_each(used, &program->functions)
		if (used->token == function->token)
			return true;
	return false;
}

static bool alias_is_used(const struct program *program, const struct probe *alias)
{
	vec_for_each(handler, &program->handlers)
		vec_for_each(point, &handler->chain)
			if (vec_contains(&alias->points, point))
				return true;
	return false;
}

static bool add_library(struct compilation *compilation, sqlite3_stmt *statement)
{
	const struct program *program = &compilation->program;
	struct arena *arena = compilation->arena;
	bool fine = true;

	library_load_all(&compilation->library);
	vec_for_each(unit, &compilation->library.units) {
		if (unit->source->kind == SOURCE_USER || unit->source->name[0] == '<')
			continue;
		vec_for_each(function, &unit->functions)
			fine &= add_item(statement, function->token, "function",
					 arena_printf(arena, "%s/%u", function->name,
						      function->parameter_count),
					 function_is_used(program, function));
		vec_for_each(alias, &unit->aliases)
			fine &= add_item(statement, alias->token, "alias",
					 point_text(arena, alias->names.items[0]),
					 unit->used && alias_is_used(program, alias));
	}
	return fine;
}

static int query_number(sqlite3 *database, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	int number;

	sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
	number = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	sqlite3_finalize(statement);
	return number;
}

static bool update(struct compilation *compilation, sqlite3 *database, const char *path)
{
	sqlite3_stmt *statement = NULL;
	bool fine;

	sqlite3_busy_timeout(database, 60000);
	fine = sqlite3_exec(database, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK;
	if (fine && query_number(database, "PRAGMA user_version") > COVERAGE_VERSION)
		return complain("%s was written by a newer Tapwright", path);
	fine = fine && sqlite3_exec(database, schema, NULL, NULL, NULL) == SQLITE_OK &&
	       sqlite3_prepare_v2(database, addition, -1, &statement, NULL) == SQLITE_OK &&
	       add_library(compilation, statement);
	sqlite3_finalize(statement);
	if (!fine || sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) != SQLITE_OK)
		return complain("cannot update %s: %s", path, sqlite3_errmsg(database));
	fprintf(stderr, "Coverage in %s: %d of %d functions, %d of %d aliases\n", path,
		query_number(database,
			     "SELECT count(*) FROM counts WHERE type = 'function' AND compiled"),
		query_number(database, "SELECT count(*) FROM counts WHERE type = 'function'"),
		query_number(database,
			     "SELECT count(*) FROM counts WHERE type = 'alias' AND compiled"),
		query_number(database, "SELECT count(*) FROM counts WHERE type = 'alias'"));
	return true;
}

bool record_coverage(struct compilation *compilation)
{
	const char *home = cache_home(compilation->arena);
	const char *path =
		arena_printf(compilation->arena, "%s/%s.db", home, compilation->kernel.release);
	sqlite3 *database = NULL;
	bool fine;

	make_directories(home, 0700);
	if (sqlite3_open(path, &database) == SQLITE_OK)
		fine = update(compilation, database, path);
	else
		fine = complain("cannot open %s: %s", path, sqlite3_errmsg(database));
	sqlite3_close(database);
	return fine;
}
