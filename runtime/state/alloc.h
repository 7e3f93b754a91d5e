/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All the session's memory. Process context only. */
#ifndef TW_STATE_ALLOC_H
#define TW_STATE_ALLOC_H

#include <linux/types.h>

/*
 * Zeroed, and freed when the module is unloaded. On NULL the refusal names @purpose; work in the
 * background has no request to refuse, and gives none.
 */
void *tw_alloc(size_t count, size_t size, const char *purpose);
void *tw_alloc_on(int node, size_t count, size_t size, const char *purpose);

/* How many more bytes the session may take now. */
size_t tw_alloc_room(void);

/* Counts memory that comes from elsewhere against the same limit. Returns 0 or -ENOMEM. */
int tw_alloc_account(size_t count, size_t size, const char *purpose);

void tw_alloc_release_all(void);

#endif
