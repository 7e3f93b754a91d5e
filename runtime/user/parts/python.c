// SPDX-License-Identifier: GPL-2.0-or-later
/* CPython 3.11 to 3.13, 64-bit and with the global lock. Nothing in its memory is trusted. */
#include "user/private.h"

#define TW_PYTHON_THREADS_MAX 4096
#define TW_PYTHON_LINE_TABLE_MAX 65536
#define TW_PYTHON_NAME_SIZE 256
#define TW_PYTHON_FILE_SIZE 512
#define TW_PYTHON_STEPS_PER_READ 256

/* The same in all those versions. */
enum {
	TW_PY_SIZE = 16, /* of bytes or of a string */
	TW_PY_BYTES_DATA = 32,
	TW_PY_STRING_STATE = 32,
	TW_PY_THREAD_NEXT = 8,
	TW_PY_FRAME_INSTRUCTION = 56,
	TW_PY_FRAME_SIZE = 72,
	TW_PY_CODE_FILE = 112,
	TW_PY_CODE_NAME = 128,
	TW_PY_CODE_LINES = 136,
	TW_PY_CODE_SIZE = 144,
	TW_PY_OWNED_BY_C_STACK = 3,
};

/* Offsets in the interpreter's structures. */
static const struct tw_python {
	const char *new_symbol; /* that no earlier version has */
	bool is_unknown;
	bool describes_itself; /* the next three say where its state has those offsets */
	short first_interpreter, next_interpreter, first_thread;
	short thread_id, thread_frame;
	short link_frame,
		link_previous; /* of a link on the C stack; -1 if the thread has its frame itself */
	short frame_code, frame_previous;
	short frame_is_entry,
		frame_owner; /* either ends the frames of one native call; the other is 0 */
	short code_first_line, code_instructions;
	short ascii_size, compact_size;
} tw_pythons[] = {
	{ .new_symbol = "PyLong_Export", .is_unknown = true },
	{ .new_symbol = "_Py_DecRefShared", .is_unknown = true },
	{ .new_symbol = "PyList_GetItemRef",
	  .describes_itself = true,
	  .first_interpreter = 40,
	  .next_interpreter = 64,
	  .first_thread = 72,
	  .thread_id = 160,
	  .thread_frame = 72,
	  .link_frame = -1,
	  .frame_code = 0,
	  .frame_previous = 8,
	  .frame_owner = 70,
	  .code_first_line = 68,
	  .code_instructions = 200,
	  .ascii_size = 40,
	  .compact_size = 56 },
	{ .new_symbol = "PyErr_GetRaisedException",
	  .first_interpreter = 40,
	  .next_interpreter = 0,
	  .first_thread = 72,
	  .thread_id = 144,
	  .thread_frame = 56,
	  .link_frame = 0,
	  .frame_code = 0,
	  .frame_previous = 8,
	  .frame_owner = 70,
	  .code_first_line = 68,
	  .code_instructions = 192,
	  .ascii_size = 40,
	  .compact_size = 56 },
	{ .new_symbol = "PyFrame_GetLasti",
	  .first_interpreter = 40,
	  .next_interpreter = 0,
	  .first_thread = 16,
	  .thread_id = 160,
	  .thread_frame = 56,
	  .link_frame = 8,
	  .link_previous = 16,
	  .frame_code = 32,
	  .frame_previous = 48,
	  .frame_is_entry = 68,
	  .code_first_line = 72,
	  .code_instructions = 184,
	  .ascii_size = 48,
	  .compact_size = 72 },
};

static bool tw_python_recognise(struct tw_image *image)
{
	const struct tw_user_symbol *state = tw_image_symbol(image, "_PyRuntime");

	for (size_t i = 0; state && i < ARRAY_SIZE(tw_pythons); i++) {
		if (!tw_image_symbol(image, tw_pythons[i].new_symbol))
			continue;
		image->interpreter_version = &tw_pythons[i];
		image->interpreter_state = state->start;
		return !tw_pythons[i].is_unknown;
	}
	return false;
}

static unsigned long tw_python_offset(const struct tw_subject *subject,
				      const struct tw_python *python, unsigned long state,
				      short offset)
{
	return python->describes_itself ? tw_subject_word(subject, state + offset) : offset;
}

