/* SPDX-License-Identifier: GPL-2.0-or-later */
/* staprun --metrics: an HTTP server that answers with what the script's prometheus probe writes. */
#ifndef TW_STAPRUN_METRICS_H
#define TW_STAPRUN_METRICS_H

#include "staprun/load/loader.h"

struct metrics {
	int listener;
	const char *file;
	long cut_size;
	struct MHD_Daemon *daemon;
};

/* Takes the port before the module is loaded. With a NULL @address, these do nothing. */
bool metrics_listen(struct metrics *metrics, const struct module *module, const char *address);
bool metrics_serve(struct metrics *metrics, const struct module *module);
void metrics_stop(struct metrics *metrics);

#endif
