// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.syscall, on which the syscall.* aliases stand, and tp_syscall("NAME"). */
#include "lower/place.h"
#include "probes/syscall/table.h"
#include "syntax/printer.h"

static const struct hook syscall_hook = {
	.header = "sources/syscall/syscall.h",
	.source = "tw_syscall_source",
	.waits_for_pages = true,
	.site_type = "struct tw_syscall_site",
	.kind = { .type = "kprobe", .module = "kernel", .is_syscall = true },
	.return_type = "kretprobe",
};

static const struct syscall unknown_call = { .name = TW_SYSCALL_UNKNOWN,
					     .numbers = { [0 ... SYSCALL_COLUMNS - 1] = -1 },
					     .alias = "",
					     .arguments = "",
					     .code = "" };

static struct ctype *type_of(enum tw_syscall_kind kind, enum tw_syscall_storage storage)
{
	static struct ctype nothing = { .kind = CTYPE_VOID, .name = "void", .in_user_space = true };
	static struct ctype character = { .kind = CTYPE_INTEGER,
					  .name = "char",
					  .size = 1,
					  .is_signed = true,
					  .is_char = true,
					  .in_user_space = true };
	static struct ctype string = { .kind = CTYPE_POINTER,
				       .name = "char const*",
				       .size = 8,
				       .in_user_space = true,
				       .target = &character };
	static struct ctype types[] = {
		[TW_AS_INT] = { .kind = CTYPE_INTEGER,
				.name = "int",
				.size = 4,
				.is_signed = true },
		[TW_AS_UINT] = { .kind = CTYPE_INTEGER, .name = "unsigned int", .size = 4 },
		[TW_AS_SHORT] = { .kind = CTYPE_INTEGER,
				  .name = "short int",
				  .size = 2,
				  .is_signed = true },
		[TW_AS_LONG] = { .kind = CTYPE_INTEGER,
				 .name = "long int",
				 .size = 8,
				 .is_signed = true },
		[TW_AS_ULONG] = { .kind = CTYPE_INTEGER, .name = "long unsigned int", .size = 8 },
		[TW_AS_POINTER] = { .kind = CTYPE_POINTER,
				    .name = "void*",
				    .size = 8,
				    .in_user_space = true,
				    .target = &nothing },
	};

	return is_text_kind(kind) ? &string : &types[storage];
}

static const char *list_variables(struct probe_context *context, const struct site *site,
				  struct site_variables *variables)
{
	const struct syscall_arguments *arguments = site->data;

	if (site->entry)
		vec_push(context->arena, variables,
			 (struct site_variable){ "return", type_of(TW_KIND_long, TW_AS_LONG),
						 ROLE_RETURN });
	vec_for_each(argument, arguments)
		vec_push(context->arena, variables,
			 (struct site_variable){ .name = argument.parameter,
						 .type = type_of(argument.kind, argument.storage),
						 .role = ROLE_PARAMETER,
						 .from_entry = site->entry,
						 .data = &arguments->items[argument_at] });
	return NULL;
}

static struct node *event_word(struct arena *arena, const struct token *at, int64_t position)
{
	return intrinsic(arena, at, "tw_syscall_value",
			 position == TW_SYSCALL_NUMBER ? 0 : INTRINSIC_WRITABLE,
			 nodes(arena, node_number(arena, at, position)));
}

static bool locate_variable(struct probe_context *context, const struct site *site,
			    const struct site_variable *variable, const struct token *at,
			    struct place *place)
{
	const struct syscall_arguments *arguments = site->data;
	const struct syscall_argument *argument = variable->data;
	int64_t position = argument ? argument - arguments->items : TW_SYSCALL_RESULT;

	*place = place_of_raw_value(context->arena, variable->type,
				    event_word(context->arena, at, position));
	return true;
}

