// SPDX-License-Identifier: GPL-2.0-or-later
/* A table for each event's name, with a column for each field that any event of that name has. */
#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/draft.h"
#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/rows.h"

#define COMMON_COLUMNS "_seq, _time, _cpu, _pid, _tid, _comm"
#define COMMON_COUNT 6

struct event_table {
	const char *name; /* quoted */
	struct table columns, taken;
};

struct database {
	struct arena *arena;
	sqlite3 *handle;
	struct table tables, taken;
	sqlite3_stmt **inserts; /* for each type */
};

static const char *identifier(struct arena *arena, const char *name)
{
	return arena_printf(arena, "\"%s\"", replace_all(arena, name, "\"", "\"\""));
}

static bool execute(struct database *database, const char *sql)
{
	return sqlite3_exec(database->handle, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool insert_texts(struct database *database, const char *sql, const char *const *texts)
{
	sqlite3_stmt *insert;

	if (sqlite3_prepare_v2(database->handle, sql, -1, &insert, NULL))
		return false;
	for (int i = 0; i < sqlite3_bind_parameter_count(insert); i++) {
		STRBUF(text);

		add_as_utf8(&text, texts[i] ?: "", strlen(texts[i] ?: ""));
		sqlite3_bind_text(insert, i + 1, texts[i] ? strbuf_text(&text) : NULL, -1,
				  SQLITE_TRANSIENT);
	}
	sqlite3_step(insert);
	return sqlite3_finalize(insert) == SQLITE_OK;
}

static bool create_table(struct database *database, const struct record_format *type,
			 const struct record_formats *types)
{
	struct arena *arena = database->arena;
	struct strings common = strings_split(arena, COMMON_COLUMNS, ", ");
	/* SQLite keeps such names for itself. */
	const char *name = unique_name(arena, &database->taken,
				       strncasecmp(type->name, "sqlite_", 7) != 0 ?
					       type->name :
					       arena_printf(arena, "_%s", type->name));
	struct event_table *table = arena_new(arena, struct event_table, identifier(arena, name));
	STRBUF(sql);

	table_put(arena, &database->tables, type->name, table);
	vec_for_each(column, &common)
		unique_name(arena, &table->taken, column);
	strbuf_printf(
		&sql,
		"CREATE TABLE %s (_seq INTEGER PRIMARY KEY, _time INTEGER, _cpu INTEGER, _pid INTEGER, _tid INTEGER, _comm TEXT",
		table->name);
	vec_for_each(namesake, types) {
		if (!streq(namesake.name, type->name))
			continue;
		vec_for_each(field, &namesake.fields) {
			if (table_get(&table->columns, field.name))
				continue;
			table_put(arena, &table->columns, field.name,
				  identifier(arena, unique_name(arena, &table->taken, field.name)));
			strbuf_printf(&sql, ", %s %s",
				      (char *)table_get(&table->columns, field.name),
				      field_is_text(field) ? "TEXT" : "INTEGER");
		}
	}
	strbuf_putc(&sql, ')');
	return execute(database, sql.data) &&
	       insert_texts(
		       database, "INSERT INTO _events VALUES (?, ?, ?)",
		       (const char *[]){ name, type->name, type->is_named ? NULL : type->text });
}

static bool prepare_insert(struct database *database, const struct rows *rows)
{
	const struct event_table *table = table_get(&database->tables, rows->type->name);
	STRBUF(sql);

	strbuf_printf(&sql, "INSERT INTO %s (" COMMON_COLUMNS, table->name);
	vec_for_each(field, &rows->type->fields)
		strbuf_printf(&sql, ", %s", (char *)table_get(&table->columns, field.name));
	strbuf_puts(&sql, ") VALUES (?");
	for (unsigned i = 1; i < COMMON_COUNT + rows->type->fields.count; i++)
		strbuf_puts(&sql, ", ?");
	strbuf_putc(&sql, ')');
	return !sqlite3_prepare_v2(database->handle, sql.data, -1,
				   &database->inserts[rows->type_number], NULL);
}

static bool insert_rows(struct database *database, struct rows *rows)
{
	STRBUF(name);

	for (int64_t sequence = 1; rows_next(rows); sequence++) {
		const struct event *event = &rows->event;
		int64_t common[] = { sequence, (int64_t)event->time, event->cpu,
				     (int64_t)event->process, (int64_t)event->thread };
		sqlite3_stmt *insert;
		int column = 1;

		if (!database->inserts[rows->type_number] && !prepare_insert(database, rows))
			return false;
		insert = database->inserts[rows->type_number];
		for (size_t i = 0; i < ARRAY_SIZE(common); i++)
			sqlite3_bind_int64(insert, column++, common[i]);
		name.length = 0;
		add_as_utf8(&name, event->thread_name, strlen(event->thread_name));
		sqlite3_bind_text(insert, column++, strbuf_text(&name), -1, SQLITE_STATIC);
		vec_for_each(field, &rows->type->fields) {
			union tw_value value = rows->values[field_at];

			if (field_is_text(field))
				sqlite3_bind_text(insert, column++, value.string, -1,
						  SQLITE_STATIC);
			else
				sqlite3_bind_int64(insert, column++, value.number);
		}
		sqlite3_step(insert);
		if (sqlite3_reset(insert))
			return false;
	}
	return true;
}

static bool fill(struct database *database, struct rows *rows)
{
	/* An event that never came has a table too, so that a query for it gives no rows. */
	bool fine = execute(database,
			    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
			    "CREATE TABLE _recording (key TEXT, value TEXT);"
			    "CREATE TABLE _events (table_name TEXT, event TEXT, format TEXT)");

	unique_name(database->arena, &database->taken, "_recording");
	unique_name(database->arena, &database->taken, "_events");
	vec_for_each(item, &rows->conversion->recording.metadata)
		if (fine && !streq(item.key, "format") && !streq(item.key, "event"))
			fine = insert_texts(database, "INSERT INTO _recording VALUES (?, ?)",
					    (const char *[]){ item.key, item.value });
	vec_for_each(type, &rows->types)
		if (fine && !table_get(&database->tables, type.name))
			fine = create_table(database, &type, &rows->types);
	return fine && insert_rows(database, rows) && execute(database, "COMMIT");
}

bool convert_to_sqlite(struct conversion *conversion)
{
	struct arena *arena = conversion->arena;
	const char *path = conversion->output_path;
	struct draft draft CLEANUP(draft_drop) = {};
	ROWS(rows, conversion);
	struct database database = {
		arena, .inserts = arena_alloc(arena, rows->types.count * sizeof(sqlite3_stmt *))
	};
	struct stat status;
	bool fine;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return complain("cannot write %s: a database must be an ordinary file", path);
	if (!draft_begin(&draft, arena, path) || truncate(draft.name, 0))
		return complain("cannot write %s: %s", path, strerror(errno));
	/* SQLite gives names such as "file:x" a meaning. */
	fine = (!sqlite3_open_v2(
			arena_printf(arena, "%s%s", *draft.name == '/' ? "" : "./", draft.name),
			&database.handle,
			SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL) &&
		fill(&database, rows)) ||
	       complain("cannot write %s: %s", path, sqlite3_errmsg(database.handle));
	for (unsigned i = 0; i < rows->types.count; i++)
		sqlite3_finalize(database.inserts[i]);
	sqlite3_close(database.handle);
	return fine &&
	       (draft_keep(&draft) || complain("cannot write %s: %s", path, strerror(errno)));
}
