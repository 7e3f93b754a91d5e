// SPDX-License-Identifier: GPL-2.0-or-later
/* procfs("PATH").read and .write. */
#include "lower/place.h"
#include "runtime/shared/abi.h"
#include "syntax/printer.h"

#define READ_SIZE_MAX (64 << 20)
#define NAME_LENGTH_MAX 255

static const struct hook procfs_hook = {
	.header = "sources/procfs.h",
	.source = "tw_procfs_source",
	.site_type = "struct tw_procfs_site",
	.kind = { .type = "procfs" },
	.answers_requests = true,
	.is_scripts_own = true,
};

static bool is_value(const struct node *node)
{
	return node->kind == NODE_CONTEXT && streq(node->text, "value");
}

static const char *list_nothing(struct probe_context *context UNUSED,
				const struct site *site UNUSED,
				struct site_variables *variables UNUSED)
{
	return "a procfs probe has only the string $value";
}

static struct node *read_value(struct probe_context *context, const struct site *site,
			       struct node *node)
{
	if (is_value(node) && point_find(site->data, "read")) {
		diag_error(context->diag, node->token,
			   "$value can be read only in a procfs .write probe");
		return NULL;
	}
	return is_value(node) ? node_new(context->arena, NODE_INTRINSIC, node->token,
					 .type = TYPE_STRING, .text = "tw_procfs_value") :
				NULL;
}

static struct node *store_value(struct probe_context *context, const struct site *site,
				struct node *assignment, struct node *value)
{
	const struct token *at = assignment->token;
	struct arena *arena = context->arena;
	struct node *text = node_binary(arena, OP_CONCAT, value, node_string(arena, at, ""));

	if (!is_value(assignment->left))
		diag_error(context->diag, assignment->left->token, "%s",
			   list_nothing(context, site, NULL));
	else if (point_find(site->data, "write"))
		diag_error(context->diag, at, "$value can be set only in a procfs .read probe");
	else if (assignment->op != OP_NONE && assignment->op != OP_CONCAT)
		diag_error(context->diag, at, "$value is a string, which takes only = and .=");
	else {
		text->type = TYPE_STRING;
		return intrinsic(
			arena, at, "tw_procfs_value_add", INTRINSIC_HAS_EFFECT,
			nodes(arena, text, node_number(arena, at, assignment->op == OP_CONCAT)));
	}
	return NULL;
}

static const struct site_ops procfs_ops = { .list = list_nothing,
					    .special = read_value,
					    .store = store_value };

static bool check_path(struct probe_context *context, const struct token *at, const char *path)
{
	struct arena *arena = context->arena;
	struct strings parts = strings_split(arena, path, "/");
	const char *key = "procfs:";

	if (!*path || !streq(strings_join(arena, &parts, "/"), path) ||
	    strings_contain(&parts, ".") || strings_contain(&parts, ".."))
		return diag_error(
			context->diag, at,
			"a procfs path is names with single slashes between them, and no '.' or '..'");
	vec_for_each(part, &parts) {
		const char *kind = part_at + 1 < parts.count ? "folder" : "file";

		key = arena_printf(arena, "%s/%s", key, part);
		if (strlen(part) > NAME_LENGTH_MAX)
			return diag_error(context->diag, at,
					  "a name in a procfs path can be at most %d bytes",
					  NAME_LENGTH_MAX);
		if (!streq(table_get(&context->shared, key) ?: kind, kind))
			return diag_error(context->diag, at,
					  "procfs name '%s' is both a file and a folder", part);
		table_put(arena, &context->shared, key, kind);
	}
	return true;
}

/* The standard tapsets share a file between probes, each of which adds its part. */
static bool check_sole_reader(struct probe_context *context, const struct token *at,
			      const char *path)
{
	const char *key = arena_printf(context->arena, "procfs reader:%s", path);
	const struct token *earlier = table_get(&context->shared, key);

	if (at->source->kind == SOURCE_STANDARD)
		return true;
	table_put(context->arena, &context->shared, key, at);
	if (!earlier)
		return true;
	diag_error(context->diag, at, "procfs file '%s' already has a .read probe", path);
	diag_note(context->diag, earlier, "here");
	return false;
}

static void resolve_procfs(struct probe_context *context, const struct probe_point *point,
			   struct site_list *sites)
{
	const char *path = point_string(point, "procfs") ?: "command";
	bool is_write = point_find(point, "write");
	int64_t mask = point_number(point, "umask", 077), size = point_number(point, "maxsize", 0);
	struct site *site;

	if (!check_path(context, point->token, path) ||
	    (!is_write && !check_sole_reader(context, point->token, path)))
		return;
	if (mask < 0 || mask > 0777) {
		diag_error(context->diag, point->token, "umask() must be from 0 to 0777");
		return;
	}
	/* procfs takes a file with no permissions for one that all may read. */
	if (!((is_write ? 0222 : 0444) & ~mask))
		mask = 077;
	if (point_find(point, "maxsize") && (size < 1 || size > READ_SIZE_MAX)) {
		diag_error(context->diag, point->token, "maxsize() must be from 1 to %d",
			   READ_SIZE_MAX);
		return;
	}
	site = site_add(context, sites, &procfs_hook, point_text(context->arena, point));
	site->ops = &procfs_ops;
	site->data = point;
	site_set_string(context, site, "path", path);
	site_set_number(context, site, "mode", (is_write ? 0222 : 0444) & ~mask);
	site_set_number(context, site, "is_write", is_write);
	site_set_number(context, site, "max_size", size);
	if (is_write && (streq(path, TW_INPUT_CHARACTERS) || streq(path, TW_INPUT_LINES))) {
		probe_add_metadata(context, "input", path);
		context->reads_input = true;
	}
}

const struct probe_family procfs_families[] = {
	{ .pattern = "procfs{,(string)}{,.umask(number)}.{write,read,read.maxsize(number)}",
	  .resolve = resolve_procfs },
	{},
};
