// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An event's own ftrace callback writes its fields to the ring buffer of the trace_event_file that it
 * is given. Ours belongs to an instance that nothing else writes to, and the record is taken out at
 * once, with interrupts off. This CPU's copy serves the rest of the hit.
 */
#include "event_fields.h"

#include <linux/uaccess.h>

#include "compat/trace_events.h"
#include "core/source.h"
#include "script/memory.h"
#include "shared/abi.h"
#include "tracepoint_private.h"

#define TW_PAGES_PER_CPU 3 /* in the smallest ring buffer */
#define TW_RECORD_MAX 4096 /* as in ftrace, with pages of that size */

/* Set before any hook is attached. */
static struct trace_array *tw_fields_instance;
static struct trace_buffer *tw_fields_buffer;
static char __percpu *tw_fields_copies;

static int tw_fields_open(void)
{
	char name[sizeof(TW_CONTROL_PREFIX) + MODULE_NAME_LEN];

	if (tw_alloc_account(num_online_cpus(), TW_PAGES_PER_CPU * PAGE_SIZE + TW_RECORD_MAX,
			     "tracepoints' fields"))
		return -ENOMEM;
	tw_fields_copies = __alloc_percpu(TW_RECORD_MAX, sizeof(long));
	if (!tw_fields_copies)
		return tw_refuse(-ENOMEM, "there is no memory for tracepoints' fields");
	snprintf(name, sizeof(name), TW_CONTROL_PREFIX "%s", THIS_MODULE->name);
	tw_fields_instance = tw_trace_instance_get(name);
	if (!tw_fields_instance)
		return tw_refuse(
			-ENOMEM,
			"the kernel refused the ftrace instance that tracepoints' fields need");
	tw_fields_buffer = tw_trace_instance_buffer(tw_fields_instance);
	ring_buffer_resize(tw_fields_buffer, PAGE_SIZE, RING_BUFFER_ALL_CPUS);
	return 0;
}

void tw_fields_release(void)
{
	free_percpu(tw_fields_copies);
	tw_fields_copies = NULL;
	if (!tw_fields_instance)
		return;
	trace_array_put(tw_fields_instance);
	trace_array_destroy(tw_fields_instance);
	tw_fields_instance = NULL;
}

int tw_fields_prepare(struct tw_tracepoint *tracepoint)
{
	const struct tw_tracepoint_site *site = tracepoint->site;
	struct trace_event_file *known;
	int error;

	if (!tw_probes_have(site->site.probes, TW_PROBE_FIELDS))
		return 0;
	error = tw_fields_instance ? 0 : tw_fields_open();
	if (error)
		return error;
	tracepoint->file = tw_alloc(1, sizeof(*tracepoint->file), "tracepoints' fields");
	if (!tracepoint->file)
		return -ENOMEM;
	tracepoint->file->tr = tw_fields_instance;
	if (site->module)
		return 0;
	known = trace_get_event_file(NULL, site->site.probes->kind->system, site->name);
	if (IS_ERR(known))
		return tw_refuse(PTR_ERR(known),
				 "ftrace has no event %s to give the fields of (error %ld)",
				 site->name, PTR_ERR(known));
	tracepoint->file->event_call = known->event_call;
	trace_put_event_file(known);
	return 0;
}

int tw_fields_bind(struct tw_tracepoint *tracepoint, const struct module *module)
{
	if (!tracepoint->file)
		return 0;
	for (unsigned int i = 0; i < module->num_trace_events; i++) {
		struct trace_event_call *call = module->trace_events[i];

		if (call->flags & TRACE_EVENT_FL_TRACEPOINT &&
		    !strcmp(call->tp->name, tracepoint->site->name)) {
			tracepoint->file->event_call = call;
			return 0;
		}
	}
	return -ENOENT;
}

/* As in tracepoint.c, a callback ignores the arguments that it does not declare. */
static void tw_fields_call(void *callback, void *data, const unsigned long *a)
{
	void (*call)(void *, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong,
		     ulong, ulong, ulong, ulong, ulong, ulong, ulong) = callback;

	call(data, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
	     a[13], a[14], a[15], a[16]);
}

