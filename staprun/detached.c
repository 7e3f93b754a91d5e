// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/detached.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/file.h"
#include "runtime/abi.h"
#include "staprun/session.h"

/* -1 if no module of ours has this name. */
static long custody_of(struct arena *arena, const char *name)
{
	const char *text = file_read_text(
		arena,
		arena_printf(arena, "/sys/module/%s/parameters/" TW_CUSTODY_PARAMETER, name));

	return text ? strtol(text, NULL, 10) : -1;
}

static struct strings modules_in(struct arena *arena, enum tw_custody custody)
{
	struct strings lines =
		strings_split(arena, file_read_text(arena, "/proc/modules") ?: "", "\n");
	struct strings found = {};

	vec_for_each(line, &lines) {
		const char *name = arena_strndup(arena, line, strcspn(line, " "));

		/* Each of ours is out of tree, and so has taints in brackets. */
		if (strchr(line, '(') && custody_of(arena, name) == custody)
			vec_push(arena, &found, name);
	}
	return found;
}

void detached_clear_orphans(struct arena *arena)
{
	struct strings orphans = modules_in(arena, TW_CUSTODY_ORPHANED);

	vec_for_each(name, &orphans)
		if (syscall(SYS_delete_module, name, O_NONBLOCK) == 0)
			complain("removed %s, whose staprun was killed", name);
}

static bool remove_unused(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) == 0 ||
	       complain("cannot remove %s: %s", name,
			errno == EWOULDBLOCK ? "a staprun is attached to it" : strerror(errno));
}

static bool attach(const struct run_options *options, struct arena *arena, const char *name)
{
	struct module module = { .arena = arena, .path = name, .control = -1 };
	long custody = custody_of(arena, name);
	bool fine;

	if (custody < 0)
		return complain("no Tapwright module named %s is loaded", name);
	if (custody != TW_CUSTODY_DETACHED && options->output.discard)
		return remove_unused(name);
	module.control = open(arena_printf(arena, "/proc/" TW_CONTROL_PREFIX "%s", name),
			      O_RDWR | O_CLOEXEC);
	if (module.control < 0)
		return complain("cannot attach to %s: %s", name,
				errno == EBUSY ? "a staprun is attached to it" : strerror(errno));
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
	all = modules_in(arena, TW_CUSTODY_DETACHED);
	vec_for_each(each, &all)
		fine &= attach(options, arena, each);
	return fine;
}
