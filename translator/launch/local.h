/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running staprun on this host. */
#ifndef TW_LAUNCH_LOCAL_H
#define TW_LAUNCH_LOCAL_H

#include "common/vec.h"

/* Passes on the signals that we are sent, and returns the exit status. */
int launch_local(const struct strings *staprun);

#endif
