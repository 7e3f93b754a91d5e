/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One host of a fleet: a connection to its staprun, as common/remote_protocol.h describes it. */
#ifndef TW_LAUNCH_REMOTE_H
#define TW_LAUNCH_REMOTE_H

#include <stdatomic.h>

#include "common/child.h"
#include "common/vec.h"

enum remote_state {
	REMOTE_CONNECTING,
	REMOTE_WAITING, /* for its module */
	REMOTE_SENDING,
	REMOTE_RUNNING,
	REMOTE_ENDING,
};

struct remote_stream {
	int from; /* -1 at its end */
	struct strbuf line; /* not yet whole */
};

struct remote {
	struct arena *arena;
	const char *name;
	const char *prefix; /* for each line of its output */
	struct child child;
	_Atomic enum remote_state state;
	int input;
	struct remote_stream output, errors;
	const char *arch, *release;
	const struct strbuf *module;
	size_t sent;
	bool abandoned; /* by us, so its status says nothing new */
};

/* Complains unless @name is a kind of host that we can reach. */
bool remote_name_is_valid(const char *name);

/* @arguments are staprun's. remote_finish() is needed even if this fails. */
bool remote_connect(struct remote *remote, const char *ssh_config, const struct strings *arguments);

/* These are for when poll() says so. Whole lines of output are added to @lines. */
void remote_read_output(struct remote *remote, struct strbuf *lines);
void remote_read_errors(struct remote *remote);
void remote_send(struct remote *remote);

/* May be called from another thread. */
void remote_send_heartbeat(const struct remote *remote);

/* Asks it to end in good order. */
void remote_end(struct remote *remote);

/* Waits for it, and reports it if it failed. */
bool remote_finish(struct remote *remote);

#endif
