// SPDX-License-Identifier: GPL-2.0-or-later
/* STAP_GLOBAL_GET_name and STAP_GLOBAL_SET_name, for C that names a global in a pragma. */
#include "emit/emitter.h"

/* C's strings are copied, to make script strings of them. */
static const char *take_argument(struct coder *coder, struct strbuf *code, enum type type,
				 const char *name)
{
	const char *copy;

	if (type != TYPE_STRING) {
		strbuf_printf(code, "long %s_copy = (long)(%s); ", name, name);
		return arena_printf(coder->arena, "%s_copy", name);
	}
	copy = new_string(coder);
	strbuf_printf(code, "tw_string_set(%s, %s); ", copy, name);
	return copy;
}

static void define_accessor(struct coder *coder, const struct variable *global, bool sets)
{
	struct arena *arena = coder->arena;
	const char *name = global_name(arena, global), *place = name, *value = NULL;
	const char *macro =
		arena_printf(arena, "STAP_GLOBAL_%s_%s", sets ? "SET" : "GET", global->name);
	bool is_string = global->type == TYPE_STRING;
	struct strings parameters = {}, keys = {};
	STRBUF(code);

	for (int i = 0; i < global->arity; i++) {
		vec_push(arena, &parameters, arena_printf(arena, "tw_key%d", i));
		vec_push(arena, &keys,
			 arena_printf(arena, "{ .%s = %s }",
				      global->key_types[i] == TYPE_STRING ? "string" : "number",
				      take_argument(coder, &code, global->key_types[i],
						    vec_last(&parameters))));
	}
	if (sets) {
		vec_push(arena, &parameters, "tw_new");
		value = take_argument(coder, &code, global->type, "tw_new");
	}
	if (global->arity) {
		strbuf_printf(&code,
			      "struct tw_entry *tw_found = %s_%s(const union tw_value[]){ %s }); "
			      "!tw_found ? %s : ",
			      name, sets ? "place(c, " : "find(", strings_join(arena, &keys, ", "),
			      is_string ? "TW_LITERAL(\"\")" : "0");
		place = is_string ? "TW_ENTRY_STRING(tw_found)" : "TW_ENTRY_LONG(tw_found)";
	}
	if (!sets)
		strbuf_printf(&code, "(%s)%s", is_string ? "const char *" : "long long", place);
	else if (is_string)
		strbuf_printf(&code, "(tw_string_copy(%s, %s), (const char *)%s)", place, value,
			      place);
	else
		strbuf_printf(&code, "(%s = %s)", place, value);
	strbuf_printf(&coder->code, "#undef %s\n#define %s(%s) ({ %s; })\n", macro, macro,
		      strings_join(arena, &parameters, ", "), code.data);
}

void define_global_accessors(struct coder *coder, const struct node *embedded)
{
	vec_for_each(use, &embedded->list)
		define_accessor(coder, use->variable, use->flags & PRAGMA_WRITES);
}
