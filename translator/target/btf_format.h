/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * BTF as the kernel's Documentation/bpf/btf.rst gives it. A host's own headers and libbpf may be
 * older than the kernel that is probed, and would refuse its newer kinds.
 */
#ifndef TW_TARGET_BTF_FORMAT_H
#define TW_TARGET_BTF_FORMAT_H

#include "common/util.h"

#define BTF_MAGIC 0xeb9f
#define BTF_VERSION 1
#define BTF_HEADER_MAX 256
#define BTF_INT_IS_SIGNED (1U << 24)

/* The offsets count from its end. A longer one has sections that are not needed. */
struct btf_header {
	uint16_t magic;
	uint8_t version, flags;
	uint32_t size;
	uint32_t types_at, types_size, names_at, names_size;
};

enum btf_kind {
	BTF_VOID,
	BTF_INT,
	BTF_POINTER,
	BTF_ARRAY,
	BTF_STRUCT,
	BTF_UNION,
	BTF_ENUM,
	BTF_FORWARD,
	BTF_TYPEDEF,
	BTF_VOLATILE,
	BTF_CONST,
	BTF_RESTRICT,
	BTF_FUNCTION,
	BTF_PROTOTYPE,
	BTF_VARIABLE,
	BTF_SECTION,
	BTF_FLOAT,
	BTF_DECLARATION_TAG,
	BTF_TYPE_TAG,
	BTF_ENUM64,
	BTF_KINDS,
};

struct btf_type {
	uint32_t name;
	uint32_t count : 24, kind : 7, flag : 1;
	union {
		uint32_t size, type;
	};
	uint32_t words[]; /* what its kind adds, and then its items */
};

struct btf_array {
	uint32_t type, index_type, count;
};

struct btf_member {
	uint32_t name, type,
		offset; /* in bits; with the structure's flag, the top byte is a bit-field's size */
};

struct btf_parameter {
	uint32_t name, type;
};

struct btf_enumerator {
	uint32_t name, low, high; /* a BTF_ENUM's lacks the last */
};

/* How many of the @available bytes at @data are BTF, up to the end of its names; 0 if none are. */
static inline size_t btf_size(const void *data, size_t available)
{
	struct btf_header header = {};
	uint64_t size;

	memcpy(&header, data, MIN(available, sizeof(header)));
	size = (uint64_t)header.size + header.names_at + header.names_size;
	if (header.magic != BTF_MAGIC || header.size < sizeof(header) ||
	    header.size > BTF_HEADER_MAX)
		return 0;
	if ((uint64_t)header.types_at + header.types_size > header.names_at || size > available)
		return 0;
	return size;
}

#endif