/* The subject's PyThreadState; or 0. */
static unsigned long tw_python_thread(const struct tw_subject *subject,
				      const struct tw_python *python, unsigned long state)
{
	unsigned long threads = tw_python_offset(subject, python, state, python->first_thread);
	unsigned long interpreter =
		tw_subject_word(subject, state + tw_python_offset(subject, python, state,
								  python->first_interpreter));
	const struct pid *id = READ_ONCE(subject->task->thread_pid);
	int left = TW_PYTHON_THREADS_MAX;

	while (id && interpreter && left-- > 0) {
		for (unsigned long thread = tw_subject_word(subject, interpreter + threads);
		     thread && left-- > 0;
		     thread = tw_subject_word(subject, thread + TW_PY_THREAD_NEXT)) {
			if (tw_subject_word(subject, thread + python->thread_id) ==
			    id->numbers[id->level].nr)
				return thread;
			if (!tw_charge(subject->context, 2 * TW_PYTHON_STEPS_PER_READ))
				return 0;
		}
		interpreter = tw_subject_word(
			subject, interpreter + tw_python_offset(subject, python, state,
								python->next_interpreter));
	}
	return 0;
}

static char *tw_put_utf8(char *to, u32 code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*to++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
	while (more--)
		*to++ = (char)(0x80 | (code >> 6 * more & 63));
	return to;
}

/* As much as fits. Returns the end of the copy, after its NUL; or NULL. */
static char *tw_python_string(const struct tw_subject *subject, const struct tw_python *python,
			      unsigned long string, char *to, size_t size)
{
	unsigned long length = tw_subject_word(subject, string + TW_PY_SIZE);
	unsigned long state = tw_subject_word(subject, string + TW_PY_STRING_STATE);
	unsigned int width = state >> 2 & 7;
	const char *end = to + size - 5;

	if (!(state & BIT(5)) || !is_power_of_2(width))
		return NULL;
	if (state & BIT(6)) {
		length = min_t(size_t, length, size - 1);
		to[length] = '\0';
		return tw_subject_read(subject, to, string + python->ascii_size, length) ?
			       to + strlen(to) + 1 :
			       NULL;
	}
	for (unsigned long i = 0; i < length && to < end; i++) {
		u32 code = 0;

		if (!tw_subject_read(subject, &code, string + python->compact_size + i * width,
				     width))
			return NULL;
		to = tw_put_utf8(to, code && code < 0x110000 ? code : '?');
	}
	*to = '\0';
	return to + 1;
}

/* An entry of the table has its top bit set, a form and a length. Forms 13 and 14 go on with a change of line. */
struct tw_python_lines {
	long line, units_left;
	unsigned long change;
	int shift; /* in the change; below 0 if none is being read */
};

/* Returns whether the line has been found. */
static bool tw_python_take_line_byte(struct tw_python_lines *lines, u8 byte)
{
	unsigned int form = byte >> 3 & 15;

	if (byte & 0x80) {
		if (lines->units_left < 0)
			return true;
		lines->units_left -= (byte & 7) + 1;
		lines->line += form >= 10 && form <= 12 ? form - 10 : 0;
		lines->change = 0;
		lines->shift = form == 13 || form == 14 ? 0 : -1;
	} else if (lines->shift >= 0 && lines->shift < 32) {
		lines->change |= (unsigned long)(byte & 63) << lines->shift;
		lines->shift = byte & 64 ? lines->shift + 6 : -1;
		if (lines->shift < 0)
			lines->line +=
				lines->change & 1 ? -(lines->change >> 1) : lines->change >> 1;
	}
	return false;
}

/* Of the instruction at @unit; or -1. */
static long tw_python_line(const struct tw_subject *subject, unsigned long table, long first_line,
			   long unit)
{
	struct tw_python_lines lines = { .line = first_line, .units_left = unit, .shift = -1 };
	size_t size = min_t(size_t, tw_subject_word(subject, table + TW_PY_SIZE),
			    TW_PYTHON_LINE_TABLE_MAX);
	u8 bytes[64];

	for (size_t done = 0; done < size; done += sizeof(bytes)) {
		size_t count = min(size - done, sizeof(bytes));

		if (!tw_subject_read(subject, bytes, table + TW_PY_BYTES_DATA + done, count) ||
		    !tw_charge(subject->context, TW_PYTHON_STEPS_PER_READ + 24 * sizeof(bytes)))
			return -1;
		for (size_t i = 0; i < count; i++)
			if (tw_python_take_line_byte(&lines, bytes[i]))
				return lines.line;
	}
	return lines.line;
}

