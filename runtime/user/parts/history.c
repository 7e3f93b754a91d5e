// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where each address that was given to the script was, so that it can be named in any later probe.
 * Any context, with no lock: an entry is claimed by its address, and its place is set once.
 */
#include <linux/hash.h>

#include "user/private.h"

#define TW_HISTORY_SEARCH 16
#define TW_PLACE_AMBIGUOUS BIT_ULL(59) /* other code has been there too */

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

/* Returns whether the address alone now leads back to @place. */
static bool tw_history_add(unsigned long address, u64 place)
{
	struct tw_history_entry *entry;
	u64 held;

	if (TW_PLACE_KIND(place) == TW_FRAME_UNKNOWN)
		return true;
	entry = tw_history_find(address, true);
	if (!entry) {
		atomic_long_inc(&tw_user_counts.forgotten_addresses);
		return false;
	}
	held = READ_ONCE(entry->place) ?: cmpxchg64(&entry->place, 0, place) ?: place;
	if (!((held ^ place) & ~(TW_PLACE_AFTER_CALL | TW_PLACE_AMBIGUOUS)))
		return true;
	if (!(held & TW_PLACE_AMBIGUOUS))
		WRITE_ONCE(entry->place, held | TW_PLACE_AMBIGUOUS);
	return false;
}

/* The first place that it had, perhaps with TW_PLACE_AMBIGUOUS; or 0. */
static u64 tw_history_get(unsigned long address)
{
	struct tw_history_entry *entry = tw_history_find(address, false);

	return entry ? READ_ONCE(entry->place) : 0;
}
