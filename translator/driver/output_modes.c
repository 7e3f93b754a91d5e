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
#include "common/series.h"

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

/* The guest has empty files in place of the parts that are here, so that it goes on with their series. */
static bool stand_in_for_parts(struct guest_output *output, const struct guest *guest,
			       const char *pattern)
{
	struct arena *arena = guest->arena;

	/* A script can ask for a series for each CPU by itself. */
	for (int cpu = -1; cpu < guest->cpus; cpu++) {
		const char *suffix =
			cpu < 0 ? "" :
				  arena_printf(arena, "%s%d", output->is_unnamed ? "" : "_", cpu);
		struct series_parts parts = series_find(arena, pattern, suffix);

		vec_for_each(part, &parts) {
			const char *name = path_base(part.name);

			name = output->is_unnamed ? replace_all(arena, name, "_cpu", "_") : name;
			if (!file_write_text(path_join(arena, guest->share, name), ""))
				return complain("cannot write in %s: %s", guest->share,
						strerror(errno));
			vec_push(arena, &output->old_parts, name);
		}
	}
	return true;
}

static const char *outside_path(const struct guest_output *output, struct arena *arena,
				const char *name)
{
	return path_join(arena, output->folder,
			 output->is_unnamed ? replace_all(arena, name, "_", "_cpu") : name);
}

/* Those that the guest has removed were the oldest of its series. */
static void settle_old_parts(const struct guest_output *output, const struct guest *guest)
{
	vec_for_each(name, &output->old_parts)
		if (unlink(path_join(guest->arena, guest->share, name)) && errno == ENOENT &&
		    is_directory(guest->share))
			unlink(outside_path(output, guest->arena, name));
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
		output_file_begin(&output->text);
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
	return !wanted->rotation || stand_in_for_parts(output, guest, pattern);
}

bool guest_output_collect(struct guest_output *output, const struct guest *guest)
{
	struct arena *arena = guest->arena;
	struct dirent **entries;
	bool fine = true;
	int count;

	settle_old_parts(output, guest);
	count = guest->share ? scandir(guest->share, &entries, NULL, NULL) : -1;
	output_file_close(&output->text);
	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name, *from = path_join(arena, guest->share, name);
		const char *to = outside_path(output, arena, name);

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
