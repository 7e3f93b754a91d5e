// SPDX-License-Identifier: GPL-2.0-or-later
#include "quoting.h"

#include <linux/kernel.h>
#include <linux/string.h>

#include "script/memory.h"
#include "shared/escape.h"

#define TW_PIECE 64
#define TW_CHARACTER_MAX 4
#define TW_CUT_MARK "\"..."

/* A NUL is charged as any other control character, though it is written shorter. */
struct tw_quoting {
	char *text;
	long room, length;
	long charge, whole_charge,
		cut_charge; /* so far; and the most in a text that is whole, or cut */
	long cut; /* the longest length so far that may be a cut text's */
};

static void tw_quoting_put(struct tw_quoting *quoting, const char *bytes, long count)
{
	for (long i = 0; i < count; i++, quoting->length++)
		if (quoting->length < quoting->room)
			quoting->text[quoting->length] = bytes[i];
}

static struct tw_quoting tw_quoting_start(char *to, long room, long limit, bool is_early)
{
	long most = limit > 0 && limit < MAXSTRINGLEN ? max(limit, 5L) : MAXSTRINGLEN - 1;
	struct tw_quoting quoting = { .text = to,
				      .room = room,
				      .whole_charge = most - 2 - 2 * is_early,
				      .cut_charge = most - 5,
				      .cut = 1 };

	tw_quoting_put(&quoting, "\"", 1);
	return quoting;
}

/* Returns false once the text is full. */
static bool tw_quoting_add(struct tw_quoting *quoting, const char *escape, long length, long charge)
{
	quoting->charge += charge;
	if (quoting->charge > quoting->whole_charge)
		return false;
	tw_quoting_put(quoting, escape, length);
	if (quoting->charge <= quoting->cut_charge)
		quoting->cut = quoting->length;
	return true;
}

static void tw_quoting_finish(struct tw_quoting *quoting, bool is_cut)
{
	if (is_cut)
		quoting->length = quoting->cut;
	tw_quoting_put(quoting, TW_CUT_MARK, is_cut ? strlen(TW_CUT_MARK) : 1);
	quoting->text[min(quoting->length, quoting->room)] = '\0';
}

/* Takes one character from the @size bytes. Returns how many that was, or 0 if it does not fit. */
static int tw_quoting_take(struct tw_quoting *quoting, const u8 *bytes, long size)
{
	char escape[TW_ESCAPE_MAX];
	u32 code;
	int taken = tw_decode_utf8(bytes, size, &code);
	long charge = taken ? tw_escape_unicode(escape, code) : tw_escape_byte(escape, *bytes, '"');

	return tw_quoting_add(quoting, escape, *bytes ? charge : 2, charge) ? taken ?: 1 : 0;
}

/* An aligned piece stays inside its page. */
static long tw_read_piece(u8 *to, const struct tw_quotation *what, long offset)
{
	long address = what->address + offset;
	long size = min(what->count - offset, TW_PIECE - (address & (TW_PIECE - 1)));

	return (what->flags & TW_QUOTE_USER ? tw_copy_user(to, address, size) :
					      tw_copy_kernel(to, address, size)) ?
		       size :
		       0;
}

bool tw_quote(char *to, long room, const struct tw_quotation *what)
{
	struct tw_quoting quoting =
		tw_quoting_start(to, room, what->limit, what->flags & TW_QUOTE_EARLY);
	bool is_buffer = what->flags & TW_QUOTE_BUFFER, is_cut = false;
	u8 window[TW_PIECE + TW_CHARACTER_MAX], *at = window;
	long held = 0, read = 0;

	for (int taken = 1; taken; at += taken, held -= taken) {
		if (held < TW_CHARACTER_MAX && read < what->count &&
		    (is_buffer || !memchr(at, 0, held))) {
			long more;

			at = memmove(window, at, held);
			more = tw_read_piece(window + held, what, read);
			if (!more)
				return false;
			read += more;
			held += more;
		}
		if (!held || (!*at && !is_buffer))
			break;
		taken = tw_quoting_take(&quoting, at, held);
		is_cut = !taken && *at;
	}
	tw_quoting_finish(&quoting, is_cut);
	return true;
}

void tw_quote_bytes(char *to, long room, const void *bytes, long count)
{
	struct tw_quoting quoting = tw_quoting_start(to, room, 0, false);
	long done = 0;

	for (int taken = 1; taken && done < count; done += taken)
		taken = tw_quoting_take(&quoting, bytes + done, count - done);
	tw_quoting_finish(&quoting, done < count);
}

/* 0 at the string's end, or after an error. */
static u32 tw_wide_next(struct tw_context *c, long *address, long unit, bool is_users)
{
	u32 code = 0;

	for (int half = 0; half < 2; half++) {
		u32 next = is_users ? tw_read_user(c, *address, unit) :
				      tw_read_kernel(c, *address, unit);

		*address += unit;
		if (half && (next & 0xfc00) == 0xdc00)
			code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
		else if (!half)
			code = next;
		if (unit != 2 || (code & ~0x3ffU) != 0xd800)
			break;
	}
	if (code > 0x10ffff || (code & ~0x7ffU) == 0xd800)
		tw_error(c, "invalid UTF-%ld character 0x%x", 8 * unit, code);
	return c->last_error ? 0 : code;
}

void tw_wide_string(struct tw_context *c, char *to, long address, long unit, bool is_users,
		    bool quote)
{
	struct tw_quoting quoting = tw_quoting_start(to, MAXSTRINGLEN - 1, 0, false);
	long length = 0;
	u32 code;

	while ((code = tw_wide_next(c, &address, unit, is_users))) {
		long more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
		char escape[TW_ESCAPE_MAX];
		long size =
			more ? tw_escape_unicode(escape, code) : tw_escape_byte(escape, code, '"');

		if (quote ? !tw_quoting_add(&quoting, escape, size, size) :
			    length + more + 1 >= MAXSTRINGLEN)
			break;
		if (quote)
			continue;
		to[length++] = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
		while (more--)
			to[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
	}
	if (quote)
		tw_quoting_finish(&quoting, code);
	else
		to[length] = '\0';
}
