// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any bytes as metadata, as notes and as a module. After an 'S', they are instead the bits to flip
 * in a signed module, from its end: the signature must then hold only for the same contents.
 */
#include "../target.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "common/keys/admin.h"
#include "common/keys/signature.h"
#include "recording/stream.h"

#define KEYS "fuzz-keys"
#define CONTENTS "the module's bytes"

/* NSS's own decoder loses a block when a message is damaged. */
const char *__lsan_default_suppressions(void)
{
	return "leak:PORT_ZAlloc_Util";
}

static void try_metadata(struct arena *arena, const struct metadata *metadata)
{
	struct record_formats formats;

	record_formats_init(&formats, arena, metadata);
}

static void try_module(struct arena *arena, const uint8_t *data, size_t size)
{
	struct strbuf image = { arena_copy(arena, data, size), size };
	struct metadata metadata;
	size_t available;

	if (!metadata_parse(arena, image.data, size, &metadata))
		try_metadata(arena, &metadata);
	elf_notes_build_id(arena, data, size);
	elf_image_imports(arena, image.data, size);
	elf_image_at(image.data, size, 0, &available);
	signature_claim(arena, &image);
	if (module_file_metadata(arena, &image, &metadata))
		return;
	try_metadata(arena, &metadata);
	module_file_rename(&image, "renamed");
}

static const struct strbuf *signed_module(struct arena *arena)
{
	static struct strbuf image;
	bool has_keys = file_exists(KEYS);

	if (image.length)
		return &image;
	REQUIRE(key_database_open(arena, KEYS, KEYS_CREATE) && (has_keys || key_generate("fuzz")));
	key_database_close();
	strbuf_puts(&image, CONTENTS);
	REQUIRE(signature_add(arena, &image, KEYS));
	return &image;
}

static void try_signature(struct arena *arena, const uint8_t *flips, size_t count)
{
	const struct strbuf *good = signed_module(arena);
	struct strbuf image = { arena_copy(arena, good->data, good->length), good->length };
	const char *signer;

	for (size_t i = 0; i < MIN(count, image.length); i++)
		image.data[image.length - 1 - i] ^= flips[i];
	if (signature_verify(arena, &image, "the module", KEYS, &signer))
		REQUIRE(starts_with(image.data, CONTENTS));
	else
		REQUIRE(memcmp(image.data, good->data, image.length) != 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};

	if (size && *data == 'S')
		try_signature(&arena, data + 1, size - 1);
	else
		try_module(&arena, data, size);
	return 0;
}
