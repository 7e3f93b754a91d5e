/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a module and staprun agree on. Prebuilt modules outlive their staprun, so nothing here
 * changes meaning: add requests, records and metadata keys, and raise the version when an older
 * staprun could not run the result.
 */
#ifndef TW_SHARED_ABI_H
#define TW_SHARED_ABI_H

#define TW_ABI_VERSION 2

/*
 * The metadata section holds NUL-terminated keys and values in turn. Unknown keys are ignored.
 *   version, release, arch, build_id, guru, script   once each
 *   format   each printf format, in the order of their numbers
 *   event    "FORMAT-NUMBER\tNAME", then "\tKIND FIELD" for each field, for each record()
 *   line     "FORMAT-NUMBER\tFORMAT", then "\tARGUMENT" for each, where a kernel event has a text
 *   shown    "FORMAT-NUMBER\tFIELD-NUMBER\tEXPRESSION", where a field has; see doc/recording.md
 *   bulk     present if each CPU's output goes to its own file
 *   global   "long NAME" or "string NAME", for each scalar, in the order of their numbers
 *   probe    each probe point
 *   input    each procfs file to which staprun copies its standard input
 *   pmu_event  each performance event that staprun checks or encodes
 *   watches  present if staprun must prepare watches
 *   kprobes  present if a probe is delivered by kprobes or ftrace
 *   user_file  each file that is probed, whose tables are read ahead
 *   profile  what the numbers count, if the output is folded stacks
 *   tool     present if tapsets/tool.stp says how its events are shown
 *   needs    each kernel module that must be loaded first
 */
#define TW_METADATA_SECTION ".tapwright"

/* The control file is /proc/tapwright_MODULE. */
#define TW_CONTROL_PREFIX "tapwright_"

/* In /proc/systemtap/MODULE. They take one write for each byte, and for each line. */
#define TW_INPUT_CHARACTERS "__stdin"
#define TW_INPUT_LINES "__stdin_lines"

#define TW_MESSAGE_SIZE 256
#define TW_RING_MIN (64U << 10)
#define TW_RING_MAX (1U << 30)

struct tw_setup {
	unsigned int ring_size; /* bytes, a power of two */
	unsigned int ring_count; /* out: one for each possible CPU id, then the session's */
	long long target; /* target() */
	long long timezone_offset; /* seconds east of UTC */
	char timezone_name[16];
	unsigned long long reserved[8]; /* zero */
};

struct tw_assignment {
	unsigned long long global; /* its number in the metadata */
	long long number;
	unsigned long long string; /* the address of a NUL-terminated string */
};

struct tw_scope {
	unsigned long long cpus, cpus_length; /* the address of a list such as "0,2-3", or 0 */
	long long cgroup; /* a descriptor of its folder, or -1 */
};

enum tw_skip {
	TW_SKIP_REENTRANT,
	TW_SKIP_STACK,
	TW_SKIP_LOCK,
	TW_SKIP_IDLE,
	TW_SKIP_MISSED, /* by the kernel's own hook */
	TW_SKIP_USER_DEPTH, /* only a module of release 0.1 counts this */
	TW_SKIP_USER_ENTRY,
	TW_SKIP_USER_RETURN,
	TW_SKIP_KINDS
};

struct tw_status {
	unsigned long long errors;
	unsigned long long suppressed_errors;
	unsigned long long lost_records;
	unsigned long long skipped[TW_SKIP_KINDS];
	char refusal[TW_MESSAGE_SIZE]; /* why the last request failed, if the runtime knows */
};

/* Requests, in the order that a session makes them. */
#define TW_IOC_SETUP _IOWR('t', 0xa0, struct tw_setup)
#define TW_IOC_ASSIGN _IOW('t', 0xa1, struct tw_assignment)
#define TW_IOC_SCOPE _IOW('t', 0xc0, struct tw_scope)
#define TW_IOC_START _IO('t', 0xa2) /* attaches, runs begin probes, opens the gate */
#define TW_IOC_STOP _IO('t', 0xa3) /* closes the gate, detaches, runs end or error probes */
#define TW_IOC_STATUS _IOR('t', 0xa4, struct tw_status)
/* Takes the most nanoseconds to wait for a ring to fill up; gives the rings' clock. */
#define TW_IOC_WAIT _IOWR('t', 0xa5, unsigned long long)
/* Requests 0xd0 to 0xdf are in shared/user_abi.h, and 0xe0 to 0xef in shared/counter_code.h. */
/* poll() on the control file gives POLLPRI once the script wants to stop. */
#define TW_IOC_WAKE _IO('t', 0xb0) /* ends the current or the next wait */

/* What one staprun leaves for the next: the metadata, which only the module's file has. */
struct tw_handover {
	unsigned long long address, size; /* size 0 asks for the size */
	unsigned int ring_size, ring_count; /* out */
};

/* Sets each ring's end. Once the file is closed, probes stay and the oldest output gives way. */
#define TW_IOC_DETACH _IOW('t', 0xb1, struct tw_handover)
#define TW_IOC_READ_HANDOVER _IOWR('t', 0xb2, struct tw_handover) /* changes nothing */
#define TW_IOC_ATTACH _IO('t', 0xb3) /* undoes a detach */

/* A module's parameter of this name holds an enum tw_ownership. */
#define TW_OWNER_PARAMETER "tw_custody"
enum tw_ownership { TW_OWNED_BY_STAPRUN, TW_DETACHED, TW_ORPHANED };

/*
 * Ring N is mapped at offset N * (page + 2 * ring_size): a page with this header, then the data
 * twice over, so that no record wraps. Positions count bytes and never wrap. Mapping fails with
 * ENODEV for a CPU that has not been online.
 */
struct tw_ring_header {
	unsigned long long head; /* the end of the last whole unit */
	unsigned long long open_since; /* a unit no older than this is being written; or 0 */
	unsigned long long end; /* staprun reads no further; set by a detach */
	unsigned long long
		message_at; /* past the start of the last unit with a message or command */
	unsigned long long overwritten; /* records that gave way during the last detach */
	unsigned long long lost_at_end; /* after the stop: records dropped since the last unit */
	unsigned long long cpu_ring_count; /* in the session's ring: rises when a CPU gets one */
	unsigned long long writer_padding[9];
	unsigned long long tail; /* written by staprun */
};

/*
 * A ring holds units, each the output of one handler run: a time, then records.
 * A time is 3 little-endian bytes, 1 | nanoseconds since the ring's previous unit << 1, or a
 * TW_RECORD_TIME. A record is a varint, its code << 1, and then what the code says.
 * A varint is unsigned LEB128; script numbers are zigzag-encoded first.
 */
#define TW_SHORT_TIME_LIMIT (1ULL << 23)
#define TW_VARINT_MAX 10
#define TW_NAME_SLOTS 64
#define TW_NAME_SIZE 16

enum tw_record {
	TW_RECORD_TIME, /* varint: CLOCK_MONOTONIC in nanoseconds */
	TW_RECORD_THREAD, /* varints: the thread and process of this and later units */
	TW_RECORD_LOST, /* varint: how many records were dropped before this unit */
	TW_RECORD_TEXT, /* varint length, then bytes to print */
	TW_RECORD_WARNING, /* the same, with a message */
	TW_RECORD_ERROR, /* the same, with a message */
	TW_RECORD_COMMAND, /* the same, with a shell command to run */
	TW_RECORD_NAME, /* the same, with the thread's name; kept in slot thread % TW_NAME_SLOTS */
	TW_RECORD_FORMAT =
		16 /* plus a format's number; then its numbers and NUL-terminated strings */
};

#endif
