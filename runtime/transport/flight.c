// SPDX-License-Identifier: GPL-2.0-or-later
#include "flight.h"

#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "ring.h"
#include "state/state.h"

#define TW_FLIGHT_NOTE_MAX (256U << 20)

static void *tw_flight_note;
static size_t tw_flight_note_size;
static bool tw_flight_has_taken_off;

static void tw_flight_change_ring(struct tw_ring *ring, bool detaching)
{
	if (detaching)
		tw_ring_detach(ring);
	else
		tw_ring_attach(ring);
}

/* With interrupts off only an NMI's handler could use the ring, and a busy context keeps it out. */
static void tw_flight_change_own_ring(void *detaching)
{
	struct tw_cpu *cpu = this_cpu_ptr(tw_cpus);

	WRITE_ONCE(cpu->busy, TW_CPU_BUSY);
	barrier();
	tw_flight_change_ring(&cpu->ring, detaching);
	barrier();
	WRITE_ONCE(cpu->busy, TW_CPU_FREE);
}

static void tw_flight_change_rings(void)
{
	unsigned int cpu;

	cpus_read_lock();
	tw_for_each_ready_cpu(cpu)
		if (smp_call_function_single(cpu, tw_flight_change_own_ring, tw_flight_note, 1))
			tw_flight_change_ring(&per_cpu_ptr(tw_cpus, cpu)->ring, tw_flight_note);
	cpus_read_unlock();
}

int tw_flight_begin(const struct tw_handover *handover)
{
	void *note;

	if (tw_flight_note || !handover->size || handover->size > TW_FLIGHT_NOTE_MAX)
		return -EINVAL;
	note = vmemdup_user(u64_to_user_ptr(handover->address), handover->size);
	if (IS_ERR(note))
		return PTR_ERR(note);
	tw_flight_note = note;
	tw_flight_note_size = handover->size;
	tw_flight_change_rings();
	return 0;
}

bool tw_flight_take_off(void)
{
	unsigned int cpu;

	if (!tw_flight_note)
		return false;
	tw_for_each_ready_cpu(cpu) {
		struct tw_ring *ring = &per_cpu_ptr(tw_cpus, cpu)->ring;

		/* A staprun that died while it detached has left the tail where no reader can start. */
		if (READ_ONCE(ring->header->tail) < ring->header->end)
			return false;
		WRITE_ONCE(ring->overwrites, true);
	}
	tw_flight_has_taken_off = true;
	return true;
}

void tw_flight_add_ring(struct tw_ring *ring)
{
	if (tw_flight_note)
		tw_ring_detach(ring);
	ring->overwrites = tw_flight_has_taken_off;
}

int tw_flight_read_handover(struct tw_handover *handover)
{
	bool has_room = handover->size >= tw_flight_note_size;

	if (!tw_flight_note)
		return tw_refuse(-EINVAL, "it was not detached");
	handover->size = tw_flight_note_size;
	handover->ring_size = tw_session_cpu.ring.size;
	handover->ring_count = nr_cpu_ids + 1;
	if (has_room &&
	    copy_to_user(u64_to_user_ptr(handover->address), tw_flight_note, tw_flight_note_size))
		return -EFAULT;
	return 0;
}

void tw_flight_end(void)
{
	if (!tw_flight_note)
		return;
	kvfree(tw_flight_note);
	tw_flight_note = NULL;
	tw_flight_has_taken_off = false;
	tw_flight_change_rings();
}
