/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commonest records go from a stream to text in one step. */
#ifndef TW_RECORDING_PLAIN_TEXT_H
#define TW_RECORDING_PLAIN_TEXT_H

#include "recording/stream.h"

/*
 * Prints the stream's next records for as long as their formats are plain, and they lie well inside the
 * stream and the sink. It goes on into units that are no later than @until. The rest of the unit that it
 * stops in is for stream_next_record().
 */
void stream_print_plain(struct stream *stream, struct tw_sink *sink, uint64_t until);

#endif
