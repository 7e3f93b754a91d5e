// SPDX-License-Identifier: GPL-2.0-or-later
#include "driver/output_modes.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"

bool output_modes_check(struct options *options)
{
	struct output_options *output = &options->output;

	if (options->flight_recorder && options->vm)
		return complain("-F leaves a script running, and a --vm guest ends when stap does");
	if ((options->deploy.remotes.count || options->deploy.bundle) &&
	    (output->record_path || output->rotation || options->flight_recorder ||
	     (output->bulk && !options->deploy.bundle)))
		return complain(
			"--record, -S, -F and -b are for one host; give them to staprun there");
	output->daemon = options->flight_recorder && (output->path || output->record_path);
	output->load_only = options->flight_recorder && !output->daemon;
	return output_options_check(output, options->command, false);
}

void output_modes_add_arguments(struct arena *arena, const struct output_options *output,
				struct strings *argv)
{
	if (output->path)
		strings_add(arena, argv, "-o", output->path);
	if (output->record_path)
		strings_add(arena, argv, "--record", output->record_path);
	if (output->rotation)
		strings_add(arena, argv, "-S", output->rotation);
	if (output->bulk)
		strings_add(arena, argv, "--bulk");
	if (output->daemon || output->load_only)
		strings_add(arena, argv, output->daemon ? "-D" : "-L");
}

static const char *folder_of(struct arena *arena, const char *pattern)
{
	const char *folder = strchr(pattern, '/') ? path_directory(arena, pattern) : ".";
	char expanded[PATH_MAX];
	time_t now = time(NULL);
	struct tm local;

	if (strftime(expanded, sizeof(expanded), folder, localtime_r(&now, &local)))
		folder = expanded;
	return path_resolve(arena, folder);
}

bool guest_output_open(struct guest_output *output, const struct output_options *wanted,
		       struct guest *guest)
{
	const char *pattern = wanted->record_path ?: wanted->path ?: "stpd_cpu";
	struct arena *arena = guest->arena;
	bool hidden;

	*output = (struct guest_output){};
	if (!wanted->record_path && !wanted->rotation && !wanted->bulk) {
		output_file_open(&output->text, wanted, wanted->path, "");
		guest->output = output->text.fd;
		return !output->text.error;
	}
	guest->output = STDOUT_FILENO;
	output->inside = *wanted;
	output->is_unnamed = !wanted->record_path && !wanted->path;
	output->folder = folder_of(arena, pattern);
	if (!output->folder || access(output->folder, W_OK))
		return complain("cannot write %s: %s", pattern, strerror(errno));
	/* The guest has its own /run and /dev. */
	hidden = starts_with(output->folder, "/run") || starts_with(output->folder, "/dev");
	guest->share = mkdtemp(
		path_join(arena, hidden ? guest->directory : output->folder, "stap-output-XXXXXX"));
	if (!guest->share)
		return complain("cannot write %s: %s", pattern, strerror(errno));
	*(wanted->record_path ? &output->inside.record_path : &output->inside.path) =
		path_join(arena, replace_all(arena, guest->share, "%", "%%"),
			  wanted->record_path || wanted->path ? path_base(pattern) : "stpd");
	return true;
}

bool guest_output_collect(struct guest_output *output, const struct guest *guest)
{
	bool unnamed = output->is_unnamed;
	struct arena *arena = guest->arena;
	struct dirent **entries;
	int count = guest->share ? scandir(guest->share, &entries, NULL, NULL) : -1;
	bool fine = true;

	output_file_close(&output->text);
	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name, *from = path_join(arena, guest->share, name);
		const char *to = path_join(arena, output->folder,
					   unnamed ? replace_all(arena, name, "_", "_cpu") : name);

		if (!is_directory(from) && rename(from, to) &&
		    (errno != EXDEV || !file_copy(from, to) || unlink(from)))
			fine = complain("cannot move %s to %s: %s", from, to, strerror(errno));
	}
	if (count >= 0) {
		free(entries);
		rmdir(guest->share);
	}
	return fine && !output->text.error;
}
