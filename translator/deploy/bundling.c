// SPDX-License-Identifier: GPL-2.0-or-later
/* stap --bundle and --update-bundle. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/installed_kernels.h"
#include "common/keys/signature.h"
#include "common/module_file.h"
#include "deploy/bundle_source.h"
#include "deploy/deploy.h"

static const char *source_digest(const struct options *options)
{
	struct arena *arena = options->arena;
	const char *text = options->script_text ?: file_read_text(arena, options->script_path);

	return digest_text(arena, arena_printf(arena, "%s\n%s", text ?: "",
					       strings_join(arena, &options->arguments, "\n")));
}

/* Adds it to @bundle, even if it fails. */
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
		return false;
	entry->arch = metadata_get(&metadata, "arch");
	entry->release = metadata_get(&metadata, "release");
	entry->build_id = metadata_get(&metadata, "build_id");
	return true;
}

/* Looks at the modules that stay beside those that are added. */
static bool check_agreement(const struct options *options, const struct bundle *added,
			    const struct bundle_parts *parts)
{
	struct bundle old CLEANUP(bundle_deinit) = {};
	const char *path = options->deploy.bundle, *old_options;
	struct arena *arena = options->arena;
	struct bundle_parts old_parts = {};
	struct stat status;

	if (stat(path, &status) || !status.st_size)
		return true;
	if (!bundle_read(&old, arena, path) || !bundle_read_parts(&old_parts, arena, path))
		return false;
	old_options = bundle_source_options(arena, &old_parts);
	vec_for_each(entry, &old) {
		bool is_same_script = streq(entry->source, added->items[0]->source);

		if (bundle_find(added, entry->arch, entry->release, entry->build_id))
			continue;
		if (is_same_script && old_parts.count &&
		    !streq(old_options, bundle_source_options(arena, parts)))
			return complain(
				"the module for %s in %s was built with other options (%s), so the file is unchanged; give the same ones, use --update-bundle, or build for all its kernels again",
				entry->release, path, *old_options ? old_options : "none");
		if (!options->hide_warnings && (!is_same_script || !old_parts.count))
			fprintf(stderr, "WARNING: the module for %s in %s was built %s\n",
				entry->release, path,
				is_same_script ? "with options that the file does not record" :
						 "from a different script");
	}
	return true;
}

bool build_bundle(struct options *options)
{
	const struct strings *releases = &options->deploy.releases;
	struct bundle added CLEANUP(bundle_deinit) = {};
	struct bundle_parts parts = {};

	for (unsigned i = 0; i < MAX(releases->count, 1); i++) {
		const char *release =
			releases->count ? releases->items[i] : options->kernel.release;

		if (!build_entry(options, release, &added))
			return complain("cannot build for %s, so %s is unchanged",
					release ?: "the running kernel", options->deploy.bundle);
	}
	return bundle_source_collect(options, &parts) && check_agreement(options, &added, &parts) &&
	       bundle_store(&added, &parts, options->deploy.bundle);
}

struct update {
	const struct options *given;
	struct options kept;
	const char *path, *signer; /* of its modules, or NULL */
	struct bundle bundle;
};

static bool is_covered(const struct update *update, const char *release)
{
	struct kernel_choice choice = update->kept.kernel;
	struct arena *arena = update->kept.arena;
	struct kernel kernel;

	choice.release = release;
	return kernel_open(&kernel, arena, &(struct cache){ .arena = arena }, &choice) &&
	       bundle_find(&update->bundle, kernel.arch->machine, kernel.release,
			   kernel.build_directory ? kernel_image(&kernel)->build_id : NULL);
}

static bool add_kernel(struct update *update, const char *release)
{
	struct bundle added CLEANUP(bundle_deinit) = {};
	struct arena *arena = update->kept.arena;

	if (is_covered(update, release))
		return true;
	if (!build_entry(&update->kept, release, &added))
		return complain("cannot build for %s, so %s still lacks it", release, update->path);
	if (update->signer &&
	    !streq(update->signer, signature_claim(arena, &added.items[0]->image) ?: ""))
		return complain(
			"the modules in %s are signed by %s; give that key with --sign-module=FOLDER",
			update->path, update->signer);
	return bundle_store(&added, NULL, update->path) &&
	       printf("%s: added %s\n", update->path, added.items[0]->release) > 0;
}

/* NULL stays NULL, and "" stays "". */
static const char *absolute(struct arena *arena, const char *path)
{
	return path && *path ? path_resolve(arena, path) ?: path : path;
}

static bool add_kernels(struct update *update, const struct bundle_parts *parts)
{
	const struct options *given = update->given;
	struct strings releases = given->deploy.releases;
	struct options *kept = &update->kept;
	struct arena *arena = given->arena;
	bool fine = true;

	vec_for_each(entry, &update->bundle)
		update->signer = update->signer ?: signature_claim(arena, &entry->image);
	kept->deploy.signing_database = absolute(arena, given->deploy.signing_database) ?:
						bundle_source_text(parts, "keys")	?:
						update->signer				? "" :
											  NULL;
	kept->kernel.arch = given->kernel.arch;
	kept->kernel.sysroot = absolute(arena, given->kernel.sysroot);
	kept->verbosity = given->verbosity;
	kept->hide_warnings = given->hide_warnings;
	if (!releases.count)
		releases = installed_kernel_releases(arena, kept->kernel.sysroot ?: "");
	if (!releases.count)
		return complain("no kernel is installed here; name one with -r");
	vec_for_each(release, &releases)
		if (strchr(release, '/'))
			releases.items[release_at] = absolute(arena, release);
	/* The script may name programs by relative paths. On another host, it can only start from here. */
	if (chdir(bundle_source_text(parts, "folder") ?: ".") && given->verbosity)
		complain("the folder that %s was made in is not here", update->path);
	vec_for_each(release, &releases)
		fine &= add_kernel(update, release);
	return fine;
}

bool update_bundle(const struct options *options)
{
	struct arena *arena = options->arena;
	struct update update = { .given = options,
				 .path = absolute(arena, options->deploy.bundle_to_update) };
	struct options typed = { .arena = arena };
	struct strings spelled;
	struct bundle_parts parts = {};
	const char *folder;
	bool fine;

	/* What the rc file says is passed over. */
	strings_add_all(arena, &typed.words, (const char *const *)options->argv);
	spelled = options_spell(&typed);
	vec_for_each(option, &spelled)
		if (bundle_source_keeps(option))
			return complain(
				"--update-bundle builds as the bundle was built, so it takes no %s",
				option);
	if (!bundle_read_parts(&parts, arena, update.path))
		return false;
	if (!bundle_source_text(&parts, "script"))
		return complain("%s does not keep its script; build it again with stap --bundle",
				update.path);
	folder = make_temporary_directory(arena);
	if (!folder)
		return complain("cannot make a temporary folder: %s", strerror(errno));
	fine = bundle_read(&update.bundle, arena, update.path) &&
	       bundle_source_restore(&update.kept, arena, &parts, folder) &&
	       add_kernels(&update, &parts);
	bundle_deinit(&update.bundle);
	remove_tree(folder);
	return fine;
}
