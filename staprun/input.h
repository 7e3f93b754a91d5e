/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes the standard input to a script's input.char and input.line probes. */
#ifndef TW_STAPRUN_INPUT_H
#define TW_STAPRUN_INPUT_H

#include <pthread.h>
#include <termios.h>

#include "staprun/load/loader.h"

struct input {
	int characters, lines, stop; /* or -1 */
	pthread_t thread;
	bool running, terminal_changed;
	struct termios terminal;
};

/* Does nothing for a script with no such probe. input_stop() is always needed. */
bool input_start(struct input *input, const struct module *module);
void input_stop(struct input *input);

#endif
