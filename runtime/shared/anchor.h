/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's addresses are given as distances from this exported function, which survive randomisation. */
#ifndef TW_SHARED_ANCHOR_H
#define TW_SHARED_ANCHOR_H

#define TW_ANCHOR_SYMBOL "schedule"

#endif
