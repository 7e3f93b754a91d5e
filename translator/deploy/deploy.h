/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building for other hosts: bundles and fleets. */
#ifndef TW_DEPLOY_DEPLOY_H
#define TW_DEPLOY_DEPLOY_H

#include <sys/types.h>

#include "driver/options.h"

/* A build in a child process, so that one command can build for several kernels. */
struct side_build {
	pid_t pid; /* 0 once it is finished */
	int sink;
	struct strbuf module; /* empty if it failed */
};

/* deploy.c: does what the options ask for, and returns the exit status. */
int deploy(struct options *options);

/* side_build.c. @arch may be NULL. With @wait false, finishing does nothing while it runs. */
void side_build_start(struct side_build *build, const struct options *options, const char *arch,
		      const char *release);
void side_build_finish(struct side_build *build, bool wait);

/* bundling.c, fleet.c */
bool build_bundle(struct options *options);
bool update_bundle(const struct options *options);
bool run_on_fleet(struct options *options);

#endif
