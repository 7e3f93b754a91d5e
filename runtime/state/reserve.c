// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve.h"

#include <linux/log2.h>
#include <linux/nodemask.h>

#include "alloc.h"
#include "stand_ins.h"
#include "supplier.h"

#define TW_BLOCK_MIN (64UL << 10)

/* A burst makes some thousands of rows while the thread wakes; a large row takes longer to make. */
#define TW_RESERVE_PIECES 16384UL
#define TW_RESERVE_USUAL_MAX (6UL << 20)
#define TW_RESERVE_MAX (64UL << 20)
#define TW_BLOCKS_PER_CPU 4

struct tw_block {
	struct tw_block *next;
};

/* A block is pushed once, and never comes back, so a compare-and-exchange pops it safely. */
struct tw_node_reserve {
	struct tw_block *top;
	atomic_long_t count;
	long low_water;
	atomic_long_t made;
} ____cacheline_aligned;

static struct {
	struct tw_node_reserve *nodes; /* NULL until it has been started */
	size_t largest_piece, largest_row, block_size;
	long least_blocks, most_blocks; /* of a node */
	bool is_at_limit;
	struct tw_supplier supplier;
} tw_reserve;

void tw_reserve_expect_few(size_t piece_size)
{
	tw_reserve.largest_piece = max(tw_reserve.largest_piece, piece_size);
}

void tw_reserve_expect(size_t piece_size)
{
	tw_reserve.largest_row = max(tw_reserve.largest_row, piece_size);
	tw_reserve_expect_few(piece_size);
}

/* It grows with what has been used, so that the busiest scripts have the most in hand. */
static long tw_reserve_wanted(int node)
{
	unsigned int number;
	long cpus = 0;

	tw_for_each_ready_cpu(number)
		cpus += per_cpu_ptr(tw_cpus, number)->node == node;
	if (!cpus)
		return 0;
	return min(tw_reserve.least_blocks + cpus * TW_BLOCKS_PER_CPU +
			   min_t(long, atomic_long_read(&tw_reserve.nodes[node].made) / 8,
				 TW_RESERVE_MAX / tw_reserve.block_size),
		   tw_reserve.most_blocks);
}

static bool tw_reserve_add_block(int node)
{
	struct tw_node_reserve *reserve = &tw_reserve.nodes[node];
	struct tw_block *block = tw_alloc_on(node, 1, tw_reserve.block_size, NULL), *top;

	if (!block)
		return false;
	atomic_long_inc(&reserve->made);
	do
		block->next = top = READ_ONCE(reserve->top);
	while (cmpxchg(&reserve->top, top, block) != top);
	atomic_long_inc(&reserve->count);
	return true;
}

/* In the supplier and its stand-ins, at once. The nodes take turns, so that a busy one leaves no other empty. */
static void tw_reserve_fill(void)
{
	bool has_added = true, has_failed = false;

	while (has_added && !has_failed) {
		has_added = false;
		for (int node = 0; node < nr_node_ids && !has_failed; node++) {
			struct tw_node_reserve *reserve = &tw_reserve.nodes[node];
			long wanted = tw_reserve_wanted(node);

			WRITE_ONCE(reserve->low_water, wanted - wanted / 8);
			if (atomic_long_read(&reserve->count) >= wanted)
				continue;
			has_added = true;
			has_failed = !tw_reserve_add_block(node);
		}
		cond_resched();
	}
	WRITE_ONCE(tw_reserve.is_at_limit, has_failed);
}

int tw_reserve_start(void)
{
	size_t piece = tw_reserve.largest_piece;
	size_t usual = min(piece * TW_RESERVE_PIECES, TW_RESERVE_USUAL_MAX);
	size_t of_two_runs =
		min(size_mul(tw_reserve.largest_row, tw_limits.max_actions), TW_RESERVE_MAX);
	struct tw_node_reserve *nodes;
	int error;

	if (!piece)
		return 0;
	tw_reserve.block_size = max(roundup_pow_of_two(4 * piece), TW_BLOCK_MIN);
	tw_reserve.least_blocks = DIV_ROUND_UP(max(usual, of_two_runs), tw_reserve.block_size);
	tw_reserve.most_blocks =
		max_t(long, tw_alloc_room() / 2 / num_online_nodes() / tw_reserve.block_size, 2);
	nodes = tw_alloc(nr_node_ids, sizeof(*nodes), "growing tables");
	if (!nodes)
		return -ENOMEM;
	/* Pairs with tw_reserve_pop(). */
	smp_store_release(&tw_reserve.nodes, nodes);
	error = tw_stand_ins_start(tw_reserve_fill) ?:
			tw_supplier_start(&tw_reserve.supplier, tw_reserve_fill, "memory");
	if (!error)
		tw_supplier_wait(&tw_reserve.supplier);
	return error;
}

void tw_reserve_review(void)
{
	if (tw_reserve.supplier.thread)
		tw_supplier_call(&tw_reserve.supplier);
}

void tw_reserve_stop(void)
{
	tw_supplier_stop(&tw_reserve.supplier);
	tw_stand_ins_stop();
}

static struct tw_block *tw_reserve_pop_from(struct tw_node_reserve *reserve)
{
	struct tw_block *block;

	do
		block = READ_ONCE(reserve->top);
	while (block && cmpxchg(&reserve->top, block, READ_ONCE(block->next)) != block);
	if (!block)
		return NULL;
	WRITE_ONCE(block->next, NULL);
	if (atomic_long_dec_return(&reserve->count) < READ_ONCE(reserve->low_water))
		tw_supplier_call(&tw_reserve.supplier);
	return block;
}

/* Another node's memory is better than none. */
static struct tw_block *tw_reserve_pop(int node)
{
	struct tw_node_reserve *nodes = smp_load_acquire(&tw_reserve.nodes);
	struct tw_block *block = NULL;

	for (int i = 0; nodes && !block && i < nr_node_ids; i++)
		block = tw_reserve_pop_from(&nodes[(node + i) % nr_node_ids]);
	if (!block)
		tw_supplier_call(&tw_reserve.supplier);
	return block;
}

/* Below half of the mark at which it was called, the supplier is not keeping up. */
static bool tw_reserve_is_falling(int node)
{
	struct tw_node_reserve *nodes = smp_load_acquire(&tw_reserve.nodes);

	return nodes && !tw_reserve_is_at_limit() &&
	       atomic_long_read(&nodes[node].count) <= READ_ONCE(nodes[node].low_water) / 2;
}

void *tw_reserve_take(struct tw_cpu *cpu, size_t size, enum tw_sharing sharing)
{
	struct tw_room *room = &cpu->rooms[sharing];
	char *block;

	if (likely((size_t)(room->end - room->at) >= size))
		return tw_room_take(room, size);
	block = (char *)tw_reserve_pop(cpu->node);
	if (!tw_may_wait(cpu) && tw_reserve_is_falling(cpu->node))
		tw_stand_in_call();
	if (!block && tw_may_wait(cpu) && tw_reserve.supplier.thread) {
		tw_supplier_wait(&tw_reserve.supplier);
		block = (char *)tw_reserve_pop(cpu->node);
	}
	if (!block)
		return NULL;
	*room = (struct tw_room){ .at = block, .end = block + tw_reserve.block_size };
	return tw_room_take(room, size);
}

bool tw_reserve_is_at_limit(void)
{
	return READ_ONCE(tw_reserve.is_at_limit);
}
