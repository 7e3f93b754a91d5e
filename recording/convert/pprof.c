// SPDX-License-Identifier: GPL-2.0-or-later
/* A gzipped profile for `go tool pprof`. A thread's name is a label, and not a frame. */
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "recording/convert/formats.h"
#include "recording/convert/pprof.pb-c.h"
#include "recording/convert/profile.h"

struct writer {
	struct arena *arena;
	struct table string_numbers, locations_by_name, functions_by_name;
	struct strings strings;
	struct VEC_OF(Pprof__Sample *) samples;
	struct VEC_OF(Pprof__Location *) locations;
	struct VEC_OF(Pprof__Function *) functions;
	struct VEC_OF(uint64_t) path; /* of locations, the outermost first */
	Pprof__Label **thread;
};

struct compressor {
	ProtobufCBuffer buffer;
	gzFile file;
};

#define NEW_MESSAGE(writer, type, initial) \
	((type *)memcpy(arena_alloc((writer)->arena, sizeof(type)), &(type)initial, sizeof(type)))

static int64_t string_number(struct writer *writer, const char *text)
{
	int64_t *number = table_get(&writer->string_numbers, text);

	if (!number) {
		number = arena_new(writer->arena, int64_t, writer->strings.count);
		table_put(writer->arena, &writer->string_numbers, text, number);
		vec_push(writer->arena, &writer->strings, text);
	}
	return *number;
}

static uint64_t function_id(struct writer *writer, const char *name, const char *file)
{
	const char *key = arena_printf(writer->arena, "%s\n%s", name, file);
	Pprof__Function *function = table_get(&writer->functions_by_name, key);

	if (!function) {
		function = NEW_MESSAGE(writer, Pprof__Function, PPROF__FUNCTION__INIT);
		vec_push(writer->arena, &writer->functions, function);
		table_put(writer->arena, &writer->functions_by_name, key, function);
		function->id = writer->functions.count;
		function->name = string_number(writer, name);
		function->filename = string_number(writer, file);
	}
	return function->id;
}

/* A script's frame is "NAME (FILE:LINE)". */
static Pprof__Line *line_of(struct writer *writer, const char *frame)
{
	Pprof__Line *line = NEW_MESSAGE(writer, Pprof__Line, PPROF__LINE__INIT);
	const char *file = strstr(frame, " ("), *colon = strrchr(frame, ':');

	if (!file || colon < file || fnmatch(":+([0-9])\\)", colon, FNM_EXTMATCH)) {
		line->function_id = function_id(writer, frame, "");
		return line;
	}
	line->function_id = function_id(writer, arena_strndup(writer->arena, frame, file - frame),
					arena_strndup(writer->arena, file + 2, colon - file - 2));
	line->line = strtoll(colon + 1, NULL, 10);
	return line;
}

static uint64_t location_id(struct writer *writer, const char *frame)
{
	Pprof__Location *location = table_get(&writer->locations_by_name, frame);

	if (!location) {
		location = NEW_MESSAGE(writer, Pprof__Location, PPROF__LOCATION__INIT);
		vec_push(writer->arena, &writer->locations, location);
		table_put(writer->arena, &writer->locations_by_name, frame, location);
		location->id = writer->locations.count;
		location->mapping_id = 1;
		location->n_line = 1;
		location->line = arena_new(writer->arena, Pprof__Line *, line_of(writer, frame));
	}
	return location->id;
}

static void add_sample(struct writer *writer, uint64_t weight)
{
	Pprof__Sample *sample = NEW_MESSAGE(writer, Pprof__Sample, PPROF__SAMPLE__INIT);

	sample->n_location_id = writer->path.count;
	sample->location_id = arena_alloc(writer->arena, writer->path.count * sizeof(uint64_t));
	vec_for_each(id, &writer->path)
		sample->location_id[writer->path.count - 1 - id_at] = id;
	sample->n_value = 1;
	sample->value = arena_new(writer->arena, int64_t, (int64_t)weight);
	sample->n_label = 1;
	sample->label = writer->thread;
	vec_push(writer->arena, &writer->samples, sample);
}

static void add_stacks(struct writer *writer, const struct call_node *node)
{
	struct strings names = table_keys(writer->arena, &node->children);

	if (node->self)
		add_sample(writer, node->self);
	vec_for_each(name, &names) {
		vec_push(writer->arena, &writer->path, location_id(writer, name));
		add_stacks(writer, table_get(&node->children, name));
		writer->path.count--;
	}
}

static void add_threads(struct writer *writer, const struct call_node *root)
{
	struct strings names = table_keys(writer->arena, &root->children);

	vec_for_each(name, &names) {
		Pprof__Label *label = NEW_MESSAGE(writer, Pprof__Label, PPROF__LABEL__INIT);

		label->key = string_number(writer, "thread");
		label->str = string_number(writer, name);
		writer->thread = arena_new(writer->arena, Pprof__Label *, label);
		add_stacks(writer, table_get(&root->children, name));
	}
}

static void compress_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
	gzwrite(container_of(buffer, struct compressor, buffer)->file, bytes, size);
}

static bool write_message(struct conversion *conversion, const Pprof__Profile *message)
{
	struct compressor compressor = { .buffer.append = compress_bytes,
					 .file = gzdopen(dup(fileno(conversion->out)), "w") };

	if (compressor.file)
		pprof__profile__pack_to_buffer(message, &compressor.buffer);
	return gzclose(compressor.file) == Z_OK ||
	       complain("cannot write %s: %m", conversion->output_path ?: "the output");
}

bool convert_to_pprof(struct conversion *conversion)
{
	struct writer writer = { .arena = conversion->arena };
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	Pprof__Profile message = PPROF__PROFILE__INIT;
	struct profile profile;
	bool is_time;

	if (!profile_build(&profile, conversion))
		return false;
	string_number(&writer, "");
	is_time = streq(profile.unit, "ns") || ends_with(profile.unit, "seconds");
	type.type = string_number(&writer, is_time ? "time" : profile.unit);
	type.unit = string_number(&writer, is_time ? profile.unit : "count");
	mapping.id = 1;
	mapping.has_functions = true;
	add_threads(&writer, &profile.root);
	message.n_sample_type = 1;
	message.sample_type = &(Pprof__ValueType *){ &type };
	message.n_mapping = 1;
	message.mapping = &(Pprof__Mapping *){ &mapping };
	message.n_sample = writer.samples.count;
	message.sample = writer.samples.items;
	message.n_location = writer.locations.count;
	message.location = writer.locations.items;
	message.n_function = writer.functions.count;
	message.function = writer.functions.items;
	message.n_string_table = writer.strings.count;
	message.string_table = (char **)writer.strings.items;
	return write_message(conversion, &message);
}
