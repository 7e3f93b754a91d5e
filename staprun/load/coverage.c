// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/coverage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "common/boot_image.h"
#include "common/bundle.h"
#include "common/file.h"
#include "common/installed_kernels.h"
#include "common/module_file.h"
#include "staprun/load/host.h"

/* A lone module counts as a bundle of one. */
static bool read_targets(struct arena *arena, const char *path, struct bundle *bundle)
{
	struct metadata metadata;
	const char *problem;
	STRBUF(image);

	if (!file_read(path, &image))
		return complain("cannot read %s: %s", path, strerror(errno));
	if (is_bundle(&image))
		return bundle_read(bundle, arena, path);
	problem = module_file_metadata(arena, &image, &metadata);
	if (problem)
		return complain("cannot describe %s: %s", path, problem);
	vec_push(arena, bundle,
		 arena_new(arena, struct bundle_entry,
			   .arch = arena_strdup(arena, metadata_get(&metadata, "arch") ?: ""),
			   .release = arena_strdup(arena, metadata_get(&metadata, "release") ?: ""),
			   .build_id =
				   arena_strdup(arena, metadata_get(&metadata, "build_id") ?: "")));
	return true;
}

/* NULL if it cannot be read. */
static const char *installed_build_id(struct arena *arena, const char *release)
{
	const char *path = installed_kernel_image(arena, "", release);
	STRBUF(kernel);
	STRBUF(file);

	if (path && file_read(path, &file))
		boot_image_unpack(&file, &kernel);
	return boot_image_build_id(arena, &kernel);
}

static bool print_line(struct arena *arena, const char *name, const char *release)
{
	struct bundle bundle CLEANUP(bundle_deinit) = {};
	const char *build_id = NULL, *verdict;
	struct utsname host;
	bool has_release;

	if (!read_targets(arena, host_find_module(arena, name, release), &bundle))
		return false;
	uname(&host);
	has_release = bundle_find(&bundle, host.machine, release, NULL);
	if (has_release)
		build_id = installed_build_id(arena, release);
	if (!has_release)
		verdict = "NOT covered";
	else if (!build_id)
		verdict =
			"NOT known: there is a module for this release, but no readable image to compare its build with";
	else if (!bundle_find(&bundle, host.machine, release, build_id))
		verdict = "NOT covered: the module is for another build of this release";
	else
		verdict = NULL;
	printf("%s: %s\n", release, verdict ?: "covered");
	return !verdict;
}

bool coverage_print(struct arena *arena, const char *name, const char *release)
{
	struct strings releases = {};
	bool covered = true;

	if (*release)
		vec_push(arena, &releases, release);
	else
		releases = installed_kernel_releases(arena, "");
	if (!releases.count)
		return complain("no kernel is installed here; name one with --covers=RELEASE");
	vec_for_each(each, &releases)
		covered &= print_line(arena, name, each);
	return covered;
}
