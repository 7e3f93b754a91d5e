/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building for other hosts: signing, bundles and fleets. */
#ifndef TW_DEPLOY_DEPLOY_H
#define TW_DEPLOY_DEPLOY_H

#include <sys/types.h>

#include "common/output_options.h"
#include "common/strbuf.h"
#include "common/vec.h"

struct options;

struct deploy_options {
	const char *signing_database; /* NULL: no signing; "": the default */
	const char *bundle;
	struct strings releases; /* every -r */
	struct strings remotes, remote_files;
	bool remote_prefix;
	const char *ssh_config;
	const char *metrics;
	bool export_globals;
	int module_sink; /* if not 0, the module is written here and nowhere else */
};

/* A build in a child process, so that one command can build for several kernels. */
struct side_build {
	pid_t pid; /* 0 once it is finished */
	int sink;
	struct strbuf module; /* empty if it failed */
};

/* deploy.c: does what the options ask for, and returns the exit status. */
int deploy(struct options *options);
bool deploy_note_release(void *options, const char *release);
const char *deploy_default_name(const struct options *options, const char *key);
bool deploy_sign(const struct options *options, struct strbuf *module);

/* side_build.c. @arch may be NULL. With @wait false, finishing does nothing while it runs. */
void side_build_start(struct side_build *build, const struct options *options, const char *arch,
		      const char *release);
void side_build_finish(struct side_build *build, bool wait);

/* bundling.c, fleet.c */
bool build_bundle(struct options *options);
bool run_on_fleet(struct options *options);

/* run.c: staprun's options that follow from stap's, up to the module. */
struct strings staprun_options(const struct options *options, const struct output_options *output);

#endif
