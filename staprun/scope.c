// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/scope.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>

#include "common/file.h"
#include "runtime/shared/abi.h"

/* A folder of cgroup version 2, or a name as /proc/PID/cgroup shows it. */
static int open_cgroup(struct arena *arena, const char *name)
{
	static const char *const prefixes[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		int folder = open(arena_printf(arena, "%s%s", prefixes[i], name),
				  O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		struct statfs about;

		if (folder >= 0 && !fstatfs(folder, &about) && about.f_type == CGROUP2_SUPER_MAGIC)
			return folder;
		close_fd(&folder);
	}
	return -1;
}

bool scope_apply(const struct run_options *options, struct module *module)
{
	int cgroup CLEANUP(close_fd) =
		options->cgroup ? open_cgroup(module->arena, options->cgroup) : -1;
	struct tw_scope scope = { .cpus = (uintptr_t)options->cpus,
				  .cpus_length = strlen(options->cpus ?: ""),
				  .cgroup = cgroup };

	if (options->cgroup && cgroup < 0)
		return complain("there is no cgroup (version 2) '%s'", options->cgroup);
	return (!options->cpus && !options->cgroup) ||
	       module_request(module, TW_IOC_SCOPE, &scope, "cannot limit the script's scope");
}
