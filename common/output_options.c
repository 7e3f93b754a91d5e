// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/output_options.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/signals.h"

static bool parse_rotation(struct output_options *options)
{
	char *end;
	uint64_t megabytes = strtoull(options->rotation, &end, 10);

	if (!isdigit((unsigned char)options->rotation[0]) || !megabytes || megabytes > INT32_MAX ||
	    (*end && (*end != ',' || !parse_number(end + 1, &options->files_kept) ||
		      options->files_kept < 1 || options->files_kept > INT32_MAX)))
		return complain(
			"-S takes MEGABYTES or MEGABYTES,FILES, each from 1 to %d, not '%s'",
			INT32_MAX, options->rotation);
	options->size_limit = megabytes << 20;
	return true;
}

bool output_options_check(struct output_options *options, bool has_command, bool sets_up)
{
	bool has_file = options->path || options->record_path;

	if (options->path && options->record_path)
		return complain("-o and --record cannot be used together");
	if (options->load_only + options->attach + options->discard > 1 ||
	    (options->daemon && (options->load_only || options->discard)))
		return complain("only one of -L, -A, -d and -D can be given, or -A with -D");
	if ((options->load_only || options->discard) && has_file)
		return complain("-L and -d write no output; name the file when you attach with -A");
	if (options->discard)
		options->path = "/dev/null";
	options->attach |= options->discard;
	if (has_command && (options->load_only || options->daemon || options->attach))
		return complain(
			"-c cannot be used with a script that is detached or in the background");
	if (options->attach && sets_up)
		return complain("-x, -b and globals cannot be changed once a script is running");
	if (options->daemon && !has_file && !options->bulk)
		return complain("-D needs a file for the output: -o or --record");
	if (options->rotation && !has_file && !options->bulk)
		return complain("-S needs a file for the output: -o or --record");
	return !options->rotation || parse_rotation(options);
}

sigset_t output_block_signals(void)
{
	sigset_t set = block_ending_signals();

	sigaddset(&set, SIGUSR2);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* A file that may grow no more then gives an error, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	return set;
}
