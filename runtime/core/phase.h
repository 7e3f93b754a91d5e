/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Begin, end and error probes. */
#ifndef TW_CORE_PHASE_H
#define TW_CORE_PHASE_H

#include "script/descriptor.h"
#include "shared/phase_kind.h"

struct tw_phase_site {
	struct tw_site site;
	enum tw_phase phase;
	long sequence;
};

extern const struct tw_source tw_phase_source;

/* Process context, under the session's mutex, with the gate closed. */
void tw_phase_run(enum tw_phase phase);

#endif
