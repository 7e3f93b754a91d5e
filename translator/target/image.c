// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/image.h"

#include "target/extract.h"

/* The cached form: this, the symbols, their names, the BTF, the tracepoints a line each, and their formats. */
struct packed_header {
	uint64_t symbol_count, names_size, btf_size, tracepoints_size, event_formats_size;
	char build_id[96];
};

#define PACKED_KEY "image-4-%s"

static void pack(const struct extraction *found, struct strbuf *packed)
{
	struct packed_header header = { .symbol_count = found->symbols.length /
							sizeof(struct kernel_symbol),
					.names_size = found->names.length,
					.btf_size = found->btf.length,
					.tracepoints_size = found->tracepoints.length + 1,
					.event_formats_size = found->event_formats.length };

	strncpy(header.build_id, found->build_id ?: "", sizeof(header.build_id) - 1);
	strbuf_add(packed, &header, sizeof(header));
	strbuf_add(packed, found->symbols.data, found->symbols.length);
	strbuf_add(packed, found->names.data, found->names.length);
	strbuf_add(packed, found->btf.data, found->btf.length);
	strbuf_add(packed, strbuf_text(&found->tracepoints), header.tracepoints_size);
	strbuf_add(packed, found->event_formats.data, found->event_formats.length);
}

static void view(struct arena *arena, const struct packed_header *header,
		 struct kernel_image *image)
{
	image->symbols = (const struct kernel_symbol *)(header + 1);
	image->symbol_count = header->symbol_count;
	image->names = (const char *)(image->symbols + image->symbol_count);
	image->btf = header->btf_size ? image->names + header->names_size : NULL;
	image->btf_size = header->btf_size;
	image->tracepoints =
		strings_split(arena, image->names + header->names_size + header->btf_size, "\n");
	image->event_formats =
		image->names + header->names_size + header->btf_size + header->tracepoints_size;
	image->event_formats_size = header->event_formats_size;
	image->build_id = header->build_id;
}

const struct kernel_image *kernel_image(struct kernel *kernel)
{
	struct extraction found CLEANUP(extraction_deinit) = { kernel };
	const void *data;
	const char *key;
	STRBUF(packed);
	size_t size;

	if (kernel->image)
		return kernel->image;
	kernel->image = arena_new(kernel->arena, struct kernel_image, .build_id = "");
	if (!kernel->build_directory) {
		kernel->image->problem = kernel_missing_headers(kernel);
		return kernel->image;
	}
	key = arena_printf(kernel->arena, PACKED_KEY, kernel->identity);
	data = cache_get(kernel->cache, key, &size);
	if (!data) {
		kernel->image->problem = extract_kernel(&found);
		pack(&found, &packed);
		if (!kernel->image->problem && found.is_complete)
			cache_put(kernel->cache, key, packed.data, packed.length);
		data = arena_copy(kernel->arena, packed.data, packed.length);
	}
	view(kernel->arena, data, kernel->image);
	return kernel->image;
}

const struct kernel_symbol *image_find_prefix(const struct kernel_image *image, const char *prefix,
					      size_t length, size_t *count)
{
	size_t low = 0, high = image->symbol_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strncmp(symbol_name(image, &image->symbols[middle]), prefix, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < image->symbol_count &&
	       strncmp(symbol_name(image, &image->symbols[high]), prefix, length) == 0)
		high++;
	if (count)
		*count = high - low;
	return high > low ? &image->symbols[low] : NULL;
}

const struct kernel_symbol *image_find_symbol(const struct kernel_image *image, const char *name,
					      size_t *count)
{
	return image_find_prefix(image, name, strlen(name) + 1, count);
}
