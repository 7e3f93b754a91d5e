// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context, in the calling task. */
#include "text.h"

#include <linux/compat.h>
#include <linux/fcntl.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/un.h>

#include "script/memory.h"
#include "constants.h"
#include "shared/escape.h"

#define TW_BUFFER_SHOWN 50
#define TW_STRINGS_COUNTED 4096

struct tw_text {
	char *at, *end; /* the NUL can go at @end */
};

static struct tw_text tw_text_in(char *to)
{
	*to = '\0';
	return (struct tw_text){ .at = to, .end = to + MAXSTRINGLEN - 1 };
}

static __printf(2, 3) void tw_text_add(struct tw_text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text->at += vscnprintf(text->at, text->end - text->at + 1, format, args);
	va_end(args);
}

static void tw_text_put(struct tw_text *text, const char *piece)
{
	while (*piece && text->at < text->end)
		*text->at++ = *piece++;
	*text->at = '\0';
}

static void tw_text_escape(struct tw_text *text, unsigned char byte)
{
	char escaped[TW_ESCAPE_MAX + 1];

	escaped[tw_escape_byte(escaped, byte, '"')] = '\0';
	tw_text_put(text, escaped);
}

/* A negative @length: up to the NUL. Text that is cut is followed by "...". */
static void tw_text_user(struct tw_text *text, ulong address, long length, const char *quote)
{
	long limit = length < 0 ? LONG_MAX : min_t(long, length, TW_BUFFER_SHOWN), done = 0;
	char *start = text->at, piece[64];

	tw_text_put(text, quote);
	/* Leave room for an escape, a quote and the dots. */
	for (; done < limit && text->end - text->at >= 8; done++) {
		unsigned int offset = (address + done) % sizeof(piece);

		if ((!done || !offset) &&
		    !tw_copy_user(piece + offset, address + done, sizeof(piece) - offset)) {
			text->at = start;
			return tw_text_add(text, "0x%lx", address);
		}
		if (length < 0 && !piece[offset])
			return tw_text_put(text, quote);
		tw_text_escape(text, piece[offset]);
	}
	tw_text_put(text, quote);
	if (done != length)
		tw_text_put(text, "...");
}

int tw_user_word_size(void)
{
	return in_compat_syscall() ? 4 : 8;
}

/* Reads signed words; a @size of 0 is the process's long. */
static bool tw_user_words(long *words, ulong address, int count, int size)
{
	size = size ?: tw_user_word_size();
	for (int i = 0; i < count; i++) {
		words[i] = 0;
		if (!tw_copy_user(&words[i], address + i * size, size))
			return false;
		words[i] = sign_extend64(words[i], 8 * size - 1);
	}
	return true;
}

static bool tw_user_pointer(ulong *pointer, ulong array, long index)
{
	int size = tw_user_word_size();

	*pointer = 0;
	return tw_copy_user(pointer, array + index * size, size);
}

static bool tw_text_argv(struct tw_text *text, ulong address)
{
	ulong string;

	if (!tw_user_pointer(&string, address, 0))
		return false;
	tw_text_put(text, "[");
	for (long i = 0; text->at < text->end; i++) {
		bool readable = tw_user_pointer(&string, address, i);

		if (readable && !string)
			break;
		tw_text_put(text, i ? ", " : "");
		if (!readable) {
			tw_text_put(text, "...");
			break;
		}
		tw_text_user(text, string, -1, "\"");
	}
	tw_text_put(text, "]");
	return true;
}

static bool tw_text_envp(struct tw_text *text, ulong address)
{
	ulong string;

	for (long count = 0; count < TW_STRINGS_COUNTED && tw_user_pointer(&string, address, count);
	     count++) {
		if (!string) {
			tw_text_add(text, "[/* %ld var%s */]", count, count == 1 ? "" : "s");
			return true;
		}
	}
	return false;
}

static bool tw_text_times(struct tw_text *text, ulong address, int count, int size, int digits)
{
	long words[4];

	if (!tw_user_words(words, address, 2 * count, size))
		return false;
	for (int i = 0; i < count; i++)
		tw_text_add(text, "%s%ld.%0*ld", i ? "," : "[", words[2 * i], digits,
			    words[2 * i + 1]);
	tw_text_put(text, "]");
	return true;
}

static bool tw_text_limits(struct tw_text *text, ulong address, int size)
{
	long words[2];

	if (!tw_user_words(words, address, 2, size))
		return false;
	tw_text_add(text, "[%ld,%ld]", words[0], words[1]);
	return true;
}

