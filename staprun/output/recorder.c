// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bytes are copied without being decoded, unless the files are a series, each of which must say where
 * its streams start, or events may have stacks, whose symbols must be looked up.
 */
#include "staprun/output/recorder.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "recording/layout.h"
#include "recording/stack_symbols.h"
#include "recording/stack_tokens.h"

/* Room that a file of a series keeps for a stream's start, a unit's symbols, and its end. */
#define FILE_SLACK 16384

struct track {
	struct output_file file;
	uint64_t empty_size;
	struct arena arena; /* for this file's symbols */
	struct table symbols; /* and tokens */
	struct VEC_OF(uint64_t) late_tokens;
};

struct recorder {
	struct track *tracks;
	unsigned track_count, ring_count;
	unsigned *file_of_ring; /* the number of the file that each ring last wrote to */
	struct strbuf header;
	struct stack_symbols *symbols; /* or NULL */
	struct stack_names *stacks; /* or NULL */
	bool decodes;
};

/* What a unit takes over from those before it. */
struct place {
	const unsigned char *at;
	uint64_t time, thread, process;
};

static void write_chunk(struct track *track, enum chunk_kind kind, unsigned source,
			const void *data, size_t size)
{
	struct chunk chunk = { .kind = htole32(kind),
			       .source = htole32(source),
			       .size = htole32(size) };

	output_file_write(&track->file, &chunk, sizeof(chunk));
	output_file_write(&track->file, data, size);
}

static void start_file(const struct recorder *recorder, struct track *track)
{
	struct recording_start start = { .version = htole32(RECORDING_VERSION) };

	memcpy(start.magic, RECORDING_MAGIC, sizeof(start.magic));
	output_file_write(&track->file, &start, sizeof(start));
	write_chunk(track, CHUNK_HEADER, 0, recorder->header.data, recorder->header.length);
	track->empty_size = track->file.written;
}

/* Returns false if it is late. */
static bool write_stack(const struct recorder *recorder, struct track *track, uint64_t token,
			bool wait)
{
	enum token_answer answer;
	STRBUF(stack);

	strbuf_printf(&stack, "%#" PRIx64 "%c", token, 0);
	answer = stack_names_text(recorder->stacks, token, wait, &stack);
	if (answer != TOKEN_IS_KNOWN)
		return answer == TOKEN_IS_NONE;
	strbuf_add(&stack, "", 1);
	if (TW_TOKEN_STYLE(token) != TW_STYLE_WHOLE)
		stack_names_folded(recorder->stacks, token, true, &stack);
	write_chunk(track, CHUNK_STACK, 0, stack.data, stack.length);
	return true;
}

static void write_late_stacks(const struct recorder *recorder, struct track *track, bool wait)
{
	while (track->late_tokens.count &&
	       write_stack(recorder, track, vec_last(&track->late_tokens), wait))
		track->late_tokens.count--;
}

static void end_file(const struct recorder *recorder, struct track *track,
		     const struct strbuf *totals)
{
	write_late_stacks(recorder, track, true);
	write_chunk(track, CHUNK_END, 0, totals->data, totals->length);
	arena_deinit(&track->arena);
	track->arena = (struct arena){};
	track->symbols = (struct table){};
	track->late_tokens = (typeof(track->late_tokens)){};
}

static void switch_file(const struct recorder *recorder, struct track *track)
{
	end_file(recorder, track, &(struct strbuf){});
	output_file_switch(&track->file);
	start_file(recorder, track);
}

static void put_number(struct strbuf *out, const char *key, int64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, number);
	metadata_put(out, key, text);
}

static void describe(struct strbuf *header, const struct module *module,
		     const struct tw_setup *setup)
{
	struct timespec real, monotonic;
	struct utsname host;

	clock_gettime(CLOCK_REALTIME, &real);
	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	uname(&host);
	vec_for_each(item, &module->metadata)
		if (!streq(item.key, "probe") && !streq(item.key, "user_file") &&
		    !streq(item.key, "global"))
			metadata_put(header, item.key, item.value);
	metadata_put(header, "host", host.nodename);
	metadata_put(header, "clock", "monotonic");
	put_number(header, "clock_offset",
		   (real.tv_sec - monotonic.tv_sec) * 1000000000L + real.tv_nsec -
			   monotonic.tv_nsec);
	put_number(header, "cpus", setup->ring_count - 1);
	put_number(header, "target", setup->target);
}

