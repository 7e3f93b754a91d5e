/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that make up a guest. */
#ifndef TW_LAUNCH_QEMU_H
#define TW_LAUNCH_QEMU_H

#include "common/child.h"
#include "launch/guest.h"

enum guest_port { PORT_CONTROL, PORT_OUTPUT, PORT_ERRORS, PORT_INPUT, PORT_COUNT };

struct machine {
	struct child qemu, root_server, share_server;
	int ports[PORT_COUNT]; /* our ends */
	const char *console, *log; /* files with the kernel's messages, and QEMU's */
};

/* machine_stop() is needed even if this fails. */
bool machine_start(struct machine *machine, const struct guest *guest);
void machine_stop(struct machine *machine);

#endif