static unsigned long tw_word_in(const void *copy, int offset)
{
	return *(const tw_word *)(copy + offset);
}

/* Its number in the store; or 0. A code object's address may be used again, so the key has more of it. */
static unsigned long tw_python_name_frame(const struct tw_subject *subject,
					  const struct tw_python *python, unsigned long code,
					  unsigned long instruction)
{
	struct tw_script_name *name = (void *)tw_cpu_of(subject->context)->scratch;
	u64 copy[TW_PY_CODE_SIZE / 8];
	struct tw_stored *stored;
	long first_line;
	char *end;
	u32 hash;

	BUILD_BUG_ON(sizeof(*name) + TW_PYTHON_NAME_SIZE + TW_PYTHON_FILE_SIZE >
		     TW_FORMAT_MEMORY_MAX);
	if (!tw_subject_read(subject, copy, code, sizeof(copy)))
		return 0;
	first_line = (int)tw_word_in(copy, python->code_first_line);
	*name = (struct tw_script_name){ .key = { (u64)subject->task->tgid << 32 | (u32)first_line,
						  instruction, tw_word_in(copy, TW_PY_CODE_NAME),
						  tw_word_in(copy, TW_PY_CODE_FILE),
						  tw_word_in(copy, TW_PY_CODE_LINES) } };
	hash = tw_store_hash(name->key, sizeof(name->key));
	stored = tw_store_find(TW_STORED_SCRIPT_FRAME, name->key, sizeof(name->key), hash);
	if (stored)
		return stored->number;
	name->line = tw_python_line(subject, tw_word_in(copy, TW_PY_CODE_LINES), first_line,
				    (long)(instruction - code - python->code_instructions) >> 1);
	end = tw_python_string(subject, python, tw_word_in(copy, TW_PY_CODE_NAME), name->text,
			       TW_PYTHON_NAME_SIZE);
	if (end)
		end = tw_python_string(subject, python, tw_word_in(copy, TW_PY_CODE_FILE), end,
				       TW_PYTHON_FILE_SIZE);
	if (end && name->line >= 0)
		stored = tw_store_add(subject->context, TW_STORED_SCRIPT_FRAME, name,
				      end - (char *)name, hash);
	return stored ? stored->number : 0;
}

static void tw_python_end_call(struct tw_script_frames *frames, unsigned int *placed,
			       unsigned long stack_address)
{
	while (*placed < frames->count)
		frames->items[(*placed)++].stack_address = stack_address;
}

static void tw_python_list_frames(const struct tw_subject *subject, const void *version,
				  unsigned long state, struct tw_script_frames *frames)
{
	const struct tw_python *python = version;
	unsigned long thread = tw_python_thread(subject, python, state);
	unsigned long link = thread ? tw_subject_word(subject, thread + python->thread_frame) : 0;
	unsigned long frame = link;
	u8 copy[TW_PY_FRAME_SIZE];
	unsigned int placed = 0;

	if (link && python->link_frame >= 0)
		frame = tw_subject_word(subject, link + python->link_frame);
	for (unsigned int left = 2 * frames->limit; frame && left && frames->count < frames->limit;
	     left--, frame = tw_word_in(copy, python->frame_previous)) {
		if (!tw_charge(subject->context, 4 * TW_PYTHON_STEPS_PER_READ) ||
		    !tw_subject_read(subject, copy, frame, sizeof(copy)))
			break;
		if (python->frame_owner && copy[python->frame_owner] == TW_PY_OWNED_BY_C_STACK) {
			tw_python_end_call(frames, &placed, frame);
			continue;
		}
		frames->items[frames->count++].number =
			tw_python_name_frame(subject, python, tw_word_in(copy, python->frame_code),
					     tw_word_in(copy, TW_PY_FRAME_INSTRUCTION));
		if (python->frame_is_entry && copy[python->frame_is_entry]) {
			tw_python_end_call(frames, &placed, link);
			link = tw_subject_word(subject, link + python->link_previous);
		}
	}
	/* The list was cut inside a call. */
	tw_python_end_call(frames, &placed, placed ? frames->items[placed - 1].stack_address : 0);
}

static const struct tw_interpreter tw_python_interpreter = {
	.recognise = tw_python_recognise,
	.list_frames = tw_python_list_frames,
};
