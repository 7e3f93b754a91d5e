// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/flat_image.h"

#include <elf.h>

#include "common/elf_image.h"
#include "target/btf_format.h"
#include "target/trace_events.h"

#define MAGIC_OFFSET 56
#define LINK_ALIGNMENT ((uint64_t)128 << 20)
#define KERNEL_HALF 0xffff000000000000ULL
#define PAGE_BYTES 4096
#define RELOCATIONS_MIN 1000
#define NAME_BYTES_MAX 128
#define INSTRUCTION_NOP 0xd503201f
#define INSTRUCTION_BTI_C 0xd503245f

bool flat_image_detect(const char *data, size_t size)
{
	return size > MAGIC_OFFSET + 4 && !memcmp(data + MAGIC_OFFSET, "ARM\x64", 4);
}

uint64_t flat_image_start(uint64_t address)
{
	return address & ~(LINK_ALIGNMENT - 1);
}

const char *flat_image_at(const struct flat_image *image, uint64_t address, size_t size)
{
	uint64_t offset = address - image->start;

	return offset < image->size && size <= image->size - offset ? image->data + offset : NULL;
}

static uint64_t word_at(const struct flat_image *image, uint64_t address)
{
	return word_or_zero(flat_image_at(image, address, sizeof(uint64_t)));
}

static bool read_relocation(const struct flat_image *image, size_t at, Elf64_Rela *relocation)
{
	if (at + sizeof(*relocation) > image->size)
		return false;
	memcpy(relocation, image->data + at, sizeof(*relocation));
	return relocation->r_info == R_AARCH64_RELATIVE && (int64_t)relocation->r_offset < 0;
}

/* With packed relocations the pointers are filled in already, and most of them point into the image. */
static uint64_t commonest_start(const struct flat_image *image)
{
	uint64_t leader = 0, lead = 0;

	for (size_t at = 0; at + sizeof(uint64_t) <= image->size; at += sizeof(uint64_t)) {
		uint64_t word = word_or_zero(image->data + at), start = flat_image_start(word);

		if (word < KERNEL_HALF || word >= flat_image_start(UINT64_MAX))
			continue;
		if (!lead)
			leader = start;
		lead += start == leader ? 1 : -1;
	}
	return leader;
}

void flat_image_relocate(struct flat_image *image)
{
	Elf64_Rela relocation;

	for (size_t at = 0; at < image->size; at += sizeof(uint64_t)) {
		size_t end = at;

		while (read_relocation(image, end, &relocation))
			end += sizeof(relocation);
		if (end - at < RELOCATIONS_MIN * sizeof(relocation))
			continue;
		for (; at < end && read_relocation(image, at, &relocation);
		     at += sizeof(relocation)) {
			image->start = image->start ?: flat_image_start(relocation.r_offset);
			if (flat_image_at(image, relocation.r_offset, sizeof(relocation.r_addend)))
				memcpy(image->data + (relocation.r_offset - image->start),
				       &relocation.r_addend, sizeof(relocation.r_addend));
		}
		return;
	}
	image->start = commonest_start(image);
}

static const char *search(const struct flat_image *image, const char *after, const void *wanted,
			  size_t size)
{
	const char *from = after ? after + 1 : image->data;

	return memmem(from, image->data + image->size - from, wanted, size);
}

/* A built-in BPF program may bring a small one of its own. */
const char *flat_image_btf(const struct flat_image *image, size_t *size)
{
	static const struct btf_header wanted = { .magic = BTF_MAGIC, .version = BTF_VERSION };
	const char *largest = NULL;

	*size = 0;
	for (const char *at = NULL;
	     (at = search(image, at, &wanted, offsetof(struct btf_header, size)));) {
		size_t length = btf_size(at, image->data + image->size - at);

		if (length > *size) {
			largest = at;
			*size = length;
		}
	}
	return largest;
}

bool flat_image_has_ftrace_site(const struct flat_image *image, uint64_t function)
{
	if ((uint32_t)word_at(image, function) == INSTRUCTION_BTI_C)
		function += 4;
	return word_at(image, function) == ((uint64_t)INSTRUCTION_NOP << 32 | INSTRUCTION_NOP);
}

static const char *name_at(const struct flat_image *image, uint64_t pointer)
{
	const char *text = flat_image_at(image, word_at(image, pointer), NAME_BYTES_MAX);

	return text && *text && memchr(text, '\0', NAME_BYTES_MAX) ? text : NULL;
}

struct table flat_image_trace_events(struct arena *arena, const struct flat_image *image,
				     uint64_t registrar)
{
	struct table calls = {};

	for (uint64_t at = image->start; at - image->start < image->size; at += sizeof(uint64_t)) {
		uint64_t class = word_at(image, at + CALL_CLASS);
		const char *name;

		if (word_at(image, class + CLASS_REGISTRAR) == registrar &&
		    name_at(image, class + CLASS_SYSTEM) &&
		    (name = name_at(image, word_at(image, at + CALL_TRACEPOINT))))
			table_put(arena, &calls, name, arena_copy(arena, &at, sizeof(at)));
	}
	return calls;
}
