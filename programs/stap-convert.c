// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/flags.h"
#include "recording/convert/formats.h"

struct convert_options {
	struct conversion conversion;
	const char *format;
	bool show_help, show_version;
};

#define FIELD(name) offsetof(struct convert_options, name)

static const struct flag flags[] = {
	{ 't', "to", "FORMAT", FLAG_TEXT, FIELD(format), "one of the formats below (text)" },
	{ 'o', "output", "OUT", FLAG_TEXT, FIELD(conversion.output_path),
	  "write here, and not to the standard output" },
	{ 0, "thread", "ID|NAME", FLAG_TEXT, FIELD(conversion.thread),
	  "html: follow this thread's critical path" },
	{ 0, "weight", "FIELD", FLAG_TEXT, FIELD(conversion.weight),
	  "folded, flamegraph, pprof: count each stack for this field's value" },
	{ 0, "unit", "WORD", FLAG_TEXT, FIELD(conversion.unit),
	  "flamegraph, pprof: what the counts are of (samples)" },
	{ 0, "base", "FILE", FLAG_TEXT, FIELD(conversion.base_path),
	  "folded, flamegraph: compare with this earlier profile" },
	{ 0, "title", "TEXT", FLAG_TEXT, FIELD(conversion.title), "html, flamegraph: the heading" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

static const struct converter converters[] = {
	{ "text", convert_to_text, "what the script would have printed" },
	{ "jsonl", convert_to_jsonl, "a JSON object on a line for each event" },
	{ "ctf", convert_to_ctf, "a folder for babeltrace2 and Trace Compass", true },
	{ "perfetto", convert_to_perfetto, "Trace Event JSON, with slices and counters" },
	{ "sqlite", convert_to_sqlite, "a database with a table for each event", true },
	{ "folded", convert_to_folded, "a line for each distinct stack, with its count",
	  .is_profile = true },
	{ "flamegraph", convert_to_flamegraph,
	  "an SVG of those stacks, with zoom and search; a page, if OUT ends in .html",
	  .is_profile = true },
	{ "pprof", convert_to_pprof, "those stacks for go tool pprof", .is_profile = true },
	{ "html", convert_to_html, "a page with latencies, a timeline and critical paths" },
};

static void print_help(void)
{
	puts("Usage: stap-convert [--to FORMAT] FILE... [-o OUT]\n"
	     "Converts what --record stored. Several files are the parts of one run, from -b or -S.\n"
	     "For folded, flamegraph and pprof, a FILE may also be folded text.\n");
	flags_print_help(stdout, flags);
	puts("\nFormats:");
	for (size_t i = 0; i < ARRAY_SIZE(converters); i++)
		printf("  %-12s%s\n", converters[i].name, converters[i].help);
}

static bool fits_format(const struct conversion *conversion, const struct converter *converter)
{
	const char *format = converter->name;
	bool is_page = streq(format, "html"), is_graph = streq(format, "flamegraph");

	if (conversion->thread && !is_page)
		return complain("--thread is for html");
	if ((conversion->weight || conversion->unit) && !converter->is_profile)
		return complain("--weight and --unit are for folded, flamegraph and pprof");
	if (conversion->base_path && !is_graph && !streq(format, "folded"))
		return complain("--base is for folded and flamegraph");
	return !conversion->title || is_page || is_graph ||
	       complain("--title is for html and flamegraph");
}

static bool convert(struct conversion *conversion, const char *format)
{
	struct strings names = {};

	for (size_t i = 0; i < ARRAY_SIZE(converters); i++) {
		if (streq(converters[i].name, format))
			return fits_format(conversion, &converters[i]) &&
			       conversion_run(conversion, &converters[i]);
		vec_push(conversion->arena, &names, converters[i].name);
	}
	return complain("there is no format '%s'; there are %s", format,
			strings_join(conversion->arena, &names, ", "));
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct convert_options options = { { &arena }, "text" };

	if (!flags_parse(&arena, flags, &options, argc, argv, &options.conversion.paths))
		return 1;
	if (options.show_help)
		print_help();
	else if (options.show_version)
		printf("Tapwright stap-convert %s\n", PACKAGE_VERSION);
	else
		return !convert(&options.conversion, options.format);
	return 0;
}