static void tw_fields_take(struct tw_tracepoint_hit *hit, struct ring_buffer_event *event)
{
	struct trace_entry *record = ring_buffer_event_data(event);
	unsigned long size = ring_buffer_event_length(event);

	if (record->type != hit->tracepoint->file->event_call->event.type || size > TW_RECORD_MAX)
		return;
	hit->fields = memcpy(this_cpu_ptr(tw_fields_copies), record, size);
	hit->fields_size = size;
	/* Some events leave fields unset, which must not show what came before. */
	if (!TW_RING_BUFFER_REREADS_HEADERS)
		memset(event, 0, (char *)record + size - (char *)event);
}

static void tw_fields_fill(struct tw_tracepoint_hit *hit, int cpu)
{
	struct trace_event_file *file = hit->tracepoint->file;
	void (*caller)(void *, void *, const unsigned long *) =
		hit->tracepoint->site->caller ?: (void *)tw_fields_call;
	struct ring_buffer_event *event;

	/* An instance inherits ftrace's options, and one of those adds a stack after each event. */
	while (ring_buffer_entries_cpu(tw_fields_buffer, cpu) &&
	       ring_buffer_consume(tw_fields_buffer, cpu, NULL, NULL))
		continue;
	pagefault_disable();
	caller(file->event_call->class->probe, file, hit->args);
	pagefault_enable();
	event = ring_buffer_consume(tw_fields_buffer, cpu, NULL, NULL);
	if (event)
		tw_fields_take(hit, event);
}

struct tw_field_bytes tw_field_find(struct tw_context *c, long offset, long size, long storage)
{
	struct tw_tracepoint_hit *hit =
		container_of((void *)c->args, struct tw_tracepoint_hit, args);

	if (!hit->fields && !c->last_error)
		tw_fields_fill(hit, c->cpu);
	if (!hit->fields && !c->last_error) {
		tw_gate_skip(tw_cpu_of(c), TW_SKIP_MISSED);
		tw_gate_abandon(tw_cpu_of(c), "the kernel gave no fields");
	}
	if (!hit->fields)
		return (struct tw_field_bytes){};
	if (storage != TW_FIELD_IN_PLACE && offset + sizeof(u32) <= hit->fields_size) {
		u32 where = *(const u32 *)(hit->fields + offset);

		offset =
			(where & 0xffff) + (storage == TW_FIELD_REL_LOC ? offset + sizeof(u32) : 0);
		size = where >> 16;
	} else if (!size && offset <= hit->fields_size) {
		size = hit->fields_size - offset;
	}
	if (offset + size <= hit->fields_size)
		return (struct tw_field_bytes){ .at = hit->fields + offset, .size = size };
	tw_error(
		c,
		"this event is shorter than in the kernel or module that the script was built for");
	return (struct tw_field_bytes){};
}

long tw_field_number(struct tw_context *c, long offset, long size, long storage)
{
	const char *at = tw_field_find(c, offset, size, storage).at;

	return at ? tw_field_word(at, size) : 0;
}

long tw_field_address(struct tw_context *c, long offset, long size, long storage)
{
	return (long)tw_field_find(c, offset, size, storage).at;
}

long tw_field_size(struct tw_context *c, long offset, long size, long storage)
{
	return tw_field_find(c, offset, size, storage).size;
}

void tw_field_string(struct tw_context *c, char *to, long offset, long size, long storage)
{
	struct tw_field_bytes field = tw_field_find(c, offset, size, storage);
	unsigned long length = 0;

	for (; length < field.size && length < MAXSTRINGLEN - 1 && field.at[length]; length++)
		to[length] = field.at[length];
	to[length] = '\0';
}

void tw_field_pointed_string(struct tw_context *c, char *to, long offset, long size, long storage)
{
	long address = tw_field_number(c, offset, size, storage);

	if (!tw_copy_kernel_string(to, address, MAXSTRINGLEN))
		tw_string_set(to, address ? "(efault)" : "(null)");
}

void tw_field_notation(struct tw_context *c, char *to, long offset, long size, long storage,
		       const char *notation)
{
	struct tw_field_bytes field = tw_field_find(c, offset, size, storage);

	tw_memory_notation(c, to, (long)field.at, field.size, notation);
}
