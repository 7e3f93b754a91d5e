// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/syscall/aliases.h"

#include "common/strbuf.h"
#include "common/table.h"
#include "probes/syscall/table.h"

/* SystemTap's names for calls of 32-bit processes, each with the alias that it narrows. */
static const struct compat_name {
	const char *prefix, *aliases, *suffix;
} compat_names[] = {
	{ .prefix = "compat_",
	  .aliases =
		  "adjtimex clock_nanosleep execve execveat fadvise64 fadvise64_64 fallocate ftruncate64 futex "
		  "futimesat getitimer lookup_dcookie nanosleep ppoll pselect6 readahead recvmmsg rt_sigprocmask "
		  "select setitimer signalfd truncate64 utime utimensat vmsplice",
	  .suffix = "" },
	{ .prefix = "compat_sys_",
	  .aliases = "msgctl msgrcv msgsnd recvmsg semctl semtimedop sendmsg shmat shmctl utimes",
	  .suffix = "" },
	{ .prefix = "",
	  .aliases = "pipe pwrite rt_sigaction settimeofday sigaction sysctl ustat",
	  .suffix = "32" },
};

static const char macros[] =
	"@define address_variables(address) %( "
	"uaddr_af = _struct_sockaddr_u_sa_family(@address, $addrlen); "
	"uaddr_ip = _struct_sockaddr_u_ip_addr(@address, $addrlen); "
	"uaddr_ip_port = _struct_sockaddr_u_tcp_port(@address, $addrlen); "
	"uaddr_ipv6_flowinfo = _struct_sockaddr_u_ipv6_flowinfo(@address, $addrlen); "
	"uaddr_ipv6_scope_id = _struct_sockaddr_u_ipv6_scope_id(@address, $addrlen) %)\n";

struct writer {
	struct arena *arena;
	const char *root;
	struct strbuf text;
	struct table compat_names; /* by the alias that each narrows */
};

/* One alias of a call, and its .return. */
struct alias {
	const struct syscall *call;
	const char *name;
	const char *name_value; /* an expression */
	const char *suffix; /* of the probe point */
	const char *guard; /* a statement */
};

bool is_syscall_alias_root(const char *name)
{
	return streq(name, "syscall") || streq(name, "nd_syscall") || streq(name, "tp_syscall");
}

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
	return ends_with(text, suffix) ? arena_strndup(arena, text, strlen(text) - strlen(suffix)) :
					 text;
}

/* @epilogue gets what hands the script's changes to the kernel. */
static void add_variables(struct writer *writer, struct strbuf *epilogue,
			  const struct syscall_argument *argument, unsigned position)
{
	struct arena *arena = writer->arena;
	struct strbuf *out = &writer->text;
	const char *variable = argument->variable, *parameter = argument->parameter;
	const char *stem = without_suffix(arena, without_suffix(arena, variable, "_uaddr"), "_str");
	bool is_text = argument->kind == TW_KIND_string || argument->kind == TW_KIND_argv;
	const char *text = is_text && !ends_with(variable, "_uaddr") ?
				   variable :
				   arena_printf(arena, "%s_str", stem);
	const char *number = text != variable ? variable : arena_printf(arena, "%s_uaddr", stem);

	if (streq(variable, "_"))
		return;
	strbuf_printf(out, "%s = $%s; ", number, parameter);
	/* The *at calls have both `oldname`, an address, and `oldname_str`. */
	if (ends_with(variable, "name_str") && !streq(stem, "name"))
		strbuf_printf(out, "%s = $%s; ", stem, parameter);
	if (argument->kind >= TW_KIND_buffer)
		strbuf_printf(out, "%s = @syscall_text(%u); ", text, position);
	if (is_text_kind(argument->kind)) {
		strbuf_printf(out, "%s_unquoted = @syscall_unquoted(%u); ", text, position);
		/* The text may be cut, so it must not go back unchanged. */
		strbuf_printf(
			epilogue,
			"if (@probewrite(%1$s_unquoted) && %1$s_unquoted != @syscall_unquoted(%2$u)) "
			"set_user_string_arg($%3$s, %1$s_unquoted); ",
			text, position, parameter);
	}
	strbuf_printf(epilogue, "if (@probewrite(%s)) $%s = %s; ", number, parameter, number);
}

