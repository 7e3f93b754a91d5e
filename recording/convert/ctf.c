// SPDX-License-Identifier: GPL-2.0-or-later
/* Common Trace Format 1.8: a folder with the metadata, and a stream for each ring. */
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/file.h"
#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/rows.h"

#define CTF_MAGIC 0xc1fc1fc1
#define PACKET_SIZE (64U << 10)
#define STREAM_PREFIX "stream_"

static const char declarations[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := int32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := address_t;\n"
	"trace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = le;\n"
	"\tpacket.header := struct { uint32_t magic; uint32_t stream_id; };\n};\n";

static const char stream_declaration[] =
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := timestamp_t;\n"
	"stream {\n\tid = 0;\n"
	"\tpacket.context := struct {\n\t\ttimestamp_t timestamp_begin;\n\t\ttimestamp_t timestamp_end;\n"
	"\t\tuint64_t content_size;\n\t\tuint64_t packet_size;\n\t\tuint64_t events_discarded;\n"
	"\t\tuint32_t cpu_id;\n\t};\n"
	"\tevent.header := struct { uint32_t id; timestamp_t timestamp; };\n"
	"\tevent.context := struct { int32_t _pid; int32_t _tid; string _procname; };\n};\n";

struct packet_start {
	uint32_t magic, stream_id;
	uint64_t begin, end, content_bits, packet_bits, discarded;
	uint32_t cpu;
} __attribute__((packed));

struct ctf_stream {
	const char *path; /* NULL until it has an event */
	struct strbuf events;
	uint64_t begin, end, discarded;
};

static void put_literal(struct strbuf *out, const char *key, const char *text)
{
	strbuf_printf(out, "\t%s = \"", key);
	for (; *text; text++)
		strbuf_printf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "",
			      iscntrl((unsigned char)*text) ? ' ' : *text);
	strbuf_puts(out, "\";\n");
}

/* Readers drop the leading underscore, which keeps a field from being taken for a keyword. */
static void declare_event(struct strbuf *out, struct arena *arena, const struct record_format *type,
			  unsigned id)
{
	struct table taken = {};

	strbuf_printf(out, "event {\n\tid = %u;\n\tstream_id = 0;\n", id);
	put_literal(out, "name", type->name);
	strbuf_puts(out, "\tfields := struct {\n");
	vec_for_each(field, &type->fields) {
		char *name = arena_strdup(arena, field.name);

		for (char *at = name; *at; at++)
			*at = isalnum((unsigned char)*at) ? *at : '_';
		while (table_get(&taken, name))
			name = arena_printf(arena, "%s_", name);
		table_put(arena, &taken, name, name);
		strbuf_printf(out, "\t\t%s _%s;\n",
			      field_is_text(field)	   ? "string" :
			      field.kind == FIELD_ADDRESS  ? "address_t" :
			      field.kind == FIELD_UNSIGNED ? "uint64_t" :
							     "int64_t",
			      name);
	}
	strbuf_puts(out, "\t};\n};\n");
}

static bool write_metadata(const struct rows *rows)
{
	struct conversion *conversion = rows->conversion;
	const struct recording *recording = &conversion->recording;
	const char *path = path_join(conversion->arena, conversion->output_path, "metadata");
	uint64_t offset = MAX(recording->clock_offset, 0);
	STRBUF(text);

	strbuf_printf(&text, "%senv {\n", declarations);
	put_literal(&text, "tracer_name", "tapwright");
	put_literal(&text, "hostname", metadata_get(&recording->metadata, "host") ?: "");
	put_literal(&text, "kernel_release", metadata_get(&recording->metadata, "release") ?: "");
	strbuf_printf(
		&text,
		"};\nclock {\n\tname = monotonic;\n\tfreq = 1000000000;\n\toffset_s = %" PRIu64
		";\n\toffset = %" PRIu64 ";\n\tabsolute = true;\n};\n%s",
		offset / 1000000000, offset % 1000000000, stream_declaration);
	vec_for_each(type, &rows->types)
		declare_event(&text, conversion->arena, &type, type_at);
	return file_write(path, text.data, text.length) ||
	       complain("cannot write %s: %s", path, strerror(errno));
}

