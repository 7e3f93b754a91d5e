// SPDX-License-Identifier: GPL-2.0-or-later
#include "build/identity.h"

#include <unistd.h>

#include "common/keys/database.h"
#include "common/keys/signature.h"
#include "common/module_file.h"

/* A signed module cannot be renamed later, and must not share a cached file with an unsigned one. */
static const char *default_name(struct arena *arena, const char *key,
				const struct identity *identity)
{
	if (!identity->signing_database)
		return arena_printf(arena, "stap_%s", key);
	if (identity->runs_now)
		return arena_printf(arena, "stap_%s_%d", key, getpid());
	return arena_printf(arena, "stap_%s_signed", key);
}

bool module_identify(struct arena *arena, struct strbuf *module, const char *key,
		     struct identity *identity)
{
	const char *database = identity->signing_database;

	identity->name = identity->name ?: default_name(arena, key, identity);
	if (!module_file_rename(module, identity->name))
		return complain("cannot name the module that was built");
	if (!database)
		return true;
	return signature_add(arena, module, *database ? database : key_database_default(arena));
}