/* Names what it can, and gives the rest in hexadecimal, or in decimal if that is all there is to an enumeration. */
static void tw_text_constants(struct tw_text *text, enum tw_syscall_kind kind, long value)
{
	const struct tw_constant *constant = tw_syscall_constants[kind];
	ulong rest = tw_kind_storage(kind) == TW_AS_INT ? (u32)value : value;
	const char *separator = "";

	for (; constant && constant->name; constant++) {
		/* Bits are used up by their first match. */
		if (((u32)value & constant->mask) != constant->value ||
		    (rest & constant->mask) != constant->value)
			continue;
		tw_text_put(text, separator);
		tw_text_put(text, constant->name);
		rest &= ~(ulong)constant->mask;
		separator = "|";
	}
	if (*separator && !rest)
		return;
	if (kind == TW_KIND_dirfd || kind == TW_KIND_protocol || kind == TW_KIND_ipc_key)
		tw_text_add(text, "%ld", value);
	else if (kind == TW_KIND_file_mode || kind == TW_KIND_ipc_flags)
		tw_text_add(text, "%s%#lo", separator, rest);
	else
		tw_text_add(text, "%s0x%lx", separator, rest);
}

static void tw_text_signals(struct tw_text *text, u64 set)
{
	tw_text_put(text, set ? "[" : "[EMPTY");
	for (; set; set &= set - 1) {
		tw_text_constants(text, TW_KIND_signal, __ffs64(set) + 1);
		tw_text_put(text, set & (set - 1) ? "|" : "");
	}
	tw_text_put(text, "]");
}

static bool tw_text_sigset(struct tw_text *text, ulong address)
{
	u64 set;

	if (!tw_copy_user(&set, address, sizeof(set)))
		return false;
	tw_text_signals(text, set);
	return true;
}

/* The structure has a handler, flags and a restorer, each a word of the process, and then a mask. */
static bool tw_text_sigaction(struct tw_text *text, ulong address)
{
	ulong handler, flags, restorer;
	u64 mask;

	if (!tw_user_pointer(&handler, address, 0) || !tw_user_pointer(&flags, address, 1) ||
	    !tw_user_pointer(&restorer, address, 2) ||
	    !tw_copy_user(&mask, address + 3 * tw_user_word_size(), sizeof(mask)))
		return false;
	if (handler <= 1) {
		tw_text_put(text, handler ? "{SIG_IGN}" : "{SIG_DFL}");
		return true;
	}
	tw_text_add(text, "{0x%lx, ", handler);
	tw_text_constants(text, TW_KIND_sigaction, (u32)flags);
	tw_text_add(text, ", 0x%lx, ", restorer);
	tw_text_signals(text, mask);
	tw_text_put(text, "}");
	return true;
}

union tw_sockaddr {
	sa_family_t family;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_un un;
};

static bool tw_sockaddr_read(union tw_sockaddr *address, const ulong *argument)
{
	int length = argument[1];

	memset(address, 0, sizeof(*address));
	return length >= (int)sizeof(address->family) &&
	       tw_copy_user(address, argument[0], min_t(int, length, sizeof(*address)));
}

static void tw_text_address_part(struct tw_text *text, const union tw_sockaddr *address, long part)
{
	bool is_4 = address->family == AF_INET, is_6 = address->family == AF_INET6;

	if (part == 0)
		tw_text_constants(text, TW_KIND_family, address->family);
	else if (part == 1 && is_4)
		tw_text_add(text, "%pI4", &address->in.sin_addr);
	else if (part == 1 && is_6)
		tw_text_add(text, "%pI6", &address->in6.sin6_addr);
	else if (part == 2 && (is_4 || is_6))
		tw_text_add(text, "%d", ntohs(address->in.sin_port));
	else if (part == 3 && is_6)
		tw_text_add(text, "%u", ntohl(address->in6.sin6_flowinfo));
	else if (part == 4 && is_6)
		tw_text_add(text, "%u", address->in6.sin6_scope_id);
}

static bool tw_text_sockaddr(struct tw_text *text, const ulong *argument)
{
	union tw_sockaddr address;
	int parts;

	if (!tw_sockaddr_read(&address, argument))
		return false;
	parts = address.family == AF_INET ? 3 : address.family == AF_INET6 ? 5 : 1;
	for (int part = 0; part < parts; part++) {
		tw_text_put(text, part ? ", " : "{");
		tw_text_address_part(text, &address, part);
	}
	if (address.family == AF_UNIX) {
		const char *path = address.un.sun_path;

		tw_text_put(text, !path[0] && path[1] ? ", @" : ", ");
		for (int i = !path[0]; i < UNIX_PATH_MAX && path[i]; i++)
			tw_text_escape(text, path[i]);
	}
	tw_text_put(text, "}");
	return true;
}

