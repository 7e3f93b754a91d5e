/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growable arrays in an arena. A zeroed vector is empty. */
#ifndef TW_COMMON_VEC_H
#define TW_COMMON_VEC_H

#include "common/arena.h"

#define VEC_OF(type)            \
	{                       \
		type *items;    \
		unsigned count; \
		unsigned room;  \
	}

struct strings VEC_OF(const char *);

/* Returns @items, or a larger copy, with room for one more and a zeroed item after it. */
void *vec_reserve(struct arena *arena, void *items, unsigned count, unsigned *room, size_t size);

#define vec_push(arena, vec, ...)                                                       \
	do {                                                                            \
		typeof(vec) vec_ = (vec);                                               \
		typeof(*vec_->items) item_ = __VA_ARGS__;                               \
		vec_->items = vec_reserve(arena, vec_->items, vec_->count, &vec_->room, \
					  sizeof(typeof(item_)));                       \
		vec_->items[vec_->count++] = item_;                                     \
	} while (0)

/* Declares @item as each element in turn, those pushed meanwhile included. @item##_at is its index. */
#define vec_for_each(item, vec)                                                                  \
	for (unsigned item##_at = 0, item##_go = 1; item##_go && item##_at < (vec)->count;       \
	     item##_at++)                                                                        \
		for (typeof(*(vec)->items) item = (item##_go = 0, (vec)->items[item##_at]); /**/ \
		     !item##_go; item##_go = 1)

/* For an empty vector, so that a long one leaves no trail of smaller copies. */
#define vec_expect(arena, vec, items_to_come) \
	((vec)->room = (items_to_come) + 1,   \
	 (vec)->items = arena_alloc(arena, (vec)->room * sizeof(typeof(*(vec)->items))))

#define vec_extend(arena, vec, other)                 \
	do {                                          \
		vec_for_each(added_, other)           \
			vec_push(arena, vec, added_); \
	} while (0)

#define vec_last(vec) ((vec)->items[(vec)->count - 1])

/* For vectors of pointers or numbers. */
#define vec_contains(vec, wanted)                    \
	({                                           \
		bool found_ = false;                 \
		vec_for_each(held_, vec)             \
			found_ |= held_ == (wanted); \
		found_;                              \
	})

#define vec_add_once(arena, vec, item)              \
	do {                                        \
		if (!vec_contains(vec, item))       \
			vec_push(arena, vec, item); \
	} while (0)

/* Pushes every argument. The items of a struct strings end with NULL, so they serve as an argv. */
#define strings_add(arena, vec, ...) \
	strings_add_all(arena, vec, (const char *[]){ __VA_ARGS__, NULL })
void strings_add_all(struct arena *arena, struct strings *vec, const char *const *texts);
bool strings_contain(const struct strings *vec, const char *text);
void strings_sort(struct strings *vec);
char *strings_join(struct arena *arena, const struct strings *vec, const char *separator);

/* Splits at any of @separators, leaving out empty parts. */
struct strings strings_split(struct arena *arena, const char *text, const char *separators);

#endif
