/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel inside a bootable file: a bzImage, an EFI zboot image, or one that is only compressed. */
#ifndef TW_TARGET_BOOT_IMAGE_H
#define TW_TARGET_BOOT_IMAGE_H

#include "common/strbuf.h"

/* Adds what it can decompress. */
void boot_image_unpack(const struct strbuf *file, struct strbuf *kernel);

bool boot_image_is_zboot(const struct strbuf *file);

#endif
