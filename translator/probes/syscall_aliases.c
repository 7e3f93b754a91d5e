// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/syscall_aliases.h"

#include "common/strbuf.h"
#include "probes/syscall_table.h"

bool is_syscall_alias_root(const char *name)
{
	return streq(name, "syscall") || streq(name, "nd_syscall") || streq(name, "tp_syscall");
}

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
	return ends_with(text, suffix) ? arena_strndup(arena, text, strlen(text) - strlen(suffix)) :
					 text;
}

static void add_variables(struct arena *arena, struct strbuf *out,
			  const struct syscall_argument *argument, unsigned position)
{
	const char *variable = argument->variable, *parameter = argument->parameter;
	const char *stem = without_suffix(arena, without_suffix(arena, variable, "_uaddr"), "_str");
	bool is_text = argument->kind == TW_KIND_string || argument->kind == TW_KIND_argv;
	const char *text = is_text && !ends_with(variable, "_uaddr") ?
				   variable :
				   arena_printf(arena, "%s_str", stem);

	if (streq(variable, "_"))
		return;
	if (text != variable)
		strbuf_printf(out, "%s = $%s; ", variable, parameter);
	else
		strbuf_printf(out, "%s_uaddr = $%s; ", stem, parameter);
	/* The *at calls have both `oldname`, an address, and `oldname_str`. */
	if (ends_with(variable, "name_str") && !streq(stem, "name"))
		strbuf_printf(out, "%s = $%s; ", stem, parameter);
	if (argument->kind >= TW_KIND_buffer)
		strbuf_printf(out, "%s = @syscall_text(%u); ", text, position);
	if (argument->kind == TW_KIND_string || argument->kind == TW_KIND_buffer)
		strbuf_printf(out, "%s_unquoted = @syscall_unquoted(%u); ", text, position);
}

/* As return_str() takes it: 1 decimal, 2 hexadecimal, 3 octal. */
static int result_format(const char *name)
{
	if (strstr(name, "mmap") || streq(name, "brk") || streq(name, "mremap") ||
	    streq(name, "shmat"))
		return 2;
	return streq(name, "umask") ? 3 : 1;
}

static void add_aliases(struct arena *arena, struct strbuf *out, const char *alias,
			const char *name, const struct syscall *call)
{
	struct syscall_arguments arguments = syscall_arguments(arena, call);

	strbuf_printf(out, "probe %s = kernel.syscall(\"%s\") { name = %s; ", alias, call->name,
		      name);
	vec_for_each(argument, &arguments)
		add_variables(arena, out, &argument, argument_at);
	strbuf_printf(out, "argstr = $$argstr; %s }\n", call->code);
	if (syscall_returns(call))
		strbuf_printf(
			out,
			"probe %s.return = kernel.syscall(\"%s\").return { name = %s; retval = $return; retstr = return_str(%d, retval) }\n",
			alias, call->name, name, result_format(call->name));
}

const char *syscall_aliases(struct arena *arena, const char *root, const char *arch, bool synonyms)
{
	const struct syscall *call;
	STRBUF(out);

	for (size_t i = 0; (call = syscall_at(i)); i++) {
		const char *alias = *call->alias && !synonyms ?
					    without_suffix(arena, call->alias, "!") :
					    call->name;

		if (syscall_exists(call, arch) && (*call->alias || !synonyms))
			add_aliases(arena, &out, arena_printf(arena, "%s.%s", root, alias),
				    ends_with(call->alias, "!") && !synonyms ?
					    quoted(arena, alias) :
					    "$$name",
				    call);
	}
	return strbuf_finish(&out, arena);
}
