// SPDX-License-Identifier: GPL-2.0-or-later
/* stap --bundle. */
#include <stdio.h>
#include <sys/stat.h>

#include "common/bundle.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/module_file.h"
#include "deploy/deploy.h"

static const char *source_digest(const struct options *options)
{
	struct arena *arena = options->arena;
	const char *text = options->script_text ?: file_read_text(arena, options->script_path);

	return digest_text(arena, arena_printf(arena, "%s\n%s", text ?: "",
					       strings_join(arena, &options->arguments, "\n")));
}

static bool build_entry(const struct options *options, const char *release, struct bundle *bundle)
{
	struct arena *arena = options->arena;
	struct side_build build = {};
	struct metadata metadata;
	struct bundle_entry *entry;

	side_build_start(&build, options, options->kernel.arch, release);
	side_build_finish(&build, true);
	entry = arena_new(arena, struct bundle_entry, .source = source_digest(options),
			  .image = build.module);
	vec_push(arena, bundle, entry);
	if (!entry->image.length || module_file_metadata(arena, &entry->image, &metadata))
		return complain("cannot build for %s, so %s is unchanged",
				release ?: "the running kernel", options->deploy.bundle);
	entry->arch = metadata_get(&metadata, "arch");
	entry->release = metadata_get(&metadata, "release");
	entry->build_id = metadata_get(&metadata, "build_id");
	return true;
}

static void warn_of_other_scripts(const struct options *options, const struct bundle *old,
				  const struct bundle *added)
{
	vec_for_each(entry, old) {
		bool current = streq(entry->source, added->items[0]->source);

		vec_for_each(other, added)
			current |= streq(entry->arch, other->arch) &&
				   streq(entry->release, other->release) &&
				   streq(entry->build_id, other->build_id);
		if (!current && !options->hide_warnings)
			fprintf(stderr,
				"WARNING: the module for %s in %s was built from a different script\n",
				entry->release, options->deploy.bundle);
	}
}

bool build_bundle(struct options *options)
{
	struct bundle old CLEANUP(bundle_deinit) = {}, added CLEANUP(bundle_deinit) = {};
	const struct strings *releases = &options->deploy.releases;
	const char *path = options->deploy.bundle;
	struct stat status;

	if (!stat(path, &status) && status.st_size && !bundle_read(&old, options->arena, path))
		return false;
	for (unsigned i = 0; i < MAX(releases->count, 1); i++)
		if (!build_entry(options, releases->count ? releases->items[i] : NULL, &added))
			return false;
	warn_of_other_scripts(options, &old, &added);
	return bundle_store(&added, path);
}