/* As return_str() takes it: 1 decimal, 2 hexadecimal, 3 octal. */
static int result_format(const char *name)
{
	if (strstr(name, "mmap") || streq(name, "brk") || streq(name, "mremap") ||
	    streq(name, "shmat"))
		return 2;
	return streq(name, "umask") ? 3 : 1;
}

static void add_entry_alias(struct writer *writer, const struct alias *alias)
{
	const struct syscall *call = alias->call;
	struct syscall_arguments arguments = syscall_arguments(writer->arena, call);
	STRBUF(epilogue);

	strbuf_printf(&writer->text, "probe %s.%s = kernel.syscall(\"%s\")%s { %s name = %s; ",
		      writer->root, alias->name, call->name, alias->suffix, alias->guard,
		      alias->name_value);
	vec_for_each(argument, &arguments)
		add_variables(writer, &epilogue, &argument, argument_at);
	strbuf_printf(&writer->text, "argstr = $$argstr; %s }\n", call->code);
	if (epilogue.length && streq(writer->root, "nd_syscall"))
		strbuf_printf(&writer->text, "%%( guru_mode == 1 %%? , { %s } %%)\n",
			      epilogue.data);
}

static void add_return_alias(struct writer *writer, const struct alias *alias)
{
	const char *name = alias->call->name;

	strbuf_printf(
		&writer->text,
		"probe %s.%s.return = kernel.syscall(\"%s\")%s.return { %s name = %s; "
		"retval = $return; retstr = %s }\n",
		writer->root, alias->name, name, alias->suffix, alias->guard, alias->name_value,
		streq(name, "adjtimex") ?
			"_adjtimex_return_str(retval)" :
			arena_printf(writer->arena, "return_str(%d, retval)", result_format(name)));
}

static void add_aliases(struct writer *writer, const struct alias *alias)
{
	add_entry_alias(writer, alias);
	if (syscall_returns(alias->call))
		add_return_alias(writer, alias);
}

static void add_call(struct writer *writer, const struct syscall *call, const struct arch *arch,
		     bool synonyms)
{
	bool is_covered = *call->alias && *call->alias != '=';
	const char *name =
		is_covered ? without_suffix(writer->arena, call->alias, "!") : call->name;
	const char *compat =
		syscall_has_32_bit_form(call, arch) ? table_get(&writer->compat_names, name) : NULL;
	struct alias usual = { .call = call,
			       .name = name,
			       .name_value = ends_with(call->alias, "!") ?
						     quoted(writer->arena, name) :
						     "$$name",
			       .suffix = "",
			       .guard = compat ? "if (@syscall_left_to_compat()) next;" : "" };

	if (*call->alias == '=')
		usual.name_value = quoted(writer->arena, call->alias + 1);
	if (!synonyms) {
		add_aliases(writer, &usual);
		return;
	}
	if (is_covered)
		add_aliases(writer, &(struct alias){ .call = call,
						     .name = call->name,
						     .name_value = "$$name",
						     .suffix = "",
						     .guard = usual.guard });
	if (compat)
		add_aliases(writer, &(struct alias){ .call = call,
						     .name = compat,
						     .name_value = usual.name_value,
						     .suffix = ".compat",
						     .guard = "if (!@syscall_is_32_bit()) next;" });
	/* Scripts may name the return that never comes. */
	if (!syscall_returns(call))
		add_return_alias(writer, &usual);
}

const char *syscall_aliases(struct arena *arena, const char *root, const struct arch *arch,
			    bool synonyms)
{
	struct writer writer = { arena, root };
	const struct syscall *call;

	for (const struct compat_name *row = compat_names;
	     row < compat_names + ARRAY_SIZE(compat_names); row++) {
		struct strings aliases = strings_split(arena, row->aliases, " ");

		vec_for_each(alias, &aliases)
			table_put(arena, &writer.compat_names, alias,
				  arena_printf(arena, "%s%s%s", row->prefix, alias, row->suffix));
	}
	strbuf_puts(&writer.text, macros);
	for (size_t i = 0; (call = syscall_at(i)); i++)
		if (syscall_exists(call, arch))
			add_call(&writer, call, arch, synonyms);
	return strbuf_finish(&writer.text, arena);
}
