// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/output/relay.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"
#include "recording/plain_text.h"

#define IDLE_WAIT_MS 50
#define HELD_BACK_WAIT_NS 4000000ULL
/* A writer says that it has a unit open, and reads the clock, with no barrier between. */
#define CLOCK_SLACK_NS 100000ULL

struct ring {
	struct tw_ring_header *header;
	const unsigned char *data;
	struct stream stream;
	unsigned number;
	uint64_t head; /* the position of stream.end */
	uint64_t released;
	bool has_unit; /* whose time has been read, and its records not */
};

static uint64_t position(const struct ring *ring)
{
	return ring->head - (ring->stream.end - ring->stream.at);
}

static void release(struct ring *ring)
{
	ring->released = position(ring);
	__atomic_store_n(&ring->header->tail, ring->released, __ATOMIC_RELEASE);
}

static void sift_down(struct relay *relay, unsigned at)
{
	struct ring **heap = relay->waiting, *moved = heap[at];

	for (unsigned child; (child = 2 * at + 1) < relay->waiting_count; at = child) {
		child += child + 1 < relay->waiting_count &&
			 heap[child + 1]->stream.time < heap[child]->stream.time;
		if (moved->stream.time <= heap[child]->stream.time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

static void take_published(const struct relay *relay, struct ring *ring)
{
	uint64_t from = position(ring),
		 head = __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE),
		 end = __atomic_load_n(&ring->header->end, __ATOMIC_RELAXED);

	ring->head = MIN(head, end);
	ring->stream.at = ring->data + (from & (relay->ring_size - 1));
	ring->stream.end = ring->stream.at + MIN(ring->head - from, relay->ring_size);
}

/* Takes in what has been published. Returns the time up to which no other unit can still appear. */
static uint64_t gather(struct relay *relay, uint64_t horizon)
{
	relay->waiting_count = 0;
	for (struct ring *ring = relay->rings; ring < relay->rings + relay->ring_count; ring++) {
		uint64_t open_since = __atomic_load_n(&ring->header->open_since, __ATOMIC_ACQUIRE);

		horizon = open_since ? MIN(horizon, open_since) : horizon;
		take_published(relay, ring);
		ring->has_unit = ring->has_unit || stream_next_unit(&ring->stream);
		if (ring->has_unit)
			relay->waiting[relay->waiting_count++] = ring;
	}
	for (unsigned i = relay->waiting_count / 2; i-- > 0;)
		sift_down(relay, i);
	return horizon;
}

static uint64_t next_turn_of_others(const struct relay *relay, uint64_t horizon)
{
	for (unsigned child = 1; child <= 2 && child < relay->waiting_count; child++)
		horizon = MIN(horizon, relay->waiting[child]->stream.time);
	return horizon;
}

/* The current unit, and perhaps more that are no later than @until. */
static void print_units(struct printer *printer, struct stream *stream, uint64_t until)
{
	struct record record;

	for (;;) {
		if (!printer->tables.sink && !printer->is_profile)
			stream_print_plain(stream, &printer->sink, until);
		if (stream_is_between_units(stream) || !stream_next_record(stream, &record))
			return;
		printer_take(printer, &record, stream->time);
		until = 0; /* so that the ring's room is soon given back */
	}
}

static void merge(struct relay *relay, uint64_t now)
{
	uint64_t horizon = gather(relay, now);

	while (relay->waiting_count && relay->waiting[0]->stream.time <= horizon) {
		struct ring *ring = relay->waiting[0];

		print_units(&relay->printer, &ring->stream, next_turn_of_others(relay, horizon));
		if (position(ring) - ring->released >= relay->ring_size / 8)
			release(ring);
		ring->has_unit = stream_next_unit(&ring->stream);
		if (!ring->has_unit) {
			release(ring);
			relay->damaged |= ring->stream.damaged;
			relay->waiting[0] = relay->waiting[--relay->waiting_count];
		}
		if (relay->waiting_count > 1)
			sift_down(relay, 0);
	}
	for (unsigned i = 0; i < relay->waiting_count; i++)
		release(relay->waiting[i]);
	printer_flush(&relay->printer);
}

/* Only a run of bytes with a message or a command in it is decoded. */
static void pass_on_messages(struct relay *relay, const struct ring *ring)
{
	struct stream stream = ring->stream;
	struct record record;

	while (stream_next_unit(&stream))
		while (stream_next_record(&stream, &record))
			if (record.code >= TW_RECORD_WARNING && record.code <= TW_RECORD_COMMAND)
				printer_take(&relay->printer, &record, stream.time);
}

static void copy_rings(struct relay *relay)
{
	/* The session's ring is the last, and goes first: it has the begin probes' output. */
	for (unsigned i = relay->ring_count; i-- > 0;) {
		struct ring *ring = &relay->rings[i];

		take_published(relay, ring);
		if (ring->stream.at == ring->stream.end)
			continue;
		if (__atomic_load_n(&ring->header->message_at, __ATOMIC_RELAXED) > position(ring))
			pass_on_messages(relay, ring);
		if (!relay->has_begun)
			continue;
		recorder_take(relay->recorder, ring->number, &ring->stream);
		relay->damaged |= ring->stream.damaged;
		release(ring);
	}
	if (relay->has_begun)
		recorder_catch_up(relay->recorder);
	printer_flush(&relay->printer);
}

static int output_error(const struct relay *relay)
{
	return relay->recorder ? recorder_error(relay->recorder) : relay->text.error;
}

/* Whether the begin probes' output can stay in its ring, and none of them will wait for room. */
static bool begin_output_can_wait(const struct relay *relay)
{
	const struct tw_ring_header *session = relay->rings[relay->ring_count - 1].header;

	return !session->tail &&
	       __atomic_load_n(&session->head, __ATOMIC_RELAXED) < relay->ring_size / 2;
}

static void begin_output(struct relay *relay)
{
	relay->has_begun = true;
	if (relay->recorder)
		recorder_begin(relay->recorder);
	else
		output_file_begin(&relay->text);
}

static bool has_ring(const struct relay *relay, unsigned number)
{
	for (unsigned i = 0; i < relay->ring_count; i++)
		if (relay->rings[i].number == number)
			return true;
	return false;
}

/* They stay in the order of their numbers. */
static void add_ring(struct relay *relay, unsigned number, char *memory)
{
	unsigned at = relay->ring_count++;

	for (; at && relay->rings[at - 1].number > number; at--)
		relay->rings[at] = relay->rings[at - 1];
	relay->rings[at] = (struct ring){ .header = (void *)memory,
					  .data = (void *)(memory + getpagesize()),
					  .stream = { &relay->formats },
					  .number = number };
}

/* Those that it does not have yet. */
static bool map_rings(struct relay *relay)
{
	for (unsigned number = 0; number < relay->ring_numbers; number++) {
		char *memory;

		if (has_ring(relay, number))
			continue;
		memory = mmap(NULL, relay->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      relay->module->control, (off_t)(number * relay->mapped_size));
		if (memory == MAP_FAILED && errno == ENODEV)
			continue;
		if (memory == MAP_FAILED)
			return complain("cannot map the output buffers: %s", strerror(errno));
		madvise(memory, relay->mapped_size, MADV_DONTFORK);
		add_ring(relay, number, memory);
	}
	return true;
}

static void follow_cpus(struct relay *relay)
{
	const struct tw_ring_header *session = relay->rings[relay->ring_count - 1].header;

	if (!relay->lacks_ring &&
	    __atomic_load_n(&session->cpu_ring_count, __ATOMIC_ACQUIRE) >= relay->ring_count)
		relay->lacks_ring = !map_rings(relay);
}

static void pass_on(struct relay *relay, uint64_t now)
{
	bool switching = atomic_exchange(&relay->switching, false);

	follow_cpus(relay);
	stack_names_follow(relay->printer.stacks);
	if (!relay->has_begun &&
	    (atomic_load(&relay->has_started) || !begin_output_can_wait(relay)))
		begin_output(relay);
	if (atomic_load(&relay->holding) && begin_output_can_wait(relay))
		return;
	if (relay->recorder && !relay->has_begun && !atomic_load(&relay->finishing))
		return;
	if (relay->recorder)
		copy_rings(relay);
	else
		merge(relay, now);
	if (switching && relay->recorder)
		recorder_switch(relay->recorder);
	else if (switching)
		output_file_switch(&relay->text);
}

static void *run_relay(void *data)
{
	struct relay *relay = data;

	while (!atomic_load(&relay->finishing)) {
		uint64_t time = relay->waiting_count ? HELD_BACK_WAIT_NS : relay->idle_wait;

		if (ioctl(relay->module->control, TW_IOC_WAIT, &time) == 0)
			pass_on(relay, time - CLOCK_SLACK_NS);
		if (output_error(relay) || relay->lacks_ring)
			eventfd_write(relay->trouble, 1);
	}
	pass_on(relay, UINT64_MAX);
	printer_finish(&relay->printer);
	return NULL;
}

static bool open_output(struct relay *relay, const struct output_options *options,
			const struct tw_setup *setup)
{
	struct module *module = relay->module;
	bool bulk = options->bulk || metadata_get(&module->metadata, "bulk");

	if (!options->record_path && (!bulk || options->discard))
		return output_file_open(&relay->text, options, options->path, "");
	relay->recorder = recorder_open(module, &relay->formats, options, setup, bulk);
	return !recorder_error(relay->recorder);
}

bool relay_open(struct relay *relay, struct module *module, const struct tw_setup *setup,
		const struct output_options *options, bool hide_warnings)
{
	*relay = (struct relay){ module,
				 .ring_numbers = setup->ring_count,
				 .ring_size = setup->ring_size,
				 .mapped_size = getpagesize() + 2 * (size_t)setup->ring_size,
				 .idle_wait = (options->wait_ms ?: IDLE_WAIT_MS) * 1000000ULL,
				 .holding = options->load_only,
				 .trouble = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	relay->rings = arena_alloc(module->arena, setup->ring_count * sizeof(*relay->rings));
	relay->waiting = arena_alloc(module->arena, setup->ring_count * sizeof(struct ring *));
	printer_init(&relay->printer, &relay->text, hide_warnings);
	relay->printer.coloured = wants_colour(options->colour);
	relay->printer.repeats_warnings = options->repeats_warnings;
	if (!record_formats_init(&relay->formats, module->arena, &module->metadata))
		return complain("cannot run %s: its metadata is damaged", module->path);
	if (!map_rings(relay) || !open_output(relay, options, setup))
		return false;
	if (metadata_get(&module->metadata, "tool"))
		printer_show_tables(&relay->printer);
	return true;
}

/* Goes on from where a detached ring's oldest output now is. */
static uint64_t resume(struct relay *relay, struct ring *ring)
{
	uint64_t overwritten = ring->header->overwritten;
	struct stream first;

	ring->head = ring->released = ring->header->tail;
	take_published(relay, ring);
	first = ring->stream;
	if (overwritten && relay->recorder)
		recorder_add_loss(relay->recorder, ring->number,
				  stream_next_unit(&first) ? first.time : 0, overwritten);
	return overwritten;
}

void relay_name_stacks(struct relay *relay, struct stack_names *names)
{
	relay->printer.stacks = relay->printer.tables.stacks = names;
	relay->printer.is_profile = names && metadata_get(&relay->module->metadata, "profile");
	if (relay->recorder)
		recorder_name_stacks(relay->recorder, names);
}

bool relay_start(struct relay *relay, bool is_running)
{
	uint64_t overwritten = 0;

	if (is_running)
		begin_output(relay);
	follow_cpus(relay);
	for (unsigned i = 0; i < relay->ring_count; i++)
		overwritten += resume(relay, &relay->rings[i]);
	if (overwritten)
		fprintf(stderr,
			"WARNING: %" PRIu64
			" older record(s) were overwritten while the module was detached\n",
			overwritten);
	errno = pthread_create(&relay->thread, NULL, run_relay, relay);
	relay->running = !errno;
	return relay->running || complain("cannot start a thread: %s", strerror(errno));
}

void relay_note_start(struct relay *relay)
{
	atomic_store(&relay->has_started, true);
	ioctl(relay->module->control, TW_IOC_WAKE);
}

void relay_switch_file(struct relay *relay)
{
	atomic_store(&relay->switching, true);
	ioctl(relay->module->control, TW_IOC_WAKE);
}

static void finish_recording(struct relay *relay)
{
	struct tw_status status = {};
	uint64_t now = 0;

	ioctl(relay->module->control, TW_IOC_WAIT, &now);
	ioctl(relay->module->control, TW_IOC_STATUS, &status);
	for (struct ring *ring = relay->rings; ring < relay->rings + relay->ring_count; ring++)
		if (ring->header->lost_at_end && relay->has_begun)
			recorder_add_loss(relay->recorder, ring->number, now,
					  ring->header->lost_at_end);
	recorder_close(relay->recorder, &status);
}

bool relay_finish(struct relay *relay)
{
	atomic_store(&relay->finishing, true);
	ioctl(relay->module->control, TW_IOC_WAKE);
	if (relay->running)
		pthread_join(relay->thread, NULL);
	if (relay->recorder)
		finish_recording(relay);
	output_file_close(&relay->text);
	for (unsigned i = 0; i < relay->ring_count; i++)
		munmap(relay->rings[i].header, relay->mapped_size);
	close_fd(&relay->trouble);
	if (relay->lacks_ring)
		return false;
	if (relay->damaged)
		return complain("some output was damaged, and is left out");
	/* A reader that has seen enough, such as head, is no fault. */
	return !output_error(relay) || (output_error(relay) == EPIPE && !relay->recorder);
}
