/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Contexts for the CPUs that are online, and for those that come later. Process context. */
#ifndef TW_CORE_CPUS_H
#define TW_CORE_CPUS_H

#include <linux/mutex.h>

/* These two are under the session's mutex, and return 0 or tw_refuse()'s error. */
int tw_cpus_set_up(unsigned int ring_size);

/* Before the sources attach. What follows CPUs takes @session_mutex for itself. */
int tw_cpus_follow(struct mutex *session_mutex);

/* Under the mutex, before the sources detach. */
void tw_cpus_stop_following(void);

/* At unload, without the mutex. */
void tw_cpus_release(void);

#endif
