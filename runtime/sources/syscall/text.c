// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context, in the calling task. */
#include "text.h"

#include <linux/compat.h>
#include <linux/fcntl.h>
#include <linux/socket.h>

#include "addresses.h"
#include "constants.h"
#include "layouts.h"
#include "lib/quoting.h"
#include "script/memory.h"
#include "structures.h"

#define TW_BUFFER_SHOWN 50

static struct tw_text tw_text_in(char *to)
{
	*to = '\0';
	return (struct tw_text){ .at = to, .end = to + MAXSTRINGLEN - 1 };
}

int tw_user_word_size(void)
{
	return in_compat_syscall() ? 4 : 8;
}

static bool tw_text_quoted(struct tw_text *text, struct tw_quotation what)
{
	what.flags |= TW_QUOTE_USER;
	if (!tw_quote(text->at, text->end - text->at, &what))
		return false;
	text->at += strlen(text->at);
	return true;
}

static bool tw_text_string(struct tw_text *text, ulong address, long most)
{
	return tw_text_quoted(text, (struct tw_quotation){ .address = address, .count = most });
}

/* Only an int of it counts, and one that makes no sense is as good as endless. */
static long tw_buffer_length(ulong length)
{
	return (int)length > 0 || !length ? (int)length : INT_MAX;
}

