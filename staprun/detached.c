// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/detached.h"

#include <stdlib.h>

#include "common/file.h"
#include "runtime/shared/abi.h"
#include "staprun/load/broker.h"
#include "staprun/session.h"

/* -1 if no module of ours has this name. */
static long ownership_of(struct arena *arena, const char *name)
{
	const char *text = file_read_text(
		arena, arena_printf(arena, "/sys/module/%s/parameters/" TW_OWNER_PARAMETER, name));

	return text ? strtol(text, NULL, 10) : -1;
}

static struct strings modules_in(struct arena *arena, enum tw_ownership ownership)
{
	struct strings lines =
		strings_split(arena, file_read_text(arena, "/proc/modules") ?: "", "\n");
	struct strings found = {};

	vec_for_each(line, &lines) {
		const char *name = arena_strndup(arena, line, strcspn(line, " "));

		/* Each of ours is out of tree, and so has taints in brackets. */
		if (strchr(line, '(') && ownership_of(arena, name) == ownership &&
		    !is_another_users(arena, name))
			vec_push(arena, &found, name);
	}
	return found;
}

void detached_clear_orphans(struct arena *arena)
{
	struct strings orphans = modules_in(arena, TW_ORPHANED);

	vec_for_each(name, &orphans)
		if (broker_try_unload(name))
			complain("removed %s, whose staprun was killed", name);
}

static bool attach(const struct run_options *options, struct arena *arena, const char *name)
{
	struct module module = { .arena = arena, .path = name, .control = -1 };
	long ownership = ownership_of(arena, name);
	bool fine;

	if (ownership < 0)
		return complain("no Tapwright module named %s is loaded", name);
	if (ownership != TW_DETACHED && options->output.discard)
		return broker_unload(name);
	module.control = broker_open_control(arena, name);
	if (module.control < 0)
		return false;
	fine = session_run(options, &module, &(struct command){ .gate = -1 });
	return module_close(&module) && fine;
}

bool detached_run(const struct run_options *options, struct arena *arena)
{
	const char *name = path_base(options->module_path);
	struct strings all;
	bool fine = true;

	output_block_signals();
	signal(SIGPIPE, SIG_IGN);
	if (ends_with(name, ".ko"))
		name = arena_strndup(arena, name, strlen(name) - 3);
	if (!options->output.discard || !streq(name, "*"))
		return attach(options, arena, name);
	all = modules_in(arena, TW_DETACHED);
	vec_for_each(each, &all)
		fine &= attach(options, arena, each);
	return fine;
}
