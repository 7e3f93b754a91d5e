// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/flags.h"
#include "recording/convert/conversion.h"

struct merge_options {
	const char *output_path;
	bool verbose, show_help, show_version;
};

#define FIELD(name) offsetof(struct merge_options, name)

static const struct flag flags[] = {
	{ 'o', NULL, "FILE", FLAG_TEXT, FIELD(output_path), "write to a file" },
	{ 'v', NULL, NULL, FLAG_SWITCH, FIELD(verbose),
	  "start each record with [CPU,SEQUENCE,LENGTH]" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

static bool merge_verbosely(struct conversion *conversion)
{
	uint64_t sequence = 0;
	struct event event;
	STRBUF(text);

	while (conversion_next(conversion, &event)) {
		if (!event_text(&event, &text))
			continue;
		fprintf(conversion->out, "[%d,%" PRIu64 ",%zu] ", MAX(event.cpu, 0), ++sequence,
			text.length);
		fwrite(strbuf_text(&text), 1, text.length, conversion->out);
	}
	return true;
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct merge_options options = {};
	struct strings paths = {};

	if (!flags_parse(&arena, flags, &options, argc, argv, &paths))
		return 1;
	if (options.show_help) {
		puts("Usage: stap-merge [OPTION...] FILE...\n"
		     "Prints the files that stap -b wrote, one for each CPU, in time order.\n");
		flags_print_help(stdout, flags);
	} else if (options.show_version) {
		printf("Tapwright stap-merge %s\n", PACKAGE_VERSION);
	} else {
		return !conversion_run(&(struct conversion){ .arena = &arena,
							     .paths = paths,
							     .output_path = options.output_path,
							     .is_one_run = true },
				       &(struct converter){ "text", options.verbose ?
									    merge_verbosely :
									    convert_to_text });
	}
	return 0;
}
