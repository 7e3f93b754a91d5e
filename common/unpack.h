/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decompression of kernel images and modules. */
#ifndef TW_COMMON_UNPACK_H
#define TW_COMMON_UNPACK_H

#include "common/strbuf.h"

/*
 * Appends the decompressed @data to @out; data that is not compressed is appended as it is.
 * Returns false if the stream is damaged, though @out keeps what came before the damage.
 */
bool unpack(const void *data, size_t size, struct strbuf *out);
bool unpack_file(const char *path, struct strbuf *out);

#endif
