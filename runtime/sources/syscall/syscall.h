/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls: one callback on sys_enter and one on sys_exit, and a table by number. */
#ifndef TW_SOURCES_SYSCALL_SYSCALL_H
#define TW_SOURCES_SYSCALL_SYSCALL_H

#include "script/descriptor.h"
#include "script/text.h"
#include "shared/syscall_kind.h"

struct tw_syscall_site {
	struct tw_site site;
	char name[32];
	short number, number32; /* for 64-bit and 32-bit processes, or -1 */
	short socket_call; /* its number in 32-bit x86's socketcall(), or 0 */
	short ipc_call; /* likewise, in ipc() */
	_Bool is_return;
	_Bool forks; /* a new task returns from it too, with 0 */
	unsigned long kinds; /* a byte for each argument, the first lowest */
	unsigned int storages; /* likewise, four bits each */
};

extern const struct tw_source tw_syscall_source;

tw_inline const struct tw_syscall_site *tw_syscall_site(const struct tw_context *c)
{
	return (const struct tw_syscall_site *)c->args[TW_SYSCALL_SITE];
}

tw_inline enum tw_syscall_kind tw_syscall_kind(const struct tw_syscall_site *site, long position)
{
	return (site->kinds >> 8 * position) & 0xff;
}

tw_inline enum tw_syscall_storage tw_syscall_storage(const struct tw_syscall_site *site,
						     long position)
{
	return (site->storages >> 4 * position) & 0xf;
}

tw_inline void tw_syscall_name(const struct tw_context *c, char *to)
{
	if ((unsigned long)MAXSTRINGLEN >= sizeof(tw_syscall_site(c)->name))
		tw_string_copy(to, tw_syscall_site(c)->name);
	else
		tw_string_set(to, tw_syscall_site(c)->name);
}

tw_inline const char *tw_syscall_name_lasting(const struct tw_context *c)
{
	return tw_syscall_site(c)->name;
}

/* An argument, or with TW_SYSCALL_RESULT the result. Guru mode can change them. */
tw_inline long tw_syscall_value(const struct tw_context *c, long position)
{
	return (long)c->args[position];
}

long tw_syscall_value_set(struct tw_context *c, long position, long value);

long tw_syscall_is_32_bit(struct tw_context *c);
long tw_syscall_registers(struct tw_context *c);

#endif
