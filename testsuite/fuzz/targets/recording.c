// SPDX-License-Identifier: GPL-2.0-or-later
/* A byte that chooses a conversion, then a recording. */
#include <sys/mman.h>
#include <unistd.h>

#include "../target.h"
#include "common/file.h"
#include "recording/convert/formats.h"

#define OUTPUT "fuzz-output"

static const struct converter converters[] = {
	{ "text", convert_to_text },
	{ "jsonl", convert_to_jsonl },
	{ "ctf", convert_to_ctf, "", true },
	{ "sqlite", convert_to_sqlite, "", true },
	{ "perfetto", convert_to_perfetto },
	{ "folded", convert_to_folded },
	{ "flamegraph", convert_to_flamegraph },
	{ "html", convert_to_html },
};

struct settings {
	uint8_t converter : 3, weighs : 1, follows : 1;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	int file CLEANUP(close_fd) = memfd_create("recording", 0);
	struct conversion conversion = { &arena };
	const struct converter *converter;
	struct input input = { data, size };
	struct settings settings;

	input_take(&input, &settings, sizeof(settings));
	converter = &converters[settings.converter];
	REQUIRE(fd_write_all(file, input.data, input.size));
	strings_add(&arena, &conversion.paths, arena_printf(&arena, "/proc/self/fd/%d", file));
	conversion.output_path = converter->makes_own_output ? OUTPUT : "/dev/null";
	conversion.weight = settings.weighs ? "bytes" : NULL;
	conversion.thread = settings.follows ? "sink" : NULL;
	conversion_run(&conversion, converter);
	if (converter->makes_own_output)
		remove_tree(OUTPUT);
	return 0;
}