/* An extended attribute's: bytes in hexadecimal unless they are printable, less a string's NUL. */
static bool tw_text_value(struct tw_text *text, ulong address, ulong size)
{
	u8 bytes[TW_BUFFER_SHOWN];
	size_t count = min(size, sizeof(bytes));

	if (!count || !tw_copy_user(bytes, address, count))
		return false;
	count -= count == size && strnlen(bytes, count) == size - 1;
	tw_text_put(text, "\"");
	for (size_t i = 0; i < count; i++)
		tw_text_add(text, bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\x%02x", bytes[i]);
	tw_text_put(text, "\"");
	return true;
}

static void tw_text_strings(struct tw_text *text, ulong array)
{
	int size = tw_user_word_size();

	tw_text_put(text, "[");
	for (ulong at = array; array && text->at < text->end; at += size) {
		ulong string = 0;
		bool is_readable = tw_copy_user(&string, at, size);

		if (is_readable && !string)
			break;
		tw_text_put(text, at == array ? "" : ", ");
		if (!is_readable || !tw_text_string(text, string, LONG_MAX))
			tw_text_add(text, "0x%lx", is_readable ? string : at);
		if (!is_readable)
			break;
	}
	tw_text_put(text, "]");
}

/* Returns false if only its address can be shown. A length is the next argument. */
static bool tw_text_pointed_to(struct tw_text *text, enum tw_syscall_kind kind,
			       const ulong *argument)
{
	switch (kind) {
	case TW_KIND_string:
		return tw_text_string(text, *argument, LONG_MAX);
	case TW_KIND_name:
		return tw_text_string(text, *argument, tw_buffer_length(argument[1]));
	case TW_KIND_buffer:
		return *argument &&
		       tw_text_quoted(text,
				      (struct tw_quotation){ .address = *argument,
							     .count = tw_buffer_length(argument[1]),
							     .limit = TW_BUFFER_SHOWN,
							     .flags = TW_QUOTE_BUFFER });
	case TW_KIND_value:
		return tw_text_value(text, *argument, argument[1]);
	case TW_KIND_argv:
	case TW_KIND_envp:
		tw_text_strings(text, *argument);
		return true;
	case TW_KIND_sockaddr:
		tw_text_address(text, *argument, argument[1]);
		return true;
	case TW_KIND_result:
		tw_text_add(text, "[0x%lx]", *argument);
		return true;
	default:
		break;
	}
	if (kind < TW_KIND_buffer || kind == TW_KIND_record ||
	    (!*argument && kind == TW_KIND_stack))
		return false;
	if (!*argument)
		tw_text_put(text, "NULL");
	else if (!tw_text_structure(text, kind, *argument))
		tw_text_add(text, kind == TW_KIND_pipe ? "[0, 0]" : "0x%lx", *argument);
	return true;
}

/* Some kinds also look at the arguments beside this one. */
static void tw_text_argument(struct tw_text *text, enum tw_syscall_kind kind,
			     enum tw_syscall_storage storage, const ulong *argument)
{
	long value = storage == TW_AS_INT   ? (s32)*argument :
		     storage == TW_AS_UINT  ? (u32)*argument :
		     storage == TW_AS_SHORT ? (s16)*argument :
					      (long)*argument;

	/* These constants have their meaning only for some values of an earlier argument. */
	if (kind == TW_KIND_socket_option && (int)argument[-1] != SOL_SOCKET)
		kind = TW_KIND_hex;
	if (kind == TW_KIND_protocol && (int)argument[-2] != AF_INET &&
	    (int)argument[-2] != AF_INET6)
		kind = TW_KIND_int;
	if (kind == TW_KIND_zero) {
		tw_text_put(text, "0x0");
	} else if (tw_kind_storage(kind) == TW_AS_POINTER) {
		if (!tw_text_pointed_to(text, kind, argument))
			tw_text_add(text, "0x%lx", value);
	} else if (kind >= TW_KIND_bits || kind == TW_KIND_hex || kind == TW_KIND_wide_hex) {
		tw_text_constants(text, kind,
				  storage == TW_AS_INT || kind == TW_KIND_mremap ||
						  kind == TW_KIND_pkey ?
					  (u32)value :
					  value);
	} else if (kind == TW_KIND_octal || kind == TW_KIND_new_mode) {
		tw_text_add(text, "0%lo", value);
	} else if (kind == TW_KIND_bare_hex) {
		tw_text_add(text, "%lx", value);
	} else {
		tw_text_add(text, tw_kind_storage(kind) == TW_AS_ULONG ? "%lu" : "%ld",
			    kind == TW_KIND_pages ? value * 4096 :
			    kind == TW_KIND_uint  ? (u32)value :
						    value);
	}
}

/* A mode counts only for a file that is made, and so does all that follows it. */
static bool tw_ends_arguments(enum tw_syscall_kind kind, const ulong *argument)
{
	return kind == TW_KIND_NONE || (kind == TW_KIND_new_mode && !(argument[-1] & O_CREAT)) ||
	       (kind == TW_KIND_signalfd && !(u32)*argument);
}

static enum tw_syscall_storage tw_layout_storage(enum tw_syscall_kind kind)
{
	return kind == TW_KIND_long && in_compat_syscall() ? TW_AS_INT : tw_kind_storage(kind);
}

void tw_syscall_argstr(struct tw_context *c, char *to)
{
	const struct tw_syscall_site *site = tw_syscall_site(c);
	struct tw_text text = tw_text_in(to);
	const unsigned char *layout = NULL;
	const char *separator = "";

	for (int i = 0; i < TW_SYSCALL_ARGS; i++) {
		enum tw_syscall_kind kind = layout ? *layout++ : tw_syscall_kind(site, i);
		bool has_braces = kind == TW_KIND_sigaction || kind == TW_KIND_old_sigaction;

		if (tw_ends_arguments(kind, &c->args[i]))
			break;
		if (kind == TW_KIND_padding || kind == TW_KIND_hidden)
			continue;
		tw_text_put(&text, separator);
		tw_text_put(&text, has_braces ? "{" : "");
		tw_text_argument(&text, kind,
				 layout ? tw_layout_storage(kind) : tw_syscall_storage(site, i),
				 &c->args[i]);
		tw_text_put(&text, has_braces ? "}" : "");
		separator = ", ";
		if (!layout && (kind >= TW_KIND_bits || kind == TW_KIND_sysfs))
			layout = tw_syscall_layout(kind, c->args[i]);
	}
}

void tw_syscall_text(struct tw_context *c, char *to, long position)
{
	const struct tw_syscall_site *site = tw_syscall_site(c);
	struct tw_text text = tw_text_in(to);

	tw_text_argument(&text, tw_syscall_kind(site, position), tw_syscall_storage(site, position),
			 &c->args[position]);
}

void tw_syscall_value_text(char *to, enum tw_syscall_kind kind, long value, long beside)
{
	const ulong arguments[] = { beside, beside, value, beside };
	struct tw_text text = tw_text_in(to);

	tw_text_argument(&text, kind, tw_kind_storage(kind), &arguments[2]);
}

void tw_syscall_unquoted(struct tw_context *c, char *to, long position)
{
	bool has_length = tw_syscall_kind(tw_syscall_site(c), position) != TW_KIND_string;

	if (!tw_copy_user_string(to, c->args[position],
				 has_length ? tw_buffer_length(c->args[position + 1]) : INT_MAX))
		*to = '\0';
}

void tw_syscall_address(char *to, long pointer, long length, long part)
{
	struct tw_text text = tw_text_in(to);

	tw_text_address_part(&text, pointer, length, part);
}

long tw_syscall_word(struct tw_context *c, long position, long index, long size)
{
	long words[2];

	return index < ARRAY_SIZE(words) &&
			       tw_user_words(words, c->args[position], index + 1, size) ?
		       words[index] :
		       0;
}
