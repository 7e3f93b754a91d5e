// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/syscall/table.h"

#include <assert.h>

static const struct syscall table[] = {
#define TW_SYSCALL(name, x86_64, arm64, i386, ...) \
	{ #name,                                   \
	  { [SYSCALLS_NONE] = -1,                  \
	    [SYSCALLS_X86_64] = (x86_64),          \
	    [SYSCALLS_ARM64] = (arm64),            \
	    [SYSCALLS_I386] = (i386) },            \
	  __VA_ARGS__ },
#include "runtime/shared/syscall_table.def"
};

#define KIND_NAME(kind, storage) #kind,

static enum tw_syscall_kind kind_named(const char *name)
{
	static const char *const names[] = { "", TW_SYSCALL_KINDS(KIND_NAME) };
	enum tw_syscall_kind kind = TW_KIND_int;

	while (kind < TW_KIND_COUNT && !streq(names[kind], name))
		kind++;
	assert(kind < TW_KIND_COUNT);
	return kind;
}

const struct syscall *syscall_at(size_t index)
{
	return index < ARRAY_SIZE(table) ? &table[index] : NULL;
}

const struct syscall *syscall_of_function(const char *name, const struct arch *arch)
{
	if (!starts_with(name, "sys_") && !starts_with(name, "SyS_"))
		return NULL;
	for (const struct syscall *call = table; call < table + ARRAY_SIZE(table); call++)
		if (streq(call->name, name + strlen("sys_")) && syscall_exists(call, arch))
			return call;
	return NULL;
}

struct syscall_arguments syscall_arguments(struct arena *arena, const struct syscall *call)
{
	struct strings words = strings_split(arena, call->arguments, " ");
	struct syscall_arguments arguments = {};

	vec_for_each(word, &words) {
		const char *parameter = strchr(word, '='), *kind = strchr(word, ':'),
			   *storage = strchr(word, '/');
		struct syscall_argument argument = { .variable = arena_strndup(
							     arena, word, strcspn(word, "=:/")) };

		argument.parameter = parameter ? arena_strndup(arena, parameter + 1,
							       strcspn(parameter + 1, ":/")) :
						 argument.variable;
		argument.kind =
			kind ? kind_named(arena_strndup(arena, kind + 1, strcspn(kind + 1, "/"))) :
			       TW_KIND_int;
		argument.storage =
			tw_kind_storage(storage ? kind_named(storage + 1) : argument.kind);
		vec_push(arena, &arguments, argument);
	}
	return arguments;
}

int syscall_number(const struct syscall *call, const struct arch *arch)
{
	return call->numbers[arch->syscalls];
}

int syscall_number32(const struct syscall *call, const struct arch *arch)
{
	return call->numbers[arch->compat_syscalls];
}

int syscall_socket_call(const struct syscall *call, const struct arch *arch)
{
	static const char *const names[] = {
		"socket",      "bind",	      "connect",    "listen",	  "accept",
		"getsockname", "getpeername", "socketpair", "send",	  "recv",
		"sendto",      "recvfrom",    "shutdown",   "setsockopt", "getsockopt",
		"sendmsg",     "recvmsg",     "accept4",    "recvmmsg",	  "sendmmsg",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names) && arch->has_socketcall; i++)
		if (streq(names[i], call->name))
			return (int)i + 1;
	return 0;
}

int syscall_ipc_call(const struct syscall *call, const struct arch *arch)
{
	static const char *const names[] = {
		[1] = "semop", "semget", "semctl",	 "semtimedop", [11] = "msgsnd", "msgrcv",
		"msgget",      "msgctl", [21] = "shmat", "shmdt",      "shmget",	"shmctl",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names) && arch->has_socketcall; i++)
		if (names[i] && streq(names[i], call->name))
			return (int)i;
	return 0;
}
