/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's first files: busybox, the drivers that it needs, and its start-up scripts. */
#ifndef TW_LAUNCH_INITRAMFS_H
#define TW_LAUNCH_INITRAMFS_H

#include "launch/guest.h"

bool initramfs_write(const struct guest *guest, const char *path);

#endif
