/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel inside a bootable file: a bzImage, an EFI zboot image, or one that is only compressed. */
#ifndef TW_COMMON_BOOT_IMAGE_H
#define TW_COMMON_BOOT_IMAGE_H

#include "common/strbuf.h"

/* Adds what it can decompress. */
void boot_image_unpack(const struct strbuf *file, struct strbuf *kernel);

bool boot_image_is_zboot(const struct strbuf *file);

/* Of an unpacked @kernel; NULL if it has none. */
const char *boot_image_build_id(struct arena *arena, const struct strbuf *kernel);

#endif
