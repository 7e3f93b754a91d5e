/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a number that has no name is shown. */
#ifndef TW_SHARED_UNNAMED_H
#define TW_SHARED_UNNAMED_H

enum tw_unnamed { TW_UNNAMED_SIGNED, TW_UNNAMED_UNSIGNED, TW_UNNAMED_HEX };

#endif
