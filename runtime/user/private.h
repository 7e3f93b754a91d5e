/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of user/stack.c share. */
#ifndef TW_USER_PRIVATE_H
#define TW_USER_PRIVATE_H

#include <linux/mm.h>

#include "compat/tasks.h"
#include "core/gate.h"
#include "shared/stack_abi.h"
#include "shared/user_abi.h"
#include "stack.h"

enum tw_image_state { TW_IMAGE_NEW, TW_IMAGE_WANTED, TW_IMAGE_TAKEN, TW_IMAGE_READY };

/*
 * A file that has been seen mapped, or a process's generated code. Whoever sets the key fills in the
 * pid, and the file or the bytes. The tables are written before the state becomes TW_IMAGE_READY, and
 * stay until the module is unloaded.
 */
struct tw_image {
	u64 key;
	atomic_t state;
	pid_t pid;
	pid_t own_pid; /* of generated code's process, in its own namespace; 0 for a file */
	atomic_t generation; /* of generated code */
	bool is_needed; /* a stack is waiting for it */
	bool was_waited_for;
	struct file *file;
	const void *bytes;
	size_t size;
	struct tw_user_tables *tables; /* NULL: it could not be read */
	const struct tw_user_rule *rules;
	const struct tw_user_symbol *symbols;
	const struct tw_user_line *lines;
	const char *names;
	const struct tw_interpreter *interpreter; /* or NULL */
	const void *interpreter_version;
	unsigned int interpreter_state; /* where in the file that begins */
};

struct tw_user_counts {
	atomic_long_t early_stacks, locked_stacks, forgotten_addresses, refused_files;
	atomic_long_t late_stacks, cut_stacks, unstored_stacks, native_stacks;
};

/* Code in a process. */
struct tw_mapping {
	unsigned long start, end, offset;
	struct tw_image *image; /* or NULL */
};

/* Whose memory is read. Only a probe that may sleep can read another thread's. */
struct tw_subject {
	struct tw_context *context;
	struct task_struct *task;
};

/* An interpreter's frame, and an address in the native frame that runs it. */
struct tw_script_frame {
	unsigned long stack_address;
	unsigned long number; /* in the store; 0 if it has no name */
};

/* What the store has for one. */
struct tw_script_name {
	u64 key[5]; /* as its interpreter likes */
	long line;
	char text[]; /* the function and then the file, each with a NUL */
};

struct tw_script_frames {
	struct tw_script_frame *items; /* the innermost first */
	unsigned int count, limit;
};

/* A language whose own frames are shown between the native ones. */
struct tw_interpreter {
	/* Process context. If @image is of this language, sets its version and state, and returns true. */
	bool (*recognise)(struct tw_image *image);

	/* In a handler. @state is where the process has the image's interpreter_state. */
	void (*list_frames)(const struct tw_subject *subject, const void *version,
			    unsigned long state, struct tw_script_frames *frames);
};

#define TW_TRAIL_WORDS 48
#define TW_TRAIL_MAPPINGS 4

/* All that a walk depended on, but for its first address and stack pointer. */
struct tw_trail {
	unsigned int word_count, mapping_count;
	unsigned int used_registers; /* a bit for each of the first frame's saved registers */
	bool is_incomplete;
	struct tw_mapping mappings[TW_TRAIL_MAPPINGS];
	struct tw_trail_word {
		unsigned long address, value;
	} words[TW_TRAIL_WORDS];
};

#define TW_KNOWN_BACKTRACE_BITS 4

struct tw_known_backtrace {
	unsigned long pc; /* 0: it is empty */
	unsigned long sp, limit, word, text_words;
	unsigned long registers[TW_SAVED_COUNT];
	struct tw_trail trail;
	unsigned long text[48];
};

/* Where a walk of a stack is. */
struct tw_user_walk {
	const struct pt_regs *regs; /* of the innermost frame, while the walk is there */
	struct mm_struct *mm; /* locked; or NULL */
	const struct tw_snapshot *snapshot; /* or NULL, and the current process is read */
	struct tw_trail *trail; /* or NULL */
	struct tw_mapping mapping, earlier_mapping; /* the last two that were used */
	unsigned long pc, sp;
	unsigned long value[TW_SAVED_COUNT];
	unsigned long stored_at[TW_SAVED_COUNT]; /* a register is read only when it is needed */
	unsigned long readable_page; /* its last byte */
	u64 place; /* of the pc */
	const struct tw_user_rule *rule; /* NULL: the walk ends here, or waits */
	bool after_call;
	bool is_waiting; /* for the mapping's tables, or for the memory map */
	bool is_beyond_snapshot;
	unsigned char word; /* 4 in a 32-bit process */
};

/* A stack as it is being put together. */
struct tw_gathering {
	struct tw_stack_frame *frames; /* there is room for one more than the limit */
	unsigned int count, limit;
	bool is_whole;
	bool has_looked_for_scripts;
	struct tw_script_frames scripts; /* that have yet to be placed */
	struct tw_stored *stored; /* NULL unless it is in the store */
};

/* The last of @count items, sorted by an unsigned int at their start, that is at or below @key. */
static __always_inline const void *tw_search(const void *items, size_t count, size_t size,
					     unsigned long key)
{
	if (!count || *(const unsigned int *)items > key)
		return NULL;
	while (count > 1) {
		const void *middle = items + count / 2 * size;

		items = *(const unsigned int *)middle <= key ? middle : items;
		count -= count / 2;
	}
	return items;
}

static inline unsigned int tw_stack_depth(long wanted)
{
	return clamp_t(long, wanted, 0, TW_STACK_FRAMES_MAX);
}

static inline unsigned int tw_deepest_stack(void)
{
	return tw_stack_depth(max(tw_limits.max_backtrace, tw_limits.max_whole_stack));
}

#endif
