// SPDX-License-Identifier: GPL-2.0-or-later
#include "driver/tools.h"

#include <stdio.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/install.h"
#include "common/strbuf.h"

#define SUFFIX ".stp"

static const char *in_folder(struct arena *arena, const char *name, const char *suffix)
{
	return arena_printf(arena, "%s/examples/%s%s", install_data_directory(arena), name, suffix);
}

static const char *name_of(struct arena *arena, const char *path)
{
	const char *file = path_base(path);

	return arena_strndup(arena, file,
			     strlen(file) - (ends_with(file, SUFFIX) ? strlen(SUFFIX) : 0));
}

static const char *own_name(struct arena *arena, const char *name)
{
	return name_of(arena, path_resolve(arena, in_folder(arena, name, SUFFIX)) ?: name);
}

static struct strings all_names(struct arena *arena)
{
	struct strings files = list_directory(arena, in_folder(arena, "", "")), names = {};

	vec_for_each(file, &files)
		if (ends_with(file, SUFFIX))
			vec_push(arena, &names, name_of(arena, file));
	strings_sort(&names);
	return names;
}

struct strings tool_names(struct arena *arena)
{
	struct strings all = all_names(arena), names = {};

	vec_for_each(name, &all)
		if (streq(name, own_name(arena, name)))
			vec_push(arena, &names, name);
	return names;
}

const char *tool_path(struct arena *arena, const char *name)
{
	const char *path = in_folder(arena, name, ends_with(name, SUFFIX) ? "" : SUFFIX);

	if (file_exists(path))
		return path;
	complain("there is no tool '%s'; stap --example lists them", name);
	return NULL;
}

static const char *help_of(struct arena *arena, const char *path)
{
	const char *line = file_read_text(arena, path) ?: "";
	STRBUF(help);

	while (*line == '#') {
		size_t length;

		line += line[1] == ' ' ? 2 : 1;
		length = strcspn(line, "\n");
		strbuf_printf(&help, "%.*s\n", (int)length, line);
		line += length + !!line[length];
	}
	return strbuf_finish(&help, arena);
}

const char *tool_line(struct arena *arena, const char *path, const char *label)
{
	const char *start = arena_printf(arena, "\n%s: ", label),
		   *line = strstr(help_of(arena, path), start);

	return line ? arena_strndup(arena, line + strlen(start),
				    strcspn(line + strlen(start), "\n")) :
		      NULL;
}

/* Such as " (also a, b)"; or "". */
static const char *other_names(struct arena *arena, const char *own)
{
	struct strings all = all_names(arena), others = {};

	vec_for_each(name, &all)
		if (!streq(name, own) && streq(own_name(arena, name), own))
			vec_push(arena, &others, name);
	return others.count ?
		       arena_printf(arena, " (also %s)", strings_join(arena, &others, ", ")) :
		       "";
}

void tools_list(struct arena *arena)
{
	struct strings names = tool_names(arena);

	vec_for_each(name, &names) {
		const char *help = help_of(arena, in_folder(arena, name, SUFFIX));

		printf("%-17s %.*s%s\n", name, (int)strcspn(help, "\n"), help,
		       other_names(arena, name));
	}
}

bool tool_print_help(struct arena *arena, const char *name)
{
	const char *path = tool_path(arena, name), *own, *sample;
	struct strings lines;

	if (!path)
		return false;
	own = own_name(arena, name_of(arena, path));
	printf("%s%s: %s\n%s", own, other_names(arena, own), help_of(arena, path),
	       file_read_text(arena, in_folder(arena, "options", ".txt")) ?: "");
	sample = file_read_text(arena,
				in_folder(arena, arena_printf(arena, "samples/%s", own), ".txt"));
	lines = strings_split(arena, sample ?: "", "\n");
	if (lines.count)
		puts("\nSample, from an emulated guest:");
	vec_for_each(line, &lines)
		printf("    %s\n", line);
	return true;
}
