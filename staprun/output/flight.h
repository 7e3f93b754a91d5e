/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaving a script running with no staprun, and coming back to it. */
#ifndef TW_STAPRUN_OUTPUT_FLIGHT_H
#define TW_STAPRUN_OUTPUT_FLIGHT_H

#include "staprun/output/relay.h"

/* Gets a detached module's metadata and rings' sizes, and leaves it detached. */
bool flight_read_handover(struct module *module, struct tw_setup *setup);

/* Starts the relay, and starts the script or takes it over. */
bool flight_start(struct relay *relay, const struct output_options *options);

/* Finishes the relay. On success the module stays loaded when it is closed. */
bool flight_detach(struct relay *relay, const struct output_options *options);

/* For a script that ended before it could be left: its output is ours after all. */
bool flight_stop_holding(struct relay *relay);

#endif
