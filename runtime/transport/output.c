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

static __always_inline u64 tw_output_read_clock(struct tw_ring *ring)
{
	/* Said before the clock is read, so that staprun never passes a time that we go on to use. */
	WRITE_ONCE(ring->header->open_since, ring->time);
	return ktime_get_mono_fast_ns();
}

/* Opens a unit with all that its header may need. The ring has room for that. */
static noinline unsigned char *tw_output_open(struct tw_cpu *cpu)
{
	const tw_word *name = (const tw_word *)current->comm;
	struct tw_ring *ring = &cpu->ring;
	struct tw_ring_name *known = &ring->names[(unsigned int)current->pid % TW_NAME_SLOTS];
	u64 time = max(tw_output_read_clock(ring), ring->time);
	unsigned char *at = ring->unit;

	if (time - ring->time < TW_SHORT_TIME_LIMIT && ring->thread >= 0) {
		*(tw_word *)at = (time - ring->time) << 1 | 1;
		at += 3;
	} else {
		at = tw_put_varint(tw_put_code(at, TW_RECORD_TIME), time);
	}
	ring->time = time;
	if (ring->thread != current->pid) {
		ring->thread = current->pid;
		at = tw_put_varint(tw_put_code(at, TW_RECORD_THREAD), current->pid);
		at = tw_put_varint(at, current->tgid);
	}
	if (known->thread != current->pid + 1 || known->words[0] != name[0] ||
	    known->words[1] != name[1])
		at = tw_output_name(known, at);
	ring->name = *known;
	if (ring->lost) {
		at = tw_put_varint(tw_put_code(at, TW_RECORD_LOST), ring->lost);
		ring->told += ring->lost;
		ring->last_told = ring->lost;
		ring->last_told_at = ring->head;
		ring->lost = 0;
	}
	return cpu->context.out = at;
}

static __always_inline void tw_output_close(struct tw_cpu *cpu, struct tw_ring_header *header)
{
	cpu->context.out = NULL;
	cpu->context.out_end = NULL;
	/* After the head, for a reader that sees no open unit. */
	smp_store_release(&header->open_since, 0);
}

void tw_output_discard(struct tw_cpu *cpu)
{
	struct tw_ring *ring = &cpu->ring;

	if (!cpu->context.out)
		return;
	cpu->context.out_count = ring->records;
	if (ring->last_told_at == ring->head) {
		ring->lost += ring->last_told;
		ring->told -= ring->last_told;
		ring->last_told = 0;
	}
	tw_ring_start_afresh(ring);
	tw_output_close(cpu, ring->header);
}

void tw_output_commit(struct tw_cpu *cpu)
{
	struct tw_ring *ring = &cpu->ring;
	struct tw_ring_header *header = ring->header;
	u64 head = ring->head + (cpu->context.out - ring->unit);

	ring->head = head;
	ring->unit = cpu->context.out;
	ring->records = cpu->context.out_count;
	/* Pairs with staprun's acquire of the head. */
	smp_store_release(&header->head, head);
	tw_output_close(cpu, header);
}

/* Between units. */
static void tw_output_prepare(struct tw_cpu *cpu)
{
	struct tw_ring *ring = &cpu->ring;

	cpu->dropping = false;
	ring->unit = ring->data + (ring->head & (ring->size - 1));
	/* The session's ring is never cut by a detach, so a reader must be able to start at any unit. */
	if (cpu->may_sleep)
		tw_ring_start_afresh(ring);
	if (ring->head < ring->wake_at)
		return;
	ring->wake_at = ring->head + ring->size / (ring->detached ? TW_RING_STEPS : 4);
	if (ring->detached)
		tw_ring_mark(ring);
	else
		tw_output_signal();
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
	unsigned long needed = size + (c->out ? c->out - ring->unit : TW_UNIT_HEADER_MAX), room;

	if (!c->out)
		tw_output_prepare(cpu);
	if (READ_ONCE(ring->overwrites) && !cpu->dropping)
		tw_ring_overwrite(ring, needed);
	room = tw_ring_room(ring);
	if (room >= needed && !cpu->dropping) {
		c->out_end = ring->unit + room;
		if (!cpu->may_sleep && !c->out)
			ring->quick_end = ring->unit + min_t(u64, room, ring->wake_at - ring->head);
		return c->out ?: tw_output_open(cpu);
	}
	if (tw_may_wait(cpu) && tw_output_wait(cpu, size + TW_UNIT_HEADER_MAX)) {
		tw_output_prepare(cpu);
		c->out_end = ring->unit + max(tw_ring_room(ring), size + TW_UNIT_HEADER_MAX);
		return tw_output_open(cpu);
	}
	/* The rest of the run goes too, so that no record is printed after a hole. */
	cpu->dropping = true;
	c->out = c->out ?: ring->unit;
	c->out_end = c->out;
	c->out_count--;
	ring->quick_end = NULL;
	ring->lost++;
	ring->lost_total++;
	return NULL;
}

/* The usual unit follows soon after one of the same thread, so its header is only a short time. */
unsigned char *tw_output_extend(struct tw_context *c, unsigned long size)
{
	struct tw_ring *ring = &tw_cpu_of(c)->ring;
	const struct task_struct *task = current;
	const tw_word *name = (const tw_word *)task->comm;
	unsigned char *at;
	u64 time, elapsed;

	if (unlikely(c->out || ring->unit + size + TW_UNIT_HEADER_MAX > ring->quick_end ||
		     ring->thread != task->pid || ring->name.words[0] != name[0] ||
		     ring->name.words[1] != name[1]))
		return tw_output_extend_slowly(c, size);
	c->out_end = ring->quick_end;
	time = tw_output_read_clock(ring);
	elapsed = time - ring->time;
	if (unlikely(elapsed >= TW_SHORT_TIME_LIMIT))
		return tw_output_open(tw_cpu_of(c));
	ring->time = time;
	at = ring->unit;
	*(tw_word *)at = elapsed << 1 | 1;
	return c->out = at + 3;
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
	if (tw_session_cpu.context.out)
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
