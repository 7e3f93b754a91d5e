// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/relay.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"

#define IDLE_WAIT_NS 50000000ULL
#define HELD_BACK_WAIT_NS 4000000ULL
/* A writer says that it has a unit open, and reads the clock, with no barrier between. */
#define CLOCK_SLACK_NS 100000ULL

struct ring {
	struct tw_ring_header *header;
	const unsigned char *data;
	struct stream stream;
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

/* Takes in what has been published. Returns the time up to which no other unit can still appear. */
static uint64_t gather(struct relay *relay, uint64_t horizon)
{
	relay->waiting_count = 0;
	for (struct ring *ring = relay->rings; ring < relay->rings + relay->ring_count; ring++) {
		uint64_t open_since = __atomic_load_n(&ring->header->open_since, __ATOMIC_ACQUIRE),
			 from = position(ring);

		horizon = open_since ? MIN(horizon, open_since) : horizon;
		ring->head = __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE);
		ring->stream.at = ring->data + (from & (relay->ring_size - 1));
		ring->stream.end = ring->stream.at + MIN(ring->head - from, relay->ring_size);
		ring->has_unit = ring->has_unit || stream_next_unit(&ring->stream);
		if (ring->has_unit)
			relay->waiting[relay->waiting_count++] = ring;
	}
	for (unsigned i = relay->waiting_count / 2; i-- > 0;)
		sift_down(relay, i);
	return horizon;
}

static void merge(struct relay *relay, uint64_t now)
{
	uint64_t horizon = gather(relay, now);
	struct record record;

	while (relay->waiting_count && relay->waiting[0]->stream.time <= horizon) {
		struct ring *ring = relay->waiting[0];

		while (stream_next_record(&ring->stream, &record))
			printer_take(&relay->printer, &record);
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

static void *run_relay(void *data)
{
	struct relay *relay = data;

	while (!atomic_load(&relay->finishing)) {
		uint64_t time = relay->waiting_count ? HELD_BACK_WAIT_NS : IDLE_WAIT_NS;

		if (ioctl(relay->module->control, TW_IOC_WAIT, &time) == 0)
			merge(relay, time - CLOCK_SLACK_NS);
		if (relay->printer.error)
			eventfd_write(relay->trouble, 1);
	}
	merge(relay, UINT64_MAX);
	printer_finish(&relay->printer);
	return NULL;
}

static bool map_rings(struct relay *relay, unsigned count)
{
	for (unsigned number = 0; number < count; number++) {
		char *memory = mmap(NULL, relay->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED,
				    relay->module->control, (off_t)(number * relay->mapped_size));

		/* No CPU can have this id. */
		if (memory == MAP_FAILED && errno == ENODEV)
			continue;
		if (memory == MAP_FAILED)
			return complain("cannot map the output buffers: %s", strerror(errno));
		madvise(memory, relay->mapped_size, MADV_DONTFORK);
		relay->rings[relay->ring_count++] = (struct ring){ (void *)memory,
								   (void *)(memory + getpagesize()),
								   { &relay->formats } };
	}
	return true;
}

bool relay_start(struct relay *relay, struct module *module, const struct tw_setup *setup,
		 int output, bool hide_warnings)
{
	struct strings formats = metadata_get_all(module->arena, &module->metadata, "format");

	*relay = (struct relay){ module, .ring_size = setup->ring_size,
				 .mapped_size = getpagesize() + 2 * (size_t)setup->ring_size,
				 .trouble = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	relay->rings = arena_alloc(module->arena, setup->ring_count * sizeof(*relay->rings));
	relay->waiting = arena_alloc(module->arena, setup->ring_count * sizeof(struct ring *));
	printer_init(&relay->printer, output, hide_warnings);
	if (!record_formats_init(&relay->formats, module->arena, &formats))
		return complain("cannot run %s: its metadata is damaged", module->path);
	if (!map_rings(relay, setup->ring_count))
		return false;
	errno = pthread_create(&relay->thread, NULL, run_relay, relay);
	relay->running = !errno;
	return relay->running || complain("cannot start a thread: %s", strerror(errno));
}

bool relay_finish(struct relay *relay)
{
	atomic_store(&relay->finishing, true);
	if (relay->running)
		pthread_join(relay->thread, NULL);
	for (unsigned i = 0; i < relay->ring_count; i++)
		munmap(relay->rings[i].header, relay->mapped_size);
	close_fd(&relay->trouble);
	if (relay->damaged)
		return complain("some output was damaged, and is left out");
	/* A reader that has seen enough, such as head, is no fault. */
	if (relay->printer.error && relay->printer.error != EPIPE)
		return complain("cannot write the output: %s", strerror(relay->printer.error));
	return true;
}
