// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/info.h"

#include <errno.h>
#include <stdio.h>

#include "common/bundle.h"
#include "common/file.h"
#include "common/keys/signature.h"
#include "common/module_file.h"

/* The file may come from anyone, so its text must not steer the terminal. */
static void print_field(const char *label, const char *value)
{
	printf("%-11s", label);
	for (const unsigned char *at = (const unsigned char *)(value ?: ""); *at; at++)
		printf(*at < ' ' || *at == 0x7f ? "\\x%02x" : "%c", *at);
	putchar('\n');
}

static bool print_module(struct arena *arena, const struct strbuf *image, const char *path)
{
	static const char *const fields[][2] = {
		{ "script", "script:" },     { "arch", "arch:" },   { "release", "kernel:" },
		{ "build_id", "build id:" }, { "guru", "guru:" },   { "needs", "needs:" },
		{ "global", "parameter:" },  { "probe", "probe:" },
	};
	struct metadata metadata;
	const char *problem = module_file_metadata(arena, image, &metadata);

	if (problem)
		return complain("cannot describe %s: %s", path, problem);
	print_field("module:", module_file_name(image));
	print_field("signer:", signature_claim(arena, image) ?: "none");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		vec_for_each(item, &metadata)
			if (streq(item.key, fields[i][0]))
				print_field(fields[i][1], item.value);
	return true;
}

bool info_print(struct arena *arena, const char *path)
{
	struct bundle bundle CLEANUP(bundle_deinit) = {};
	bool fine;
	STRBUF(image);

	if (!file_read(path, &image))
		return complain("cannot read %s: %s", path, strerror(errno));
	fine = is_bundle(&image) ? bundle_read(&bundle, arena, path) :
				   print_module(arena, &image, path);
	vec_for_each(entry, &bundle) {
		if (entry_at)
			putchar('\n');
		fine = fine && print_module(arena, &entry->image, path);
	}
	return fflush(stdout) ? complain("cannot write the output: %s", strerror(errno)) : fine;
}
