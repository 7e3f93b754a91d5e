/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A built module, in memory: its name, and the metadata that runtime/shared/abi.h describes. */
#ifndef TW_COMMON_MODULE_FILE_H
#define TW_COMMON_MODULE_FILE_H

#include "common/strbuf.h"
#include "common/vec.h"

#define MODULE_NAME_MAX 55
#define MODULE_SIZE_MAX (256U << 20)
#define MODULE_SIGNATURE_MARK "~Module signature appended~\n"

/* Every module is built under this name, which is as long as a name can be, and then renamed. */
#define MODULE_PLACEHOLDER "tapwright_placeholder_that_has_room_for_the_longestname"

struct metadata_item {
	const char *key;
	const char *value;
};

struct metadata VEC_OF(struct metadata_item);

bool module_name_is_valid(const char *name);

/* NULL if @image is not a kernel module. */
const char *module_file_name(const struct strbuf *image);
bool module_file_rename(struct strbuf *image, const char *name);
bool module_file_is_signed(const struct strbuf *image);

/* These return NULL, or why the metadata cannot be read. The items point into their input. */
const char *module_file_metadata(struct arena *arena, const struct strbuf *image,
				 struct metadata *metadata);
const char *metadata_parse(struct arena *arena, const char *data, size_t size,
			   struct metadata *metadata);

/* The first value of @key, or NULL. */
const char *metadata_get(const struct metadata *metadata, const char *key);
struct strings metadata_get_all(struct arena *arena, const struct metadata *metadata,
				const char *key);

#endif
