// SPDX-License-Identifier: GPL-2.0-or-later
#include "output.h"

#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

/* A time, a thread, its name and a count of losses. */
#define TW_UNIT_HEADER_MAX (5 + 4 * TW_VARINT_MAX + TW_NAME_SIZE)

static void tw_output_signal(void)
{
	atomic_set(&tw_state.output_waiting, 1);
	tw_wake_staprun();
}

/* The name may be changing under us; at worst the next unit tells it again. */
static noinline unsigned char *tw_output_name(struct tw_ring_name *known, unsigned char *at)
{
	const char *name = (const char *)known->words;
	unsigned char *length;

	known->thread = current->pid + 1;
	known->words[0] = ((const tw_word *)current->comm)[0];
	known->words[1] = ((const tw_word *)current->comm)[1];
	length = tw_put_code(at, TW_RECORD_NAME);
	for (at = length + 1; *name && at < length + TW_NAME_SIZE; name++)
		*at++ = *name;
	*length = at - length - 1;
	return at;
}

/* The ring has room for a header. */
static __always_inline void tw_output_open(struct tw_cpu *cpu, unsigned long room)
{
	struct tw_ring *ring = &cpu->ring;
	unsigned char *at = ring->data + (ring->head & (ring->size - 1));
	const tw_word *name = (const tw_word *)current->comm;
	struct tw_ring_name *known;
	u64 elapsed;

	/* Said before the clock is read, so that staprun never passes a time that we go on to use. */
	WRITE_ONCE(ring->header->open_since, ring->time);
	ring->unit_time = max(ktime_get_mono_fast_ns(), ring->time);
	ring->unit = at;
	cpu->context.out_end = at + room;
	elapsed = ring->unit_time - ring->time;
	if (likely(elapsed < TW_SHORT_TIME_LIMIT && ring->head != ring->mark_at)) {
		*(tw_word *)at = elapsed << 1 | 1;
		at += 3;
	} else {
		at = tw_put_varint(tw_put_code(at, TW_RECORD_TIME), ring->unit_time);
	}
	ring->unit_thread = current->pid;
	if (unlikely(ring->unit_thread != ring->thread)) {
		at = tw_put_varint(tw_put_code(at, TW_RECORD_THREAD), current->pid);
		at = tw_put_varint(at, current->tgid);
	}
	known = &ring->names[(unsigned int)ring->unit_thread % TW_NAME_SLOTS];
	if (unlikely(known->thread != ring->unit_thread + 1 || known->words[0] != name[0] ||
		     known->words[1] != name[1]))
		at = tw_output_name(known, at);
	ring->unit_lost = ring->lost;
	if (unlikely(ring->lost))
		at = tw_put_varint(tw_put_code(at, TW_RECORD_LOST), ring->lost);
	cpu->context.out = at;
}

static __always_inline void tw_output_close(struct tw_cpu *cpu)
{
	cpu->context.out = NULL;
	cpu->context.out_end = NULL;
	cpu->ring.unit = NULL;
	cpu->dropping = false;
	/* After the head, for a reader that sees no open unit. */
	smp_store_release(&cpu->ring.header->open_since, 0);
}

void tw_output_discard(struct tw_cpu *cpu)
{
	cpu->context.out_count = cpu->ring.records;
	if (cpu->ring.unit)
		tw_ring_forget_names(&cpu->ring);
	tw_output_close(cpu);
}

static noinline void tw_output_pass_threshold(struct tw_cpu *cpu)
{
	struct tw_ring *ring = &cpu->ring;

	/* The session's ring is never cut by a detach, so each of its units is a mark. */
	if (ring->detached || cpu->may_sleep)
		tw_ring_mark(ring);
	if (!cpu->may_sleep)
		ring->wake_at = ring->head + ring->size / (ring->detached ? TW_RING_STEPS : 4);
	if (!ring->detached)
		tw_output_signal();
}

