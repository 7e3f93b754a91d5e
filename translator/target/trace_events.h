/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the kernel's descriptions of its trace events out of an image, or out of a module. */
#ifndef TW_TARGET_TRACE_EVENTS_H
#define TW_TARGET_TRACE_EVENTS_H

#include "common/strbuf.h"
#include "common/table.h"

/* Something loaded, with its pointers filled in. */
struct loaded_memory {
	/* The bytes at @address, and how many follow them; or NULL. */
	const char *(*at)(const struct loaded_memory *memory, uint64_t address, size_t *available);
};

/* Offsets in struct trace_event_call, and in struct trace_event_class. */
enum {
	CALL_CLASS = 16,
	CALL_TRACEPOINT = 24,
	CLASS_SYSTEM = 0,
	CLASS_REGISTRAR = 24,
	CLASS_FIELDS = 32
};

/* 0 and NULL for what is not there. */
uint64_t memory_word(const struct loaded_memory *memory, uint64_t address);
const char *memory_string(const struct loaded_memory *memory, uint64_t pointer_address);

/* @call is the address of a struct trace_event_call. "" if it is not one. */
const char *trace_event_system(const struct loaded_memory *memory, uint64_t call);

/* Adds the values of TRACE_DEFINE_ENUM(), from the table of pointers between two addresses. */
void trace_constants_read(struct arena *arena, const struct loaded_memory *memory, uint64_t start,
			  uint64_t end, struct table *constants);

/* Adds "NAME\0FORMAT\0", where FORMAT has the lines of the format file that are the event's own. */
void trace_event_describe(const struct loaded_memory *memory, uint64_t call, const char *name,
			  const struct table *constants, struct strbuf *out);

/* From each name in such a text to its format. */
struct table trace_events_index(struct arena *arena, const char *text, size_t size);

#endif
