/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the compressed symbol table that a 64-bit little-endian kernel carries. */
#ifndef TW_TARGET_KALLSYMS_H
#define TW_TARGET_KALLSYMS_H

#include "common/util.h"

typedef void kallsyms_visitor(void *data, const char *name, char type, uint64_t address);

/*
 * @image is the decompressed kernel, and @start is the address of its constants less their offset in
 * it. Returns false, having visited nothing, if no table is found.
 */
bool kallsyms_decode(const char *image, size_t size, uint64_t start, kallsyms_visitor *visit,
		     void *data);

#endif