void tw_output_commit(struct tw_cpu *cpu)
{
	struct tw_ring *ring = &cpu->ring;

	if (likely(ring->unit)) {
		ring->head += cpu->context.out - ring->unit;
		ring->time = ring->unit_time;
		ring->thread = ring->unit_thread;
		ring->records = cpu->context.out_count;
		if (unlikely(ring->unit_lost)) {
			ring->lost -= ring->unit_lost;
			ring->told += ring->unit_lost;
		}
		/* Pairs with staprun's acquire of the head. */
		smp_store_release(&ring->header->head, ring->head);
	}
	tw_output_close(cpu);
	if (unlikely(ring->head >= ring->wake_at))
		tw_output_pass_threshold(cpu);
}

/* Only begin, end and error probes get here. Returns false if the room will never come. */
static bool tw_output_wait(struct tw_cpu *cpu, unsigned long size)
{
	if (cpu->context.out)
		tw_output_commit(cpu);
	if (size > cpu->ring.size)
		return false;
	while (tw_ring_room(&cpu->ring) < size) {
		if (fatal_signal_pending(current))
			return false;
		tw_output_signal();
		schedule_timeout_killable(1);
	}
	return true;
}

static noinline unsigned char *tw_output_extend_slowly(struct tw_context *c, unsigned long size)
{
	struct tw_cpu *cpu = tw_cpu_of(c);
	struct tw_ring *ring = &cpu->ring;
	unsigned long room;

	if (READ_ONCE(ring->overwrites) && !cpu->dropping)
		tw_ring_overwrite(ring,
				  size + (ring->unit ? c->out - ring->unit : TW_UNIT_HEADER_MAX));
	room = tw_ring_room(ring);
	if (!c->out && room >= size + TW_UNIT_HEADER_MAX) {
		tw_output_open(cpu, room);
		return c->out;
	}
	if (ring->unit && !cpu->dropping && room >= c->out - ring->unit + size) {
		c->out_end = ring->unit + room;
		return c->out;
	}
	/* Embedded C may print with a lock held. */
	if (cpu->may_sleep && !in_atomic() && !irqs_disabled() && !rcu_preempt_depth() &&
	    tw_output_wait(cpu, size + TW_UNIT_HEADER_MAX)) {
		tw_output_open(cpu, max(tw_ring_room(ring), size + TW_UNIT_HEADER_MAX));
		return c->out;
	}
	/* The rest of the run goes too, so that no record is printed after a hole. */
	cpu->dropping = true;
	c->out = c->out ?: ring->data;
	c->out_end = c->out;
	c->out_count--;
	ring->lost++;
	ring->lost_total++;
	return NULL;
}

unsigned char *tw_output_extend(struct tw_context *c, unsigned long size)
{
	unsigned long room = tw_ring_room(&tw_cpu_of(c)->ring);

	if (unlikely(c->out || room < size + TW_UNIT_HEADER_MAX))
		return tw_output_extend_slowly(c, size);
	tw_output_open(tw_cpu_of(c), room);
	return c->out;
}

long tw_event_in_interrupt(struct tw_context *c)
{
	return !in_task();
}

void tw_output_bytes(struct tw_context *c, enum tw_record code, const char *bytes,
		     unsigned long length)
{
	unsigned char *at = tw_output_reserve(c, 1 + TW_VARINT_MAX + length);

	if (!at)
		return;
	if (code != TW_RECORD_TEXT)
		WRITE_ONCE(tw_cpu_of(c)->ring.header->message_at, tw_cpu_of(c)->ring.head + 1);
	at = tw_put_varint(tw_put_code(at, code), length);
	memcpy(at, bytes, length);
	c->out = at + length;
}

void tw_output_printf(struct tw_context *c, enum tw_record code, const char *format, ...)
{
	char *text = tw_cpu_of(c)->scratch;
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(text, TW_FORMAT_MEMORY_MAX, format, args);
	va_end(args);
	tw_output_bytes(c, code, text, length);
}

void tw_output_notice(enum tw_record code, const char *message)
{
	tw_output_bytes(&tw_session_cpu.context, code, message, strlen(message));
	tw_output_commit(&tw_session_cpu);
}

void tw_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(tw_session_cpu.scratch, TW_FORMAT_MEMORY_MAX, format, args);
	va_end(args);
	tw_output_notice(TW_RECORD_WARNING, tw_session_cpu.scratch);
}
