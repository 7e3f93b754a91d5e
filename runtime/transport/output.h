/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ends of a unit. The context is the handler's, and the ring is its own. */
#ifndef TW_TRANSPORT_OUTPUT_H
#define TW_TRANSPORT_OUTPUT_H

#include "ring.h"
#include "state/state.h"

/* Publishes the open unit; c->out must be set. */
void tw_output_commit(struct tw_cpu *cpu);

/* Forgets the open unit, if there is one. */
void tw_output_discard(struct tw_cpu *cpu);

/* Process context, under the session's mutex: a message of the runtime's own. */
void tw_output_notice(enum tw_record code, const char *message);

#endif
