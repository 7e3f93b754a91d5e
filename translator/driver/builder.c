// SPDX-License-Identifier: GPL-2.0-or-later
/* --build-as: passes 1 to 4 in a child that is another user. The module is named and signed here. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "driver/compilation.h"

static bool become(struct arena *arena, const char *name)
{
	const struct passwd *user = getpwnam(name);

	if (!user)
		return complain("--build-as: there is no user '%s'", name);
	if (user->pw_uid == getuid())
		return true;
	if (initgroups(name, user->pw_gid) || setgid(user->pw_gid) || setuid(user->pw_uid))
		return complain("cannot build as %s: %s", name, strerror(errno));
	setenv("TAPWRIGHT_KERNELS", cache_kernels_root(arena), 1);
	setenv("HOME", user->pw_dir, 1);
	unsetenv("XDG_CACHE_HOME");
	unsetenv("SYSTEMTAP_DIR");
	return true;
}

bool builder_hand_over(const struct compilation *compilation, const struct strbuf *module,
		       const char *key)
{
	int sink = compilation->options->builder_sink;

	return dprintf(sink, "%d%s%c%s%c", compilation->probe_context.reads_input, key, 0,
		       compilation->code, 0) > 0 &&
	       fd_write_all(sink, module->data, module->length);
}

/* The other user is not trusted with our memory, so each part is measured. */
static bool take_over(struct compilation *compilation, const struct strbuf *parts,
		      struct strbuf *module, const char **key)
{
	const char *end = parts->data + parts->length,
		   *code = parts->data + strlen(parts->data) + 1;

	if (code >= end || code + strlen(code) >= end || !*parts->data ||
	    parts->data[1 + strspn(parts->data + 1, "0123456789abcdef")])
		return complain("the build as %s gave no module", compilation->options->builder);
	compilation->probe_context.reads_input = *parts->data == '1';
	*key = arena_strdup(compilation->arena, parts->data + 1);
	compilation->code = arena_strdup(compilation->arena, code);
	code += strlen(code) + 1;
	strbuf_add(module, code, end - code);
	return true;
}

bool builder_run(struct compilation *compilation, struct strbuf *module, const char **key)
{
	struct options own = *compilation->options;
	int sink CLEANUP(close_fd) = memfd_create("module", MFD_CLOEXEC), status = 1;
	pid_t child;
	STRBUF(parts);

	fflush(NULL);
	child = sink < 0 ? -1 : fork();
	if (child < 0)
		return complain("cannot start a build: %s", strerror(errno));
	if (!child) {
		if (!become(own.arena, own.builder))
			_exit(1);
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		own.builder = NULL;
		own.builder_sink = sink;
		own.last_pass = MIN(own.last_pass, PASS_BUILD);
		status = compile_and_run(&own);
		_exit(fflush(stdout) || status);
	}
	TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return !status && !lseek(sink, 0, SEEK_SET) && fd_read_all(sink, &parts, INT32_MAX) &&
	       (!parts.length || take_over(compilation, &parts, module, key));
}