static bool tw_text_pointed_to(struct tw_text *text, enum tw_syscall_kind kind,
			       const ulong *argument)
{
	switch (kind) {
	case TW_KIND_string:
		tw_text_user(text, *argument, -1, "\"");
		return true;
	case TW_KIND_buffer:
		tw_text_user(text, *argument, argument[1] & INT_MAX, "\"");
		return true;
	case TW_KIND_argv:
		return tw_text_argv(text, *argument);
	case TW_KIND_envp:
		return tw_text_envp(text, *argument);
	case TW_KIND_sockaddr:
		return tw_text_sockaddr(text, argument);
	case TW_KIND_sigset:
		return tw_text_sigset(text, *argument);
	case TW_KIND_sigaction:
		return tw_text_sigaction(text, *argument);
	case TW_KIND_timespec:
	case TW_KIND_timespecs:
		return tw_text_times(text, *argument, 1 + (kind == TW_KIND_timespecs), 0, 9);
	case TW_KIND_timespec64:
	case TW_KIND_timespecs64:
		return tw_text_times(text, *argument, 1 + (kind == TW_KIND_timespecs64), 8, 9);
	case TW_KIND_timeval:
	case TW_KIND_timevals:
		return tw_text_times(text, *argument, 1 + (kind == TW_KIND_timevals), 0, 6);
	case TW_KIND_limits:
	case TW_KIND_limits64:
		return tw_text_limits(text, *argument, kind == TW_KIND_limits ? 0 : 8);
	default:
		return false;
	}
}

/* Some kinds also look at the arguments beside this one. */
static void tw_text_argument(struct tw_text *text, enum tw_syscall_kind kind, const ulong *argument)
{
	enum tw_syscall_storage storage = tw_kind_storage(kind);

	long value = storage == TW_AS_INT   ? (s32)*argument :
		     storage == TW_AS_UINT  ? (u32)*argument :
		     storage == TW_AS_SHORT ? (s16)*argument :
					      (long)*argument;

	/* These constants have their meaning only for some values of an earlier argument. */
	if ((kind == TW_KIND_socket_option && (int)argument[-1] != SOL_SOCKET) ||
	    (kind == TW_KIND_protocol && (int)argument[-2] != AF_INET &&
	     (int)argument[-2] != AF_INET6))
		kind = TW_KIND_int;
	if (storage == TW_AS_POINTER) {
		if (!tw_text_pointed_to(text, kind, argument))
			tw_text_add(text, "0x%lx", value);
	} else if (kind >= TW_KIND_bits || kind == TW_KIND_hex) {
		tw_text_constants(text, kind, value);
	} else if (kind == TW_KIND_octal || kind == TW_KIND_new_mode) {
		tw_text_add(text, "%#lo", value);
	} else {
		tw_text_add(text, storage == TW_AS_ULONG ? "%lu" : "%ld", value);
	}
}

void tw_syscall_argstr(struct tw_context *c, char *to)
{
	struct tw_text text = tw_text_in(to);

	for (int i = 0; i < TW_SYSCALL_ARGS; i++) {
		enum tw_syscall_kind kind = tw_syscall_kind(tw_syscall_site(c), i);

		if (kind == TW_KIND_NONE || kind == TW_KIND_padding ||
		    (kind == TW_KIND_new_mode && !(c->args[i - 1] & (O_CREAT | __O_TMPFILE))))
			continue;
		tw_text_put(&text, i ? ", " : "");
		tw_text_argument(&text, kind, &c->args[i]);
	}
}

void tw_syscall_text(struct tw_context *c, char *to, long position)
{
	struct tw_text text = tw_text_in(to);

	tw_text_argument(&text, tw_syscall_kind(tw_syscall_site(c), position), &c->args[position]);
}

void tw_syscall_value_text(char *to, enum tw_syscall_kind kind, long value, long beside)
{
	const ulong arguments[] = { beside, beside, value, beside };
	struct tw_text text = tw_text_in(to);

	tw_text_argument(&text, kind, &arguments[2]);
}

void tw_syscall_unquoted(struct tw_context *c, char *to, long position)
{
	struct tw_text text = tw_text_in(to);
	bool is_buffer = tw_syscall_kind(tw_syscall_site(c), position) == TW_KIND_buffer;

	tw_text_user(&text, c->args[position], is_buffer ? c->args[position + 1] & INT_MAX : -1,
		     "");
}

void tw_syscall_address(char *to, long pointer, long length, long part)
{
	struct tw_text text = tw_text_in(to);
	union tw_sockaddr address;

	if (tw_sockaddr_read(&address, (ulong[]){ pointer, length }))
		tw_text_address_part(&text, &address, part);
}

long tw_syscall_word(struct tw_context *c, long position, long index, long size)
{
	long words[2];

	return index < ARRAY_SIZE(words) &&
			       tw_user_words(words, c->args[position], index + 1, size) ?
		       words[index] :
		       0;
}
