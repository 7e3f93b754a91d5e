// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/lower.h"

#include "lower/code_site.h"
#include "lower/lookup.h"
#include "lower/operators.h"
#include "lower/place.h"
#include "lower/pretty.h"

const char *site_list_variables(struct probe_context *context, const struct site *site,
				struct site_variables *variables)
{
	*variables = (struct site_variables){};
	if (!site)
		return "only a probe has $variables";
	if (!site->ops || !site->ops->list)
		return "this kind of probe has no $variables";
	return site->ops->list(context, site, variables);
}

void site_add_fields(struct probe_context *context, const struct site *site,
		     struct site_variables *variables)
{
	if (site && site->ops && site->ops->list_fields)
		site->ops->list_fields(context, site, variables);
}

const struct site_variable *site_find_variable(const struct site_variables *variables,
					       const char *name)
{
	vec_for_each(variable, variables)
		if (streq(variable.name, name))
			return &variables->items[variable_at];
	return NULL;
}

/* What a site that BTF describes would have with DWARF. */
static void note_missing_dwarf(struct probe_context *context, const struct site *site)
{
	const struct code_file *file = site_file(context, site);

	if (file && !file->dwarf && !file->in_user_space && file->why_no_dwarf)
		diag_note(context->diag, NULL,
			  "locals, globals and a clone's arguments need DWARF, and %s",
			  file->why_no_dwarf);
}

static bool locate_variable(struct lowering *lowering, const struct node *node, struct place *place)
{
	struct probe_context *context = lowering->context;
	struct site_variables variables;
	const char *why_not = site_list_variables(context, lowering->site, &variables);
	const struct site_variable *variable = site_find_variable(&variables, node->text);
	unsigned mark = diag_mark(context->diag);
	struct strings names = {};

	if (!variable && !lowering->hides_fields) {
		site_add_fields(context, lowering->site, &variables);
		variable = site_find_variable(&variables, node->text);
	}
	if (variable)
		return lowering->site->ops->locate(context, lowering->site, variable, node->token,
						   place);
	if (site_file(context, lowering->site) && lookup_global(lowering, node, NULL, false, place))
		return true;
	if (diag_error_since(context->diag, mark))
		return false;
	vec_for_each(other, &variables)
		if (!other.is_hidden)
			vec_push(context->arena, &names, other.name);
	diag_error(context->diag, node->token, "there is no $%s here%s%s", node->text,
		   why_not ? ": " : "", why_not ?: "");
	if (names.count)
		diag_note(context->diag, NULL, "%s has $%s", lowering->site->point,
			  strings_join(context->arena, &names, ", $"));
	note_missing_dwarf(context, lowering->site);
	return false;
}

/* Indexing a @cast steps its pointer. */
static bool locate_indexed(struct lowering *lowering, struct node *node, struct place *place)
{
	bool is_cast = node->kind == NODE_OPERATOR && streq(node->text, "@cast");

	if (!lower_place(lowering, node, place))
		return false;
	if (is_cast && place->kind == PLACE_MEMORY && place->type->kind != CTYPE_ARRAY) {
		place->kind = PLACE_VALUE;
		place->type = ctype_pointer_to(lowering->context->arena, place->type);
	}
	return true;
}

bool lower_place(struct lowering *lowering, struct node *node, struct place *place)
{
	struct probe_context *context = lowering->context;
	const struct at_operator *known = node->kind == NODE_OPERATOR ?
						  at_operator_find(lowering->context, node->text) :
						  NULL;
	struct node *value;

	if (node->kind == NODE_CONTEXT)
		return locate_variable(lowering, node, place);
	if (node->kind == NODE_MEMBER)
		return lower_place(lowering, node->left, place) &&
		       place_member(context, node->token, place, node->text);
	if (node->kind == NODE_ELEMENT)
		return locate_indexed(lowering, node->left, place) &&
		       (value = lowering->lower(lowering, node->right)) &&
		       place_element(context, node->token, place, value);
	if (known && known->locate)
		return at_operator_check(lowering, known, node) &&
		       known->locate(lowering, node, place);
	value = lowering->lower(lowering, node);
	if (!value)
		return false;
	if (!value->ctype)
		return diag_error(context->diag, node->token,
				  "the C type of this value is not known; give it one with @cast");
	*place = (struct place){ PLACE_VALUE, value->ctype, value };
	return true;
}

struct node *access_root(struct node *node)
{
	while (node->kind >= NODE_MEMBER && node->kind <= NODE_PRETTY)
		node = node->left;
	return node;
}

/* In a return probe, a parameter and all that is read through it are as they were at entry. */
bool is_from_entry(struct lowering *lowering, struct node *node)
{
	const struct site_variable *variable;
	struct site_variables variables;

	node = access_root(node);
	if (node->kind == NODE_OPERATOR && streq(node->text, "@var") && node->list.count == 1)
		node = node->list.items[0];
	else if (node->kind != NODE_CONTEXT)
		return false;
	if (!node->text || !lowering->site || !lowering->site->entry)
		return false;
	site_list_variables(lowering->context, lowering->site, &variables);
	variable = site_find_variable(&variables, node->text);
	return variable && variable->from_entry;
}

/* For &@var("NAME"). NULL, with no error, if DWARF must answer or can. */
static struct node *address_by_symbol(struct lowering *lowering, const struct node *node)
{
	struct site_variables variables;

	if (node->kind != NODE_OPERATOR || !streq(node->text, "@var") || node->list.count - 1 > 1)
		return NULL;
	vec_for_each(argument, &node->list)
		if (argument->kind != NODE_STRING)
			return NULL;
	site_list_variables(lowering->context, lowering->site, &variables);
	if (node->list.count == 1 && site_find_variable(&variables, node->list.items[0]->text))
		return NULL;
	return lookup_symbol(lowering, node->list.items[0],
			     node->list.count > 1 ? node->list.items[1]->text : NULL);
}

static struct node *lower_read(struct lowering *lowering, struct node *node)
{
	struct probe_context *context = lowering->context;
	const struct site *site = lowering->site;
	struct node *special = site && site->ops && site->ops->special ?
				       site->ops->special(context, site, node) :
				       NULL;
	struct place place;

	if (special)
		return special;
	if (is_from_entry(lowering, node))
		return lowering->save_at_entry(lowering, node);
	if (node->kind == NODE_OPERATOR)
		return lower_at_operator(lowering, node);
	if (variable_group_roles(node))
		return lower_variable_group(lowering, node);
	if (node->kind == NODE_PRETTY)
		return lower_pretty(lowering, node);
	if (node->kind == NODE_ADDRESS && (special = address_by_symbol(lowering, node->operand)))
		return special;
	if (!lower_place(lowering, node->kind == NODE_ADDRESS ? node->operand : node, &place))
		return NULL;
	if (node->kind == NODE_ADDRESS)
		return place_address(context, node->token, &place);
	return place_read(context, node->token, &place);
}

struct node *lower_access(struct lowering *lowering, struct node *node)
{
	struct diagnostics *diag = lowering->context->diag;
	unsigned mark = diag_mark(diag);
	struct node *value = lower_read(lowering, node);

	if (value || !lowering->skip_bad_variables || access_root(node)->kind != NODE_CONTEXT)
		return value;
	diag_drop_since(diag, mark);
	if (token_is_users(node->token) && !lowering->context->listing)
		diag_warning(diag, node->token,
			     "this cannot be read here, and --skip-badvars makes it 0 or empty");
	return node->kind == NODE_PRETTY || variable_group_roles(node) ?
		       node_string(diag->arena, node->token, "") :
		       node_number(diag->arena, node->token, 0);
}
