// SPDX-License-Identifier: GPL-2.0-or-later
#include "deploy/bundle_source.h"

#include <errno.h>
#include <stdlib.h>

#include "common/digest.h"
#include "common/file.h"
#include "sema/library.h"

/* These say how one run of stap goes, or which kernels it is for. Any other is kept. */
static const char *const passing_options[] = { "-a",
					       "-k",
					       "-p",
					       "-q",
					       "-r",
					       "-R",
					       "-v",
					       "-w",
					       "-W",
					       "--bundle",
					       "--color",
					       "--colour",
					       "--disable-cache",
					       "--download-debuginfo",
					       "--plain-kbuild",
					       "--poison-cache",
					       "--rlimit-",
					       "--sign-module",
					       "--sysroot",
					       "--tmpdir",
					       "--update-bundle",
					       "--vp",
					       "--withhold-source",
					       NULL };

/* What these give is kept in parts of other kinds. */
static const char *const source_options[] = { "-e", "-I", "--example", NULL };

/* These are kept, but may well differ from one kernel to the next. */
static const char *const target_options[] = { "-B", "--debuginfo", "--pmu", "--sysenv", NULL };

static bool is_among(const char *option, const char *const *starts)
{
	while (*starts && !starts_with(option, *starts))
		starts++;
	return *starts;
}

bool bundle_source_keeps(const char *option)
{
	return !is_among(option, passing_options);
}

static void add_part(struct arena *arena, struct bundle_parts *parts, const char *kind,
		     const char *name, const char *text)
{
	vec_push(arena, parts, (struct bundle_part){ .kind = kind, .name = name, .text = text });
}

static bool add_file(struct arena *arena, struct bundle_parts *parts, const char *kind,
		     const char *name, const char *path)
{
	struct diagnostics diag = { .arena = arena };
	const struct source *source = source_of_file(&diag, path, SOURCE_USER);

	if (source)
		add_part(arena, parts, kind, name, source->text);
	return diag_flush(&diag);
}

/* All of them, since which apply depends on the kernel. A name starts with its folder's position. */
static bool add_tapsets(const struct options *options, struct bundle_parts *parts)
{
	struct arena *arena = options->arena;
	struct strings folders = strings_split(arena, getenv("SYSTEMTAP_TAPSET") ?: "", ":");

	vec_extend(arena, &folders, &options->tapset_directories);
	vec_for_each(folder, &folders) {
		struct tapset_path files = tapset_files_in(arena, folder);

		vec_for_each(file, &files) {
			const char *inside = file.path + strlen(folder);

			if (!add_file(arena, parts, "tapset",
				      arena_printf(arena, "%u/%s", folder_at,
						   inside + strspn(inside, "/")),
				      file.path))
				return false;
		}
	}
	return true;
}

bool bundle_source_collect(const struct options *options, struct bundle_parts *parts)
{
	const char *keys = options->deploy.signing_database;
	struct strings spelled = options_spell(options);
	struct arena *arena = options->arena;

	/* -E '' adds nothing, and as one word would take the next for its script. */
	vec_for_each(option, &spelled)
		if (bundle_source_keeps(option) && !is_among(option, source_options) &&
		    !streq(option, "-E"))
			add_part(arena, parts, "option", "",
				 options->deploy.withholds_source && starts_with(option, "-E") ?
					 digest_text(arena, option) :
					 option);
	add_part(arena, parts, "folder", "",
		 options->deploy.withholds_source ? "/" :
		 path_resolve(arena, ".")	  ?:
						    "/");
	if (options->deploy.withholds_source)
		return true;
	vec_for_each(argument, &options->arguments)
		add_part(arena, parts, "argument", "", argument);
	if (keys)
		add_part(arena, parts, "keys", "", *keys ? path_resolve(arena, keys) ?: keys : "");
	if (options->script_text)
		add_part(arena, parts, "script", "<input>", options->script_text);
	else if (!add_file(arena, parts, "script", options->script_path, options->script_path))
		return false;
	return add_tapsets(options, parts);
}

static bool write_tapset(struct arena *arena, struct bundle_part part, const char *folder,
			 struct strings *words)
{
	const char *path = path_join(arena, folder, part.name);
	const char *option =
		arena_printf(arena, "-I%s/%.*s", folder, (int)strcspn(part.name, "/"), part.name);

	if (*part.name == '/' || strstr(arena_printf(arena, "/%s/", part.name), "/../"))
		return complain("the bundle is damaged: it has a tapset named %s", part.name);
	if (!strings_contain(words, option))
		vec_push(arena, words, option);
	return (make_directories(path_directory(arena, path), 0700) &&
		file_write_text(path, part.text)) ||
	       complain("cannot write %s: %s", path, strerror(errno));
}

bool bundle_source_restore(struct options *options, struct arena *arena,
			   const struct bundle_parts *parts, const char *folder)
{
	struct strings words = {}, arguments = {};
	const char *name = NULL;

	vec_push(arena, &words, "stap");
	vec_for_each(part, parts) {
		if (streq(part.kind, "option")) {
			vec_push(arena, &words, part.text);
		} else if (streq(part.kind, "argument")) {
			vec_push(arena, &arguments, part.text);
		} else if (streq(part.kind, "script")) {
			strings_add(arena, &words, "-e", part.text);
			name = part.name;
		} else if (streq(part.kind, "tapset") &&
			   !write_tapset(arena, part, folder, &words)) {
			return false;
		}
	}
	vec_push(arena, &words, "--");
	vec_extend(arena, &words, &arguments);
	unsetenv("SYSTEMTAP_TAPSET");
	if (!options_parse_words(options, arena, words))
		return false;
	options->script_name = name;
	return true;
}

const char *bundle_source_text(const struct bundle_parts *parts, const char *kind)
{
	vec_for_each(part, parts)
		if (streq(part.kind, kind))
			return part.text;
	return NULL;
}

const char *bundle_source_options(struct arena *arena, const struct bundle_parts *parts)
{
	struct strings found = {};

	vec_for_each(part, parts)
		if (streq(part.kind, "option") && !is_among(part.text, target_options))
			vec_push(arena, &found, part.text);
	strings_sort(&found);
	return strings_join(arena, &found, " ");
}
