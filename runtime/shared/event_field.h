/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a tracepoint's field is, and what record() stores of an event. */
#ifndef TW_SHARED_EVENT_FIELD_H
#define TW_SHARED_EVENT_FIELD_H

enum tw_field_storage {
	TW_FIELD_IN_PLACE, /* with no size, it takes the rest of the record */
	TW_FIELD_DATA_LOC, /* a word there has its size and its offset in the record */
	TW_FIELD_REL_LOC, /* the same, but the offset is from the word's end */
};

enum tw_step_kind {
	TW_STEP_END,
	TW_STEP_FORMAT, /* the first: its number is the offset */
	TW_STEP_NUMBER,
	TW_STEP_TEXT,
	TW_STEP_ARRAY,
	TW_STEP_POINTED_TEXT,
	TW_STEP_GLOBAL, /* a word of the kernel's, at that offset from the anchor */
	TW_STEP_ARGUMENT, /* the offset is its position */
	TW_STEP_THREAD_OF_ARGUMENT,
	TW_STEP_IN_INTERRUPT,
};

/* The most that is stored of a string that a field only points to. */
#define TW_POINTED_TEXT_MAX 4096

struct tw_record_step {
	unsigned char kind, storage, element_size;
	_Bool is_signed;
	unsigned short size;
	long offset;
};

#endif