struct recorder *recorder_open(struct module *module, const struct record_formats *formats,
			       const struct output_options *options, const struct tw_setup *setup,
			       bool bulk)
{
	struct arena *arena = module->arena;
	struct recorder *recorder =
		arena_new(arena, struct recorder, .ring_count = setup->ring_count);
	const char *path = options->record_path ?: options->path;
	unsigned count = bulk ? setup->ring_count - 1 : 1;

	recorder->tracks = arena_alloc(arena, count * sizeof(struct track));
	recorder->file_of_ring = arena_alloc(arena, setup->ring_count * sizeof(unsigned));
	describe(&recorder->header, module, setup);
	vec_for_each(format, formats)
		if ((format.has_stack || format.has_place) && !recorder->symbols)
			recorder->symbols = stack_symbols_open();
	recorder->decodes = recorder->symbols || options->size_limit;
	while (recorder->track_count < count && !recorder_error(recorder)) {
		const char *suffix =
			arena_printf(arena, "_%s%u", options->daemon || !path ? "cpu" : "",
				     recorder->track_count);
		struct track *track = &recorder->tracks[recorder->track_count++];

		output_file_open(&track->file, options, path ?: "stpd", bulk ? suffix : "");
	}
	return recorder;
}

void recorder_name_stacks(struct recorder *recorder, struct stack_names *names)
{
	recorder->stacks = names;
	recorder->decodes |= !!names;
}

void recorder_catch_up(struct recorder *recorder)
{
	for (unsigned i = 0; i < recorder->track_count; i++)
		write_late_stacks(recorder, &recorder->tracks[i], false);
}

void recorder_begin(struct recorder *recorder)
{
	for (unsigned i = 0; i < recorder->track_count; i++)
		start_file(recorder, &recorder->tracks[i]);
}

/* The session's ring goes with the first CPU's. */
static struct track *track_of(const struct recorder *recorder, unsigned ring)
{
	return &recorder->tracks[ring < recorder->track_count ? ring : 0];
}

static void put_varint(struct strbuf *out, uint64_t value)
{
	for (; value > 0x7f; value >>= 7)
		strbuf_putc(out, (unsigned char)(value | 0x80));
	strbuf_putc(out, (int)value);
}

static void put_record(struct strbuf *out, enum tw_record code, uint64_t value)
{
	put_varint(out, code << 1);
	put_varint(out, value);
}

/* A unit with no event, which leaves a reader knowing what one of the earlier files would. */
static void write_resumption(struct track *track, unsigned ring, const struct stream *stream,
			     const struct place *place)
{
	STRBUF(unit);

	put_record(&unit, TW_RECORD_TIME, place->time);
	for (const struct thread_name *name = stream->names; name < stream->names + TW_NAME_SLOTS;
	     name++) {
		if (!name->text[0])
			continue;
		put_record(&unit, TW_RECORD_THREAD, name->thread);
		put_varint(&unit, 0);
		put_record(&unit, TW_RECORD_NAME, strlen(name->text));
		strbuf_puts(&unit, name->text);
	}
	put_record(&unit, TW_RECORD_THREAD, place->thread);
	put_varint(&unit, place->process);
	write_chunk(track, CHUNK_DATA, ring, unit.data, unit.length);
}

static void write_units(struct recorder *recorder, unsigned ring, const struct stream *stream,
			const struct place *from, const unsigned char *end)
{
	struct track *track = track_of(recorder, ring);

	if (from->at == end)
		return;
	if (recorder->file_of_ring[ring] != track->file.number)
		write_resumption(track, ring, stream, from);
	recorder->file_of_ring[ring] = track->file.number;
	write_chunk(track, CHUNK_DATA, ring, from->at, end - from->at);
}

static void write_symbols(struct recorder *recorder, struct track *track, uint64_t process,
			  const char *stack)
{
	uint64_t address;

	while (stack_next_address(&stack, &address)) {
		unsigned owner = address_is_kernels(address) ? 0 : process;
		char key[STACK_KEY_SIZE];
		const char *name;
		STRBUF(symbol);

		if (table_get(&track->symbols, stack_symbol_key(key, owner, address)))
			continue;
		table_put(&track->arena, &track->symbols, arena_strdup(&track->arena, key), track);
		name = owner ? stack_names_at(recorder->stacks, address) : NULL;
		if (!name && address >> 56 != TW_TOKEN_TAG)
			name = stack_symbols_find(recorder->symbols, owner, address);
		if (!name)
			continue;
		metadata_put(&symbol, strchr(key, ' ') + 1, name);
		write_chunk(track, CHUNK_SYMBOL, owner, symbol.data, symbol.length);
	}
}

static void write_place(struct recorder *recorder, struct track *track, uint64_t address)
{
	char key[STACK_KEY_SIZE];
	const char *name;
	STRBUF(place);

	if (table_get(&track->symbols, stack_symbol_key(key, PLACE_OWNER, address)))
		return;
	table_put(&track->arena, &track->symbols, arena_strdup(&track->arena, key), track);
	name = stack_symbols_place(recorder->symbols, &track->arena, address);
	if (!name)
		return;
	metadata_put(&place, strchr(key, ' ') + 1, name);
	write_chunk(track, CHUNK_PLACE, 0, place.data, place.length);
}

