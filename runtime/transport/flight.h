/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rings while no staprun reads them. Process context, under the session's mutex. */
#ifndef TW_TRANSPORT_FLIGHT_H
#define TW_TRANSPORT_FLIGHT_H

#include "state/ring_state.h"

/* Keeps the note, and ends each CPU's ring where it now is. */
int tw_flight_begin(const struct tw_handover *handover);

/* staprun has gone. Returns whether it left a note; if so, old output now gives way to new. */
bool tw_flight_take_off(void);

/* Makes a new ring, which nothing writes to yet, like the others. */
void tw_flight_add_ring(struct tw_ring *ring);

int tw_flight_read_handover(struct tw_handover *handover);

/* Back to rings that only staprun empties. Does nothing if they already are. */
void tw_flight_end(void);

#endif
