/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Values that are kept for user calls in progress. Only uprobe.c includes this. A table is used
 * only by uprobes and their handlers, so never by an interrupt, and a call only by its own thread.
 */
#ifndef TW_SOURCES_USER_UPROBE_CALLS_H
#define TW_SOURCES_USER_UPROBE_CALLS_H

#include <linux/jhash.h>
#include <linux/ptrace.h>

#include "arch/contract.h"
#include "core/source.h"

#define TW_CALL_SET_BITS 9
#define TW_CALL_WAYS 8

/* Nothing says when longjmp or a thread's end abandons a call, so a full set gives up its oldest. */
struct tw_call {
	unsigned long owner; /* what it is kept for; 0: it is free */
	unsigned long frame, stamp;
	pid_t thread;
	bool filled;
	bool pinned; /* its thread is using the values, without the lock */
};

struct tw_call_set {
	raw_spinlock_t lock; /* a handler takes it, with interrupts off */
	unsigned long clock;
	struct tw_call calls[TW_CALL_WAYS];
};

struct tw_call_table {
	struct tw_call_set *sets;
	char *values;
	size_t size; /* of one call's values; 0: the table is not needed */
};

/* A pinned call, to be given back with tw_call_put(). */
struct tw_held_call {
	struct tw_call_set *set;
	struct tw_call *call; /* NULL: there is none */
	void *values;
};

static int tw_call_table_allocate(struct tw_call_table *table, const char *purpose)
{
	if (!table->size)
		return 0;
	table->values = tw_alloc(TW_CALL_WAYS << TW_CALL_SET_BITS, table->size, purpose);
	table->sets = tw_alloc(1 << TW_CALL_SET_BITS, sizeof(*table->sets), purpose);
	if (!table->values || !table->sets)
		return -ENOMEM;
	for (int i = 0; i < 1 << TW_CALL_SET_BITS; i++)
		raw_spin_lock_init(&table->sets[i].lock);
	return 0;
}

/* Threads' stacks are evenly spaced, which a multiplying hash crowds into few sets. */
static struct tw_call_set *tw_call_set_of(const struct tw_call_table *table, unsigned long frame)
{
	return &table->sets[jhash_2words(frame, current->pid, 0) % BIT(TW_CALL_SET_BITS)];
}

static struct tw_held_call tw_call_held(const struct tw_call_table *table, struct tw_call_set *set,
					struct tw_call *call)
{
	size_t number = (set - table->sets) * TW_CALL_WAYS + (call ? call - set->calls : 0);

	return (struct tw_held_call){ .set = set,
				      .call = call,
				      .values = table->values + number * table->size };
}

static struct tw_held_call tw_call_add(const struct tw_call_table *table, unsigned long owner,
				       unsigned long frame)
{
	struct tw_call_set *set = tw_call_set_of(table, frame);
	struct tw_call *oldest = NULL;

	raw_spin_lock(&set->lock);
	for (struct tw_call *call = set->calls; call < set->calls + TW_CALL_WAYS; call++)
		if (!call->pinned && (!oldest || call->stamp < oldest->stamp))
			oldest = call;
	if (oldest)
		*oldest = (struct tw_call){ .owner = owner,
					    .frame = frame,
					    .stamp = ++set->clock,
					    .thread = current->pid,
					    .pinned = true };
	raw_spin_unlock(&set->lock);
	return tw_call_held(table, set, oldest);
}

/* The newest, since tail calls share a frame. */
static struct tw_held_call tw_call_find(const struct tw_call_table *table, unsigned long owner,
					unsigned long frame)
{
	struct tw_call_set *set = tw_call_set_of(table, frame);
	struct tw_call *found = NULL;

	raw_spin_lock(&set->lock);
	for (struct tw_call *call = set->calls; call < set->calls + TW_CALL_WAYS; call++)
		if (call->owner == owner && call->frame == frame && call->thread == current->pid &&
		    (!found || call->stamp > found->stamp))
			found = call;
	if (found)
		found->pinned = true;
	raw_spin_unlock(&set->lock);
	return tw_call_held(table, set, found);
}

static void tw_call_put(struct tw_held_call held, bool is_over)
{
	if (!held.call)
		return;
	raw_spin_lock(&held.set->lock);
	held.call->pinned = false;
	if (is_over)
		*held.call = (struct tw_call){};
	raw_spin_unlock(&held.set->lock);
}

/* The stack pointer that a function will return with, from the one that it was entered with. */
static unsigned long tw_frame_of(unsigned long entry_stack, struct pt_regs *regs)
{
	if (!TW_ARCH_CALL_PUSHES)
		return entry_stack;
	return entry_stack + (tw_arch_is_32_bit(regs) ? 4 : 8);
}

#endif