static const struct special {
	const char *name, *function, *header;
	enum type type;
	unsigned argument_count, flags;
} specials[] = {
	{ .name = "$name",
	  .function = "tw_syscall_name",
	  .type = TYPE_STRING,
	  .flags = INTRINSIC_LASTING },
	{ .name = "@syscall_is_32_bit",
	  .function = "tw_syscall_is_32_bit",
	  .header = NULL,
	  .type = TYPE_LONG },
	{ .name = "$argstr",
	  .function = "tw_syscall_argstr",
	  .header = "sources/syscall/text.h",
	  .type = TYPE_STRING },
	{ .name = "@syscall_text",
	  .function = "tw_syscall_text",
	  .header = "sources/syscall/text.h",
	  .type = TYPE_STRING,
	  .argument_count = 1 },
	{ .name = "@syscall_unquoted",
	  .function = "tw_syscall_unquoted",
	  .header = "sources/syscall/text.h",
	  .type = TYPE_STRING,
	  .argument_count = 1 },

	{ .name = "@syscall_word",
	  .function = "tw_syscall_word",
	  .header = "sources/syscall/text.h",
	  .type = TYPE_LONG,
	  .argument_count = 3 },
};

/* Names what the script has a .compat probe for. */
static const char *compat_key(struct probe_context *context, const struct site *site)
{
	return arena_printf(context->arena, "compat %s%s", site->function,
			    site->entry ? " return" : "");
}

static struct node *lower_special(struct probe_context *context, const struct site *site,
				  struct node *node)
{
	const char *name = node->text;

	if (node->kind == NODE_CONTEXT && streq(name, "$number"))
		return event_word(context->arena, node->token, TW_SYSCALL_NUMBER);
	/* The operators check nothing, so they are only for our own aliases. */
	if (node->kind != NODE_CONTEXT &&
	    (node->kind != NODE_OPERATOR || node->token->source->kind != SOURCE_STANDARD))
		return NULL;
	if (streq(name, "@syscall_left_to_compat")) {
		if (!table_get(&context->shared, compat_key(context, site)))
			return node_number(context->arena, node->token, 0);
		name = "@syscall_is_32_bit";
	}
	for (size_t i = 0; i < ARRAY_SIZE(specials); i++)
		if (streq(specials[i].name, name) && node->list.count == specials[i].argument_count)
			return node_new(context->arena, NODE_INTRINSIC, node->token,
					.type = specials[i].type, .text = specials[i].function,
					.header = specials[i].header, .list = node->list,
					.flags = specials[i].header ? INTRINSIC_READS_USER :
								      specials[i].flags);
	return NULL;
}

static const struct site_ops syscall_ops = { .list = list_variables,
					     .locate = locate_variable,
					     .special = lower_special };

static struct site *add_call(struct probe_context *context, const struct probe_point *point,
			     const struct syscall *call, struct site_list *sites)
{
	struct arena *arena = context->arena;
	const struct arch *arch = context->kernel->arch;
	struct syscall_arguments arguments = syscall_arguments(arena, call);
	struct site *site = site_add(context, sites, &syscall_hook,
				     point_text_with(arena, point, "syscall", call->name));
	int64_t kinds = 0, storages = 0;

	vec_for_each(argument, &arguments) {
		kinds |= (int64_t)argument.kind << 8 * argument_at;
		storages |= argument.storage << 4 * argument_at;
	}
	site->function = arena_printf(arena, "sys_%s", call->name);
	site->ops = &syscall_ops;
	site->data = arena_copy(arena, &arguments, sizeof(arguments));
	site_set_string(context, site, "name", call->name);
	site_set_number(context, site, "number", syscall_number(call, arch));
	site_set_number(context, site, "number32", syscall_number32(call, arch));
	site_set_number(context, site, "socket_call", syscall_socket_call(call, arch));
	site_set_number(context, site, "ipc_call", syscall_ipc_call(call, arch));
	site_set_number(context, site, "kinds", kinds);
	site_set_number(context, site, "storages", storages);
	if (point_find(point, "return")) {
		site_make_return(context, site);
		if (ends_with(call->name, "fork") || starts_with(call->name, "clone"))
			site_set_number(context, site, "forks", true);
	}
	if (point_find(point, "compat"))
		table_put(arena, &context->shared, compat_key(context, site), site);
	return site;
}

static void resolve_syscall(struct probe_context *context, const struct probe_point *point,
			    struct site_list *sites)
{
	const char *pattern = point_string(point, "syscall");
	bool is_wild = is_pattern(pattern);
	const struct syscall *call;

