// SPDX-License-Identifier: GPL-2.0-or-later
#include "writer.h"

#include "state/state.h"

#define TW_STEPS_PER_BYTE 16
#define TW_STEPS_PER_BYTE_READ 200

static void tw_writer_drain(struct tw_sink *sink)
{
	struct tw_context *c = container_of(sink, struct tw_writer, sink)->context;
	char *start = tw_cpu_of(c)->scratch;

	if (sink->at != start && tw_charge(c, (sink->at - start) * TW_STEPS_PER_BYTE))
		tw_output_bytes(c, TW_RECORD_TEXT, start, sink->at - start);
	sink->at = start;
}

static int tw_writer_read_byte(struct tw_sink *sink, unsigned long address)
{
	struct tw_context *c = container_of(sink, struct tw_writer, sink)->context;
	long byte = (long)untagged_addr(address) < 0 ? tw_read_kernel(c, (long)address, 1) :
						       tw_read_user(c, (long)address, 1);

	tw_charge_always(c, TW_STEPS_PER_BYTE_READ);
	return c->last_error ? -1 : (int)byte;
}

void tw_writer_open(struct tw_writer *writer, struct tw_context *c, char *to)
{
	char *start = to ?: tw_cpu_of(c)->scratch;

	writer->context = c;
	writer->sink = (struct tw_sink){
		.at = start,
		.end = start + (to ? MAXSTRINGLEN - 1 : TW_FORMAT_MEMORY_MAX),
		.drain = to ? NULL : tw_writer_drain,
		.read_byte = tw_writer_read_byte,
	};
}

void tw_writer_format(struct tw_writer *writer, const char *format, const union tw_value *args)
{
	if (tw_format(&writer->sink, format, args))
		tw_error(writer->context, "%%m and %%M read at most %d bytes",
			 TW_FORMAT_MEMORY_MAX);
}

void tw_writer_close(struct tw_writer *writer)
{
	if (!writer->sink.drain)
		*writer->sink.at = '\0';
	else if (!writer->context->last_error)
		tw_writer_drain(&writer->sink);
}

void tw_sprintf(struct tw_context *c, char *to, const char *format, const union tw_value *args)
{
	struct tw_writer writer;

	tw_writer_open(&writer, c, to);
	tw_writer_format(&writer, format, args);
	tw_writer_close(&writer);
	if (to)
		tw_charge(c, (writer.sink.at - to) * TW_STEPS_PER_BYTE);
}
