// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/module_file.h"
#include "deploy/deploy.h"
#include "driver/compilation.h"

void side_build_start(struct side_build *build, const struct options *options, const char *arch,
		      const char *release)
{
	struct options own = *options;
	sigset_t none;

	fflush(NULL);
	build->sink = memfd_create("module", MFD_CLOEXEC);
	build->pid = build->sink < 0 ? -1 : fork();
	if (build->pid < 0) {
		complain("cannot start a build: %s", strerror(errno));
		close_fd(&build->sink);
		build->pid = 0;
	} else if (!build->pid) {
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		own.last_pass = PASS_BUILD;
		own.kernel.release = release;
		own.kernel.arch = arch;
		own.deploy.module_sink = build->sink;
		_exit(compile_and_run(&own));
	}
}

void side_build_finish(struct side_build *build, bool wait)
{
	int status = 1;

	if (!build->pid || !TEMP_FAILURE_RETRY(waitpid(build->pid, &status, wait ? 0 : WNOHANG)))
		return;
	build->pid = 0;
	if (status || lseek(build->sink, 0, SEEK_SET) ||
	    !fd_read_all(build->sink, &build->module, MODULE_SIZE_MAX))
		strbuf_deinit(&build->module);
	close_fd(&build->sink);
}
