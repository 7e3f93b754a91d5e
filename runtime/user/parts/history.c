// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where each address that was given to the script was, so that it can be named in any later probe.
 * Any context, with no lock: an entry is claimed by its address, and its place is set once.
 */
#include <linux/hash.h>

#include "user/private.h"

#define TW_HISTORY_SEARCH 16
#define TW_PLACE_KNOWN BIT_ULL(63)
#define TW_PLACE_AFTER_CALL BIT_ULL(62) /* the instruction before it is the one to name */
#define TW_PLACE_AMBIGUOUS BIT_ULL(61) /* two processes had different code there */
#define TW_PLACE_IMAGE_SHIFT 40

struct tw_history_entry {
	unsigned long address;
	u64 place;
};

/* Allocated at staprun's first request, before any handler runs. */
static struct tw_history_entry *tw_history;

static struct tw_history_entry *tw_history_find(unsigned long address, bool add)
{
	unsigned int first = hash_long(address, TW_USER_ADDRESS_BITS);

	for (unsigned int i = 0; tw_history && address && i < TW_HISTORY_SEARCH; i++) {
		struct tw_history_entry *entry =
			&tw_history[(first + i) % BIT(TW_USER_ADDRESS_BITS)];
		unsigned long held = READ_ONCE(entry->address);

		if (!held && !add)
			return NULL;
		held = held ?: cmpxchg(&entry->address, 0, address);
		if (!held || held == address)
			return entry;
	}
	return NULL;
}

static void tw_history_add(unsigned long address, struct tw_user_place place, bool after_call)
{
	struct tw_history_entry *entry = place.image ? tw_history_find(address, true) : NULL;
	u64 packed, held;

	if (!entry) {
		if (place.image)
			atomic_long_inc(&tw_user_counts.forgotten_addresses);
		return;
	}
	packed = TW_PLACE_KNOWN | (u64)(place.image - tw_images) << TW_PLACE_IMAGE_SHIFT |
		 (place.offset & (BIT_ULL(TW_PLACE_IMAGE_SHIFT) - 1));
	held = READ_ONCE(entry->place);
	if (!held)
		held = cmpxchg64(&entry->place, 0, packed | (after_call ? TW_PLACE_AFTER_CALL : 0));
	if (held && !(held & TW_PLACE_AMBIGUOUS) && (held & ~TW_PLACE_AFTER_CALL) != packed)
		WRITE_ONCE(entry->place, held | TW_PLACE_AMBIGUOUS);
}

static struct tw_user_place tw_history_get(unsigned long address, bool *after_call)
{
	struct tw_history_entry *entry = tw_history_find(address, false);
	u64 held = entry ? READ_ONCE(entry->place) : 0;

	*after_call = held & TW_PLACE_AFTER_CALL;
	if (!held || (held & TW_PLACE_AMBIGUOUS))
		return (struct tw_user_place){};
	return (struct tw_user_place){
		&tw_images[(held >> TW_PLACE_IMAGE_SHIFT) % TW_USER_FILES_MAX],
		held & (BIT_ULL(TW_PLACE_IMAGE_SHIFT) - 1)
	};
}
