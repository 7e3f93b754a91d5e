// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes, as a metadata section, as notes, and as a whole module. */
#include "common/elf_image.h"
#include "common/module_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct metadata metadata;
	STRBUF(image);

	if (!metadata_parse(&arena, (const char *)data, size, &metadata))
		metadata_get_all(&arena, &metadata, "format");
	elf_notes_build_id(&arena, data, size);
	strbuf_add(&image, data, size);
	if (!module_file_metadata(&arena, &image, &metadata))
		module_file_rename(&image, "renamed");
	return 0;
}
