/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A return probe replaces a return address. Where the kernel's unwinder cannot undo that, each call
 * leaves a note of the address, under its frame: on x86 the address's place, and on arm64 the
 * caller's frame pointer. Any context; a slot is claimed by an atomic exchange.
 */
#ifndef TW_COMPAT_RETURN_NOTES_H
#define TW_COMPAT_RETURN_NOTES_H

#include <linux/types.h>

#include "features.h"

#define TW_RETURNS_NEED_NOTES (!TW_HAVE_KRETPROBE_FIND_RET_ADDR)

struct tw_return_note {
	unsigned long frame; /* 0: none */
	unsigned long address;
};

/* Before any probe is attached. */
size_t tw_return_notes_wanted(size_t calls);
void tw_return_notes_use(struct tw_return_note *zeroed, size_t count);

void tw_return_note_add(unsigned long frame, unsigned long address);
void tw_return_note_remove(unsigned long frame);

/* @address itself, unless it is the trampoline and @frame has a note. */
unsigned long tw_return_as_noted(unsigned long address, unsigned long frame);

#endif
