// SPDX-License-Identifier: GPL-2.0-or-later
/* A line for each distinct stack: "thread;outer;inner COUNT", with the base's count before that if there is one. */
#include "recording/convert/formats.h"
#include "recording/convert/profile.h"

static void write_stacks(struct conversion *conversion, const struct call_node *node,
			 struct strbuf *path)
{
	struct strings names = table_keys(conversion->arena, &node->children);
	size_t length = path->length;

	if (conversion->base_path && (node->self || node->base_self))
		fprintf(conversion->out, "%.*s %" PRIu64 " %" PRIu64 "\n", (int)length - 1,
			path->data, node->base_self, node->self);
	else if (node->self)
		fprintf(conversion->out, "%.*s %" PRIu64 "\n", (int)length - 1, path->data,
			node->self);
	vec_for_each(name, &names) {
		path->length = length;
		for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
			if (*at == ';' || *at < ' ')
				strbuf_printf(path, "\\x%02x", *at);
			else
				strbuf_putc(path, *at);
		}
		strbuf_putc(path, ';');
		write_stacks(conversion, table_get(&node->children, name), path);
	}
}

bool convert_to_folded(struct conversion *conversion)
{
	struct profile profile;
	STRBUF(path);

	if (!profile_build(&profile, conversion))
		return false;
	write_stacks(conversion, &profile.root, &path);
	return true;
}