static const char *find_token(const struct record *record, unsigned text, const char *from,
			      uint64_t *token)
{
	const char *start =
		record->code >= TW_RECORD_FORMAT ? record->arguments[text].string : record->bytes;
	const char *end = start + (record->code >= TW_RECORD_FORMAT ? strlen(start) : record->size);

	from = from ? from + TW_TOKEN_LENGTH : start;
	return stack_token_find(from, end - from, token);
}

/* With no @track, it only says whether the record has any. */
static bool write_tokens(struct recorder *recorder, struct track *track,
			 const struct record *record)
{
	bool has_bytes = record->code >= TW_RECORD_TEXT && record->code <= TW_RECORD_COMMAND,
	     found = false;
	const char *types = record->code >= TW_RECORD_FORMAT ? record->format->types :
			    has_bytes			     ? "s" :
							       "";
	uint64_t token;

	for (unsigned i = 0; recorder->stacks && types[i]; i++) {
		for (const char *at = NULL;
		     types[i] == 's' && (at = find_token(record, i, at, &token));) {
			char key[TW_TOKEN_LENGTH + 1] = "";

			found = true;
			if (!track || table_get(&track->symbols, memcpy(key, at, TW_TOKEN_LENGTH)))
				continue;
			table_put(&track->arena, &track->symbols, arena_strdup(&track->arena, key),
				  track);
			if (!write_stack(recorder, track, token, false))
				vec_push(&track->arena, &track->late_tokens, token);
		}
	}
	return found;
}

/* Reads the unit at @unit again, which leaves the stream where it was. */
static void write_unit_symbols(struct recorder *recorder, struct track *track,
			       struct stream *stream, const struct place *unit)
{
	struct record record;

	stream->at = unit->at;
	stream->time = unit->time;
	stream_next_unit(stream);
	while (stream_next_record(stream, &record)) {
		write_tokens(recorder, track, &record);
		if (record.code < TW_RECORD_FORMAT)
			continue;
		vec_for_each(field, &record.format->fields) {
			if (field.kind == FIELD_STACK)
				write_symbols(recorder, track, stream->process,
					      record.arguments[field_at].string);
			else if (field.is_place)
				write_place(recorder, track, record.arguments[field_at].number);
		}
	}
}

static struct place place_of(const struct stream *stream)
{
	return (struct place){ .at = stream->at,
			       .time = stream->time,
			       .thread = stream->thread,
			       .process = stream->process };
}

void recorder_take(struct recorder *recorder, unsigned ring, struct stream *stream)
{
	struct track *track = track_of(recorder, ring);
	struct place from = place_of(stream);
	struct record record;

	for (struct place unit = from; recorder->decodes && stream_next_unit(stream);
	     unit = place_of(stream)) {
		bool has_symbols = false;

		while (stream_next_record(stream, &record))
			has_symbols |= (record.code >= TW_RECORD_FORMAT &&
					(record.format->has_stack || record.format->has_place)) ||
				       write_tokens(recorder, NULL, &record);
		if (track->file.limit &&
		    track->file.written + (stream->at - from.at) + FILE_SLACK > track->file.limit &&
		    track->file.written + (unit.at - from.at) > track->empty_size + FILE_SLACK) {
			write_units(recorder, ring, stream, &from, unit.at);
			switch_file(recorder, track);
			from = unit;
		}
		if (has_symbols)
			write_unit_symbols(recorder, track, stream, &unit);
	}
	stream->at = stream->end;
	write_units(recorder, ring, stream, &from, stream->end);
}

void recorder_add_loss(struct recorder *recorder, unsigned ring, uint64_t time, uint64_t count)
{
	STRBUF(unit);

	put_record(&unit, TW_RECORD_TIME, time);
	put_record(&unit, TW_RECORD_LOST, count);
	write_chunk(track_of(recorder, ring), CHUNK_DATA, ring, unit.data, unit.length);
}

void recorder_switch(struct recorder *recorder)
{
	if (!recorder->tracks[0].file.limit) {
		complain("a recording can go on in a new file only with -S");
		return;
	}
	for (unsigned i = 0; i < recorder->track_count; i++)
		switch_file(recorder, &recorder->tracks[i]);
}

void recorder_close(struct recorder *recorder, const struct tw_status *status)
{
	uint64_t skipped = 0;
	STRBUF(totals);

	for (int reason = 0; reason < TW_SKIP_KINDS; reason++)
		skipped += status->skipped[reason];
	put_number(&totals, "skipped", (int64_t)skipped);
	for (unsigned i = 0; i < recorder->track_count; i++) {
		if (recorder->tracks[i].file.has_begun)
			end_file(recorder, &recorder->tracks[i], &totals);
		output_file_close(&recorder->tracks[i].file);
	}
	strbuf_deinit(&recorder->header);
	stack_symbols_close(recorder->symbols);
}

int recorder_error(const struct recorder *recorder)
{
	for (unsigned i = 0; i < recorder->track_count; i++)
		if (recorder->tracks[i].file.error)
			return recorder->tracks[i].file.error;
	return 0;
}
