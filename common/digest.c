// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/digest.h"

#include <stdio.h>
#include <xxhash.h>

char *hexadecimal(struct arena *arena, const void *data, size_t size)
{
	char *text = arena_alloc(arena, 2 * size + 1);

	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)data)[i]);
	return text;
}

char *digest(struct arena *arena, const void *data, size_t size)
{
	XXH128_canonical_t hash;

	XXH128_canonicalFromHash(&hash, XXH3_128bits(data, size));
	return hexadecimal(arena, &hash, sizeof(hash));
}

char *digest_text(struct arena *arena, const char *text)
{
	return digest(arena, text, strlen(text));
}
