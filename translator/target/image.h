/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a kernel says about itself with no debug package: symbols, BTF, tracepoints, build id.
 * They come from its image or, failing that, from the running kernel, and are cached.
 */
#ifndef TW_TARGET_IMAGE_H
#define TW_TARGET_IMAGE_H

#include "target/kernel.h"

struct kernel_symbol {
	uint64_t address; /* only differences are meaningful */
	uint32_t name; /* an offset among the names */
	char type; /* nm's letter */
	bool traceable; /* it has an ftrace site, or the kernel has no ftrace */
};

struct kernel_image {
	const struct kernel_symbol *symbols; /* sorted by name */
	size_t symbol_count;
	const char *names;
	const void *btf; /* NULL if the kernel has none */
	size_t btf_size;
	struct strings tracepoints; /* "system:name" */
	const char *event_formats; /* for trace_events_index() */
	size_t event_formats_size;
	const char *build_id; /* or "" */
	const char *problem; /* why there are no symbols */
};

const struct kernel_image *kernel_image(struct kernel *kernel);

static inline const char *symbol_name(const struct kernel_image *image,
				      const struct kernel_symbol *symbol)
{
	return image->names + symbol->name;
}

static inline bool symbol_is_code(const struct kernel_symbol *symbol)
{
	return strchr("tTwW", symbol->type);
}

/* The first symbol with this name, which others with it follow; or NULL. @count may be NULL. */
const struct kernel_symbol *image_find_symbol(const struct kernel_image *image, const char *name,
					      size_t *count);

/* Likewise for the names that start with the first @length bytes of @prefix. */
const struct kernel_symbol *image_find_prefix(const struct kernel_image *image, const char *prefix,
					      size_t length, size_t *count);

#endif