	for (size_t i = 0; (call = syscall_at(i)); i++)
		if ((is_wild ? pattern_matches(pattern, call->name) : streq(pattern, call->name)) &&
		    syscall_exists(call, context->kernel->arch) &&
		    (syscall_returns(call) || !is_wild || !point_find(point, "return")))
			add_call(context, point, call, sites);
	/* It fills the gaps in the runtime's table, which are the unknown calls only if all others are there. */
	if (streq(pattern, "*"))
		add_call(context, point, &unknown_call, sites);
}

/* As the tracepoints sys_enter and sys_exit have them. */
static const char *list_raw_variables(struct probe_context *context, const struct site *site UNUSED,
				      struct site_variables *variables)
{
	struct ctype *registers = debuginfo_type(context->debuginfo, "struct pt_regs");

	vec_push(context->arena, variables,
		 (struct site_variable){
			 .name = "arg1",
			 .type = registers ? ctype_pointer_to(context->arena, registers) :
					     type_of(TW_KIND_long, TW_AS_LONG),
			 .role = ROLE_PARAMETER });
	vec_push(context->arena, variables,
		 (struct site_variable){ .name = "arg2",
					 .type = type_of(TW_KIND_long, TW_AS_LONG),
					 .role = ROLE_PARAMETER });
	return NULL;
}

static bool locate_raw_variable(struct probe_context *context, const struct site *site,
				const struct site_variable *variable, const struct token *at,
				struct place *place)
{
	*place = place_of_raw_value(
		context->arena, variable->type,
		streq(variable->name, "arg1") ?
			intrinsic(context->arena, at, "tw_syscall_registers", 0,
				  (struct node_list){}) :
			event_word(context->arena, at,
				   site->entry ? TW_SYSCALL_RESULT : TW_SYSCALL_NUMBER));
	return true;
}

static const struct site_ops raw_ops = { .list = list_raw_variables,
					 .locate = locate_raw_variable };

/* The kernel's name for the call, or that of its 32-bit form, such as ia32_chown32. */
static const struct syscall *find_by_number_name(struct arena *arena, const char *name)
{
	const struct syscall *call;

	name += starts_with(name, "compat_") || starts_with(name, "ia32_") ?
			strcspn(name, "_") + 1 :
			0;
	for (size_t i = 0; (call = syscall_at(i)); i++)
		if (streq(call->name, name) || streq(arena_printf(arena, "%s32", call->name), name))
			return call;
	return NULL;
}

/* Names with commas between them. With a ~, one is a 32-bit process's; what follows an = is a hint. */
static void resolve_by_number(struct probe_context *context, const struct probe_point *point,
			      struct site_list *sites)
{
	struct arena *arena = context->arena;
	struct strings names = strings_split(arena, point_string(point, "tp_syscall"), ", ");
	struct node *is_32_bit =
		intrinsic(arena, point->token, "tw_syscall_is_32_bit", 0, (struct node_list){});
	struct node *filters[] = { node_new(arena, NODE_UNARY, point->token, .op = OP_NOT,
					    .operand = is_32_bit),
				   is_32_bit };
	struct table added = {};

	vec_for_each(written, &names) {
		bool is_compat = *written == '~';
		const struct syscall *call = find_by_number_name(
			arena, arena_strndup(arena, written + is_compat,
					     strcspn(written + is_compat, "=")));
		const char *key = call ? arena_printf(arena, "%d %s", is_compat, call->name) : "";
		struct site *site;

		if (!call || table_get(&added, key) ||
		    (is_compat ? syscall_number32 : syscall_number)(call, context->kernel->arch) <
			    0)
			continue;
		table_put(arena, &added, key, key);
		site = add_call(context, point, call, sites);
		site->ops = &raw_ops;
		if (site->entry)
			((struct site *)site->entry)->ops = &raw_ops;
		site->filter = filters[is_compat];
	}
	if (!sites->count)
		diag_error(context->diag, point->token,
			   "%s names no system call of this architecture",
			   point_text(arena, point));
}

const struct probe_family syscall_families[] = {
	{ .pattern = "tp_syscall(string){,.return}", .resolve = resolve_by_number },
	/* .compat is for the aliases of that name, which do the filtering. */
	{ .pattern = "kernel.syscall(string){,.compat}{,.call,.return,.return.maxactive(number)}",
	  .resolve = resolve_syscall },
	{},
};