/* The file is opened for each packet, since there may be more CPUs than descriptors. */
static bool write_packet(struct ctf_stream *stream, unsigned cpu)
{
	uint64_t bits = htole64(8 * (sizeof(struct packet_start) + stream->events.length));
	struct packet_start start = { .magic = htole32(CTF_MAGIC),
				      .stream_id = 0,
				      .begin = htole64(stream->begin),
				      .end = htole64(stream->end),
				      .content_bits = bits,
				      .packet_bits = bits,
				      .discarded = htole64(stream->discarded),
				      .cpu = htole32(cpu) };
	int fd CLEANUP(close_fd) =
		open(stream->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	size_t size = stream->events.length;

	stream->events.length = 0;
	stream->begin = stream->end;
	return (fd >= 0 && fd_write_all(fd, &start, sizeof(start)) &&
		fd_write_all(fd, stream->events.data, size)) ||
	       complain("cannot write %s: %s", stream->path, strerror(errno));
}

static void put_integer(struct strbuf *out, uint64_t value, size_t size)
{
	value = htole64(value);
	strbuf_add(out, &value, size);
}

static void add_event(struct ctf_stream *stream, const struct rows *rows)
{
	struct strbuf *out = &stream->events;

	stream->end = rows->event.time;
	put_integer(out, rows->type_number, 4);
	put_integer(out, rows->event.time, 8);
	put_integer(out, rows->event.process, 4);
	put_integer(out, rows->event.thread, 4);
	add_as_utf8(out, rows->event.thread_name, strlen(rows->event.thread_name));
	strbuf_add(out, "", 1);
	vec_for_each(field, &rows->type->fields) {
		union tw_value value = rows->values[field_at];

		if (field_is_text(field))
			strbuf_add(out, value.string, strlen(value.string) + 1);
		else
			put_integer(out, value.number, 8);
	}
}

/* An earlier trace is replaced; a folder with anything else in it is left alone. */
static bool prepare_folder(struct arena *arena, const char *folder)
{
	struct strings names = list_directory(arena, folder);

	vec_for_each(name, &names)
		if (!streq(name, "metadata") && !starts_with(name, STREAM_PREFIX))
			return complain("%s has other files in it; name a new folder for the trace",
					folder);
	vec_for_each(name, &names)
		if (unlink(path_join(arena, folder, name)))
			return complain("cannot replace %s: %s", folder, strerror(errno));
	return make_directories(folder, 0777) ||
	       complain("cannot make %s: %s", folder, strerror(errno));
}

bool convert_to_ctf(struct conversion *conversion)
{
	struct arena *arena = conversion->arena;
	unsigned cpus = conversion->recording.cpus;
	struct ctf_stream *streams = arena_alloc(arena, (cpus + 1) * sizeof(*streams));
	ROWS(rows, conversion);
	bool fine = prepare_folder(arena, conversion->output_path) && write_metadata(rows);

	while (fine && rows_next(rows)) {
		unsigned ring = rows->event.cpu < 0 ? cpus : (unsigned)rows->event.cpu;
		const struct record *record = rows->event.record;
		struct ctf_stream *stream = &streams[ring];

		if (!stream->path) {
			stream->path = arena_printf(arena, "%s/" STREAM_PREFIX "%u",
						    conversion->output_path, ring);
			stream->begin = stream->end = rows->event.time;
		}
		/* A reader finds losses as the difference between two packets. */
		if (stream->events.length >= PACKET_SIZE || record->code == TW_RECORD_LOST)
			fine = write_packet(stream, ring % cpus);
		stream->discarded += record->code == TW_RECORD_LOST ? record->size : 0;
		add_event(stream, rows);
	}
	for (unsigned ring = 0; ring <= cpus; ring++) {
		fine = fine && (!streams[ring].path || write_packet(&streams[ring], ring % cpus));
		strbuf_deinit(&streams[ring].events);
	}
	return fine;
}
