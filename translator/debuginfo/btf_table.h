/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The raw types of a kernel or a module, by id and by name. */
#ifndef TW_DEBUGINFO_BTF_TABLE_H
#define TW_DEBUGINFO_BTF_TABLE_H

#include "common/vec.h"
#include "target/btf_format.h"

struct btf_table {
	const struct btf_table *base; /* it has the lower ids and name offsets; or NULL */
	uint32_t first, end; /* of this one's ids */
	struct VEC_OF(const struct btf_type *) types;
	const char *names;
	uint32_t names_size;
	uint32_t *buckets, *chain; /* ids by name */
};

/* False if @data is not BTF, or has a kind that is not known. */
bool btf_table_read(struct btf_table *table, struct arena *arena, const void *data, size_t size,
		    const struct btf_table *base);

/* Void, and "", for what is out of range. */
const struct btf_type *btf_raw(const struct btf_table *table, uint32_t id);
const char *btf_name(const struct btf_table *table, uint32_t offset);

/* The next of the table's own types after @id with this name and one of the @kinds, a bit each; or 0. */
uint32_t btf_next_named(const struct btf_table *table, const char *name, unsigned kinds,
			uint32_t id);

#endif
