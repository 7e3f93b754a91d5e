/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An arm64 Image: a flat copy of the kernel's memory. Its symbol table may have only functions, so
 * its data are found by their shape.
 */
#ifndef TW_TARGET_FLAT_IMAGE_H
#define TW_TARGET_FLAT_IMAGE_H

#include "common/table.h"

struct flat_image {
	char *data;
	size_t size;
	uint64_t start; /* the address of its first byte */
};

/* @bytes need not be aligned, and may be NULL. */
static inline uint64_t word_or_zero(const char *bytes)
{
	uint64_t word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return word;
}

bool flat_image_detect(const char *data, size_t size);

/* The start of the image that has @address. */
uint64_t flat_image_start(uint64_t address);

/* Finds the start, and fills in the pointers, which a relocatable image leaves as zeros. */
void flat_image_relocate(struct flat_image *image);

/* These give NULL if there is none. */
const char *flat_image_at(const struct flat_image *image, uint64_t address, size_t size);
const char *flat_image_btf(const struct flat_image *image, size_t *size);

bool flat_image_has_ftrace_site(const struct flat_image *image, uint64_t function);

/* From each tracepoint's name to its event's address. @registrar is that of trace_event_reg(). */
struct table flat_image_trace_events(struct arena *arena, const struct flat_image *image,
				     uint64_t registrar);

#endif
