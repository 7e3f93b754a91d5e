/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recorded stacks as functions' names, the outermost first. */
#ifndef TW_RECORDING_CONVERT_FRAMES_H
#define TW_RECORDING_CONVERT_FRAMES_H

#include "recording/convert/reader.h"

/* A deeper stack loses its innermost frames. */
#define FRAMES_MAX 16384

struct frames {
	struct strbuf names;
	unsigned starts[FRAMES_MAX];
	unsigned count;
};

/*
 * The @argument has addresses or names, the innermost first, between spaces or on lines of their own; or
 * else between semicolons, the outermost first.
 */
void frames_add_stack(struct frames *frames, const struct recording *recording,
		      const struct event *event, unsigned argument);

/* Replaces the frames with all of an event's stacks, the kernel's innermost. */
void frames_of_event(struct frames *frames, const struct recording *recording,
		     const struct event *event);
void frames_deinit(struct frames *frames);

static inline const char *frames_name(const struct frames *frames, unsigned number)
{
	return frames->names.data + frames->starts[number];
}

#endif
