/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shared with the translator. */
#ifndef TW_SHARED_PHASE_KIND_H
#define TW_SHARED_PHASE_KIND_H

enum tw_phase { TW_PHASE_BEGIN, TW_PHASE_END, TW_PHASE_ERROR };

#endif
