// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each distinct stack, and each frame of a script, is stored once and has a number. Any context, with no
 * lock: an item is complete before it is linked, and none is removed.
 */
#include <linux/hash.h>

#include "state/reserve.h"
#include "user/private.h"

#define TW_STORE_BUCKET_BITS 17
#define TW_STORE_PAGE_BITS 11
#define TW_STORE_PAGES (1 << 13)

enum tw_stored_kind { TW_STORED_STACK, TW_STORED_LATE_STACK, TW_STORED_SCRIPT_FRAME };

struct tw_stored {
	struct tw_stored *chain;
	struct tw_stored *whole; /* of a stack: itself; of a late one, what it came to, or NULL */
	u32 hash, number, size, kind;
	u64 words[];
};

static struct tw_store {
	struct tw_stored *buckets[1 << TW_STORE_BUCKET_BITS];
	struct tw_stored **pages[TW_STORE_PAGES];
	atomic_t count;
	unsigned int token_prefix;
} * tw_store; /* allocated at staprun's first request, before any handler runs */

static struct tw_user_counts tw_user_counts;

/* @c is NULL outside a handler. */
static void *tw_store_take(struct tw_context *c, size_t size)
{
	size = ALIGN(size, sizeof(long));
	return c ? tw_reserve_take(tw_cpu_of(c), size, TW_SHARED) : tw_gate_take_memory(size);
}

static u32 tw_store_hash(const void *key, size_t size)
{
	u64 hash = size;

	for (const u64 *word = key; (const void *)word < key + size; word++)
		hash = (rol64(hash, 29) ^ *word) * GOLDEN_RATIO_64;
	return hash >> 32;
}

/* NULL if there is none of that number. */
static struct tw_stored *tw_store_item(unsigned long number)
{
	struct tw_stored **page;

	if (!tw_store || number >> TW_STORE_PAGE_BITS >= TW_STORE_PAGES)
		return NULL;
	page = smp_load_acquire(&tw_store->pages[number >> TW_STORE_PAGE_BITS]);
	return page ? smp_load_acquire(&page[number % BIT(TW_STORE_PAGE_BITS)]) : NULL;
}

/* Its contents are zeroed. NULL if there is no room. */
static struct tw_stored *tw_store_begin_item(struct tw_context *c, enum tw_stored_kind kind,
					     size_t size)
{
	struct tw_stored *item = tw_store ? tw_store_take(c, sizeof(*item) + size) : NULL;

	if (item)
		*item = (struct tw_stored){ .size = size, .kind = kind };
	return item;
}

static bool tw_store_give_number(struct tw_context *c, struct tw_stored *item)
{
	struct tw_stored ***page;

	if (atomic_read(&tw_store->count) >> TW_STORE_PAGE_BITS >= TW_STORE_PAGES - 64)
		return false;
	item->number = atomic_inc_return(&tw_store->count);
	page = &tw_store->pages[item->number >> TW_STORE_PAGE_BITS];
	if (!READ_ONCE(*page))
		cmpxchg(page, NULL, tw_store_take(c, sizeof(**page) << TW_STORE_PAGE_BITS));
	if (!READ_ONCE(*page))
		return false;
	/* Pairs with tw_store_item(). */
	smp_store_release(&READ_ONCE(*page)[item->number % BIT(TW_STORE_PAGE_BITS)], item);
	return true;
}

static struct tw_stored **tw_store_bucket(u32 hash)
{
	return &tw_store->buckets[hash >> (32 - TW_STORE_BUCKET_BITS)];
}

/* An item's key is the start of its contents; a stack's is all of them. */
static struct tw_stored *tw_store_find(enum tw_stored_kind kind, const void *key, size_t size,
				       u32 hash)
{
	struct tw_stored *item = tw_store ? smp_load_acquire(tw_store_bucket(hash)) : NULL;

	while (item && !(item->hash == hash && item->kind == kind &&
			 (kind == TW_STORED_STACK ? item->size == size : item->size >= size) &&
			 !memcmp(item->words, key, size)))
		item = item->chain;
	return item;
}

/* Two CPUs may add the same at once. Then there are two, which print alike. */
static struct tw_stored *tw_store_add(struct tw_context *c, enum tw_stored_kind kind,
				      const void *contents, size_t size, u32 hash)
{
	struct tw_stored *item = tw_store_begin_item(c, kind, size), **bucket;

	if (!item)
		return NULL;
	memcpy(item->words, contents, size);
	item->hash = hash;
	item->whole = kind == TW_STORED_STACK ? item : NULL;
	if (!tw_store_give_number(c, item))
		return NULL;
	bucket = tw_store_bucket(hash);
	do
		item->chain = READ_ONCE(*bucket);
	while (cmpxchg(bucket, item->chain, item) != item->chain);
	return item;
}

/* NULL, which is counted, if there is no room. */
static struct tw_stored *tw_store_stack(struct tw_context *c, const struct tw_stack_frame *frames,
					unsigned int count)
{
	size_t size = count * sizeof(*frames);
	u32 hash = tw_store_hash(frames, size);
	struct tw_stored *stack = tw_store_find(TW_STORED_STACK, frames, size, hash) ?:
					  tw_store_add(c, TW_STORED_STACK, frames, size, hash);

	if (!stack)
		atomic_long_inc(&tw_user_counts.unstored_stacks);
	return stack;
}

static struct tw_stack_frame *tw_stored_frames(struct tw_stored *stack)
{
	return (struct tw_stack_frame *)stack->words;
}

static unsigned int tw_stored_count(const struct tw_stored *stack)
{
	return stack->size / sizeof(struct tw_stack_frame);
}

/* NULL if @word is no token of this session. */
static struct tw_stored *tw_stack_of_token(u64 word)
{
	struct tw_stored *item = tw_store && TW_TOKEN_PREFIX(word) == tw_store->token_prefix ?
					 tw_store_item(TW_TOKEN_STACK(word)) :
					 NULL;

	return item && item->kind != TW_STORED_SCRIPT_FRAME ? item : NULL;
}

/* Writes TW_TOKEN_LENGTH bytes and a NUL. */
static void tw_write_token(char *to, const struct tw_stored *stack, enum tw_user_style style,
			   unsigned int first)
{
	u64 token = TW_TOKEN(tw_store->token_prefix, style, first, stack->number);

	*to++ = '0';
	*to++ = 'x';
	for (int digit = 15; digit >= 0; digit--)
		*to++ = "0123456789abcdef"[token >> 4 * digit & 15];
	*to = '\0';
}
