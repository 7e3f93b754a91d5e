/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernels that a host can boot. */
#ifndef TW_COMMON_INSTALLED_KERNELS_H
#define TW_COMMON_INSTALLED_KERNELS_H

#include "common/vec.h"

/* @root is "" for this host's own. The first gives NULL if there is no image. */
const char *installed_kernel_image(struct arena *arena, const char *root, const char *release);
struct strings installed_kernel_releases(struct arena *arena, const char *root);

#endif
