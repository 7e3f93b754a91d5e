// SPDX-License-Identifier: GPL-2.0-or-later
#include "deploy/deploy.h"

#include <errno.h>
#include <unistd.h>

#include "common/file.h"
#include "common/word_file.h"
#include "deploy/toolbox.h"
#include "driver/compilation.h"
#include "launch/remote.h"

static bool list_hosts(struct arena *arena, struct deploy_options *deploy)
{
	vec_for_each(path, &deploy->remote_files)
		if (!word_file_read(arena, path, COMMENT_ANYWHERE, &deploy->remotes))
			return false;
	vec_for_each(host, &deploy->remotes)
		if (!remote_name_is_valid(host))
			return false;
	return deploy->remotes.count || !deploy->remote_files.count ||
	       complain("%s names no host", deploy->remote_files.items[0]);
}

static bool check_combination(const struct options *options)
{
	const struct deploy_options *deploy = &options->deploy;
	bool remote = deploy->remotes.count;

	if (!!deploy->bundle + remote + !!options->vm > 1)
		return complain("only one of --bundle, --remote and --vm can be used");
	if (deploy->bundle && deploy->bundle_to_update)
		return complain("--bundle and --update-bundle cannot be used together");
	if (deploy->withholds_source && !deploy->bundle)
		return complain("--withhold-source needs --bundle");
	if (deploy->metrics && options->vm)
		return complain("--metrics cannot be used with --vm, whose guest has no network");
	if (remote && (deploy->releases.count || options->kernel.arch))
		return complain("--remote finds each host's kernel, so it takes no -r or -a");
	if (remote && options->last_pass != PASS_RUN)
		return complain("--remote runs the script, so it takes no -p");
	if (!remote && (deploy->remote_prefix || deploy->ssh_config))
		return complain("--remote-prefix and --ssh-config need --remote");
	if (deploy->bundle && options->last_pass < PASS_BUILD)
		return complain("--bundle builds modules, so it cannot stop before pass 4");
	if (deploy->bundle &&
	    (options->assignments.count || options->output.path || deploy->metrics))
		return complain(
			"--bundle does not run the script; give globals, -o and --metrics to staprun");
	if ((remote || deploy->bundle) && (options->list_point || options->list_variables_point))
		return complain("-l and -L cannot be used with --bundle or --remote");
	return true;
}

/* Each build reads the script, and a pipe can be read only once. */
static bool keep_piped_script(struct options *options)
{
	STRBUF(text);

	if (!options->script_path || !streq(options->script_path, "-"))
		return true;
	if (!fd_read_all(STDIN_FILENO, &text, INT32_MAX))
		return complain("cannot read the script: %s", strerror(errno));
	options->script_text = strbuf_finish(&text, options->arena);
	options->script_path = NULL;
	return true;
}

int deploy(struct options *options)
{
	if (!list_hosts(options->arena, &options->deploy) || !check_combination(options))
		return 1;
	if (options->deploy.bundle_to_update)
		return !update_bundle(options);
	if (options->deploy.bundle && options->is_example && !options->script_path &&
	    !options->script_text)
		return !bundle_toolbox(options);
	if (options->deploy.bundle)
		return !(keep_piped_script(options) && build_bundle(options));
	if (options->deploy.remotes.count)
		return !(keep_piped_script(options) && run_on_fleet(options));
	return compile_and_run(options);
}
