/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the compressed symbol table that a 64-bit little-endian kernel carries. */
#ifndef TW_TARGET_KALLSYMS_H
#define TW_TARGET_KALLSYMS_H

#include "common/util.h"

typedef void kallsyms_visitor(void *data, const char *name, char type, uint64_t address);

/* @image is the decompressed kernel. Returns false, having visited nothing, if no table is found. */
bool kallsyms_decode(const char *image, size_t size, kallsyms_visitor *visit, void *data);

#endif
