// SPDX-License-Identifier: GPL-2.0-or-later
/* From probe points, through wildcards and aliases, to sites. */
#include <fnmatch.h>

#include "probes/registry.h"
#include "sema/passes.h"
#include "syntax/printer.h"

#define ALIAS_DEPTH_MAX 64
#define EXPANSIONS_MAX 200000

/* One alias on the way from a probe to its sites, or the probe itself. */
struct step {
	const struct step *outer;
	const struct probe *definition;
	const struct probe_point *point; /* one of the definition's, as written */
	const char *name; /* pn(), once an alias has given one */
	unsigned depth;
};

struct family_form {
	const struct probe_family *family;
	const struct probe_point *form;
};

struct family_forms VEC_OF(struct family_form);

static const struct family_forms *all_forms(struct program *program)
{
	struct family_forms *forms = table_get(&program->families, "");

	if (forms)
		return forms;
	forms = arena_alloc(program->arena, sizeof(*forms));
	for (size_t i = 0; probe_family_at(i); i++) {
		struct point_list points = probe_family_points(program->arena, probe_family_at(i));

		vec_for_each(point, &points)
			vec_push(program->arena, forms,
				 (struct family_form){ probe_family_at(i), point });
	}
	table_put(program->arena, &program->families, "", forms);
	return forms;
}

/* Those that a point with this first component might match. */
static const struct family_forms *forms_for(struct program *program, const char *first)
{
	struct family_forms *forms = table_get(&program->families, first);

	if (forms)
		return forms;
	forms = arena_alloc(program->arena, sizeof(*forms));
	vec_for_each(known, all_forms(program))
		if (strchr(first, '*') || streq(first, known.form->components.items[0].name))
			vec_push(program->arena, forms, known);
	table_put(program->arena, &program->families, first, forms);
	return forms;
}

static bool arguments_match(const struct node *given, const struct node *wanted)
{
	if (!given || !wanted)
		return given == wanted;
	if (given->kind != wanted->kind)
		return false;
	/* A family's form has placeholders; an alias's name, values. */
	return !wanted->token || (given->kind == NODE_NUMBER ? given->number == wanted->number :
							       streq(given->text, wanted->text));
}

struct match {
	struct arena *arena;
	const struct probe_point *point, *name;
	bool allows_suffix;
	unsigned used; /* of the point's components */
	struct node **arguments; /* for each of the name's components */
};

/* "a**b" is "a*b", or "a*" and then "**b". */
static bool match_from(struct match *match, unsigned at, const char *pattern, unsigned name_at)
{
	const struct component *given, *wanted;
	const char *stars;

	if (name_at == match->name->components.count) {
		match->used = at;
		return !pattern && (at == match->point->components.count || match->allows_suffix);
	}
	if (at == match->point->components.count)
		return false;
	given = &match->point->components.items[at];
	wanted = &match->name->components.items[name_at];
	pattern = pattern ?: given->name;
	match->arguments[name_at] = given->argument;
	if ((strchr(pattern, '*') ? !fnmatch(pattern, wanted->name, 0) :
				    streq(pattern, wanted->name)) &&
	    arguments_match(given->argument, wanted->argument) &&
	    match_from(match, at + 1, NULL, name_at + 1))
		return true;
	stars = strstr(pattern, "**");
	match->arguments[name_at] = NULL;
	return stars && !wanted->argument &&
	       !fnmatch(arena_strndup(match->arena, pattern, stars + 1 - pattern), wanted->name,
			0) &&
	       match_from(match, at, stars, name_at + 1);
}

static bool has_wildcard(const struct probe_point *point, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (strchr(point->components.items[i].name, '*'))
			return true;
	return false;
}

/* If @point names @name: the point with its wildcards filled in, and in @suffix what is left over. */
static struct probe_point *match_point(struct arena *arena, const struct probe_point *point,
				       const struct probe_point *name, struct probe_point *suffix)
{
	struct node *arguments[name->components.count];
	struct match match = { .arena = arena,
			       .point = point,
			       .name = name,
			       .allows_suffix = suffix,
			       .used = 0,
			       .arguments = arguments };
	struct probe_point *filled;

	if (!match_from(&match, 0, NULL, 0))
		return NULL;
	filled = arena_new(arena, struct probe_point, point->token, .optional = point->optional);
	vec_for_each(component, &name->components)
		vec_push(arena, &filled->components,
			 (struct component){ component.name, arguments[component_at] });
	for (unsigned i = match.used; suffix && i < point->components.count; i++) {
		vec_push(arena, &suffix->components, point->components.items[i]);
		vec_push(arena, &filled->components, point->components.items[i]);
	}
	return filled;
}

/* if (!condition) next */
static struct node *guard(struct arena *arena, struct node *condition, unsigned flags)
{
	const struct token *at = condition->token;

	return node_new(
		arena, NODE_IF, at, .flags = flags, .then = node_new(arena, NODE_NEXT, at),
		.condition = node_new(arena, NODE_UNARY, at, .op = OP_NOT, .operand = condition));
}

/* A call that no function of the script's can take over. */
static struct node *standard_call(struct program *program, const struct token *at, const char *name)
{
	return node_new(program->arena, NODE_CALL, at, .flags = CALL_IS_STANDARD, .text = name);
}

static void add_code(struct arena *arena, struct node *block, const struct node *code)
{
	if (code)
		vec_extend(arena, &block->list, &code->list);
}

static void add_epilogues(struct arena *arena, struct node *block, const struct step *step)
{
	if (step->outer)
		add_epilogues(arena, block, step->outer);
	add_code(arena, block, step->definition->epilogue);
}

static void add_chain(struct program *program, struct handler *handler, const struct step *step)
{
	if (step->outer)
		add_chain(program, handler, step->outer);
	else
		handler->probe = step->definition;
	vec_push(program->arena, &handler->chain, step->point);
	use_unit(program, step->definition->unit);
}

static struct handler *add_handler(struct program *program, const struct step *innermost,
				   const struct site *site)
{
	struct arena *arena = program->arena;
	struct handler *handler = arena_alloc(arena, sizeof(*handler));
	struct node *block;

	add_chain(program, handler, innermost);
	block = node_new(arena, NODE_BLOCK, handler->probe->token);
	for (const struct step *step = innermost; step; step = step->outer)
		if (step->point->condition)
			vec_push(arena, &block->list,
				 guard(arena, step->point->condition, IF_IS_PROBE_CONDITION));
	if (program->unprivileged && site->kind.in_process)
		vec_push(arena, &block->list,
			 guard(arena, standard_call(program, block->token, "is_myproc"), 0));
	if (site->filter)
		vec_push(arena, &block->list, guard(arena, site->filter, 0));
	/* exit() lets its handler finish, and a `next` cannot skip it here. */
	if (site->then_exit)
		vec_push(arena, &block->list,
			 node_new(arena, NODE_EVALUATE, block->token,
				  .operand = node_new(arena, NODE_CALL, block->token,
						      .text = "exit")));
	for (const struct step *step = innermost; step; step = step->outer)
		add_code(arena, block, step->definition->code);
	add_epilogues(arena, block, innermost);
	handler->body.code = node_clone(arena, block);
	if (innermost->outer)
		answer_probewrite(arena, handler->body.code, handler->probe->code);
	vec_push(arena, &program->handlers, handler);
	return handler;
}

static unsigned add_sites(struct program *program, const struct step *step,
			  const struct probe_family *family, const struct probe_point *point)
{
	struct handler *handler = NULL;
	struct site_list sites = {};

	family->resolve(program->context, point, &sites);
	vec_for_each(site, &sites) {
		const char *name = site->then_exit ? "oneshot" : site->point;

		if (!handler || site->hook != handler->attachments.items[0].site->hook ||
		    site->filter != handler->attachments.items[0].site->filter)
			handler = add_handler(program, step, site);
		handler->family = family;
		vec_push(program->arena, &handler->attachments,
			 (struct attachment){ .site = site, .name = step->name ?: name });
	}
	return sites.count;
}

static unsigned expand_points(struct program *program, struct step step,
			      const struct probe_point *suffix, bool optional);

static bool is_in_progress(const struct step *step, const struct probe *definition)
{
	for (; step; step = step->outer)
		if (step->definition == definition)
			return true;
	return false;
}

/* An alias with more than @used of the point's components hides those that would take one as a suffix. */
static bool names_longer_alias(struct program *program, const struct probe_point *point,
			       unsigned used)
{
	vec_for_each(alias, library_aliases(program->library, point->components.items[0].name))
		if (alias->name->components.count > used &&
		    match_point(program->arena, point, alias->name, &(struct probe_point){}))
			return true;
	return false;
}

/* One look through the aliases for a point. */
struct alias_search {
	const struct step *step;
	const struct probe_point *point;
	bool takes_wildcard_suffix; /* only once nothing else has matched */
	bool broken; /* an alias that the point does name has a point of its own that fails */
};

static bool ends_in_bare_wildcard(const struct probe_point *point)
{
	return point->components.count && !vec_last(&point->components).argument &&
	       strchr(vec_last(&point->components).name, '*');
}

static unsigned expand_aliases(struct program *program, struct alias_search *search,
			       const char *root)
{
	const struct step *step = search->step;
	const struct probe_point *point = search->point;
	bool wild = has_wildcard(point, point->components.count);
	unsigned count = 0;

	vec_for_each(alias, library_aliases(program->library, root)) {
		struct probe_point suffix = {}, *filled = match_point(program->arena, point,
								      alias->name, &suffix);
		unsigned mark = diag_mark(program->diag), added;
		struct step inner = { .outer = step,
				      .definition = alias->definition,
				      .depth = step->depth + 1 };

		if (!filled || (wild && alias->unit->hidden_from_wildcards) ||
		    ends_in_bare_wildcard(&suffix) != search->takes_wildcard_suffix)
			continue;
		if (suffix.components.count &&
		    names_longer_alias(program, filled, alias->name->components.count))
			continue;
		if (is_in_progress(step, alias->definition) || step->depth == ALIAS_DEPTH_MAX) {
			if (wild || suffix.components.count)
				continue;
			search->broken = true;
			diag_error(program->diag, point->token,
				   "alias %s uses itself, or aliases nest more than %d deep",
				   point_text(program->arena, alias->name), ALIAS_DEPTH_MAX);
			continue;
		}
		inner.name = step->name ?: point_text(program->arena, filled);
		/* A wildcard passes over the standard aliases that this kernel cannot serve. */
		added = expand_points(program, inner, &suffix,
				      point->optional || (wild && (suffix.components.count ||
								   alias->unit->source->kind ==
									   SOURCE_STANDARD)));
		count += added;
		if (!diag_error_since(program->diag, mark))
			continue;
		search->broken |= added || !suffix.components.count;
		diag_note(program->diag, point->token, "through the alias %s",
			  point_text(program->arena, alias->name));
	}
	return count;
}

static bool is_overgrown(const struct program *program)
{
	return MAX(program->handlers.count, program->points_expanded) > EXPANSIONS_MAX;
}

static unsigned expand_point(struct program *program, const struct step *step,
			     const struct probe_point *point)
{
	const char *first = point->components.items[0].name;
	struct strings roots = { &first, 1 };
	unsigned count = 0, mark = diag_mark(program->diag);
	struct alias_search search = { step, point };

	if (is_overgrown(program))
		return diag_error(program->diag, point->token,
				  "the script's probes expand to more than %d probe points",
				  EXPANSIONS_MAX);
	program->points_expanded++;
	vec_for_each(known, forms_for(program, first)) {
		const struct probe_point *filled =
			match_point(program->arena, point, known.form, NULL);

		if (filled)
			count += add_sites(program, step, known.family, filled);
	}
	if (strchr(first, '*'))
		roots = library_alias_roots(program->library);
	vec_for_each(root, &roots)
		count += expand_aliases(program, &search, root);
	search.takes_wildcard_suffix = !count && !search.broken && ends_in_bare_wildcard(point);
	if (search.takes_wildcard_suffix)
		vec_for_each(root, &roots)
			count += expand_aliases(program, &search, root);
	/* One way to read the point is enough. */
	if (count && !search.broken && diag_error_since(program->diag, mark) &&
	    !is_overgrown(program))
		diag_drop_since(program->diag, mark);
	return count;
}

static void report_no_match(struct program *program, const struct probe_point *point)
{
	const char *text = point_text(program->arena, point);
	struct strings names = {}, roots = library_alias_roots(program->library);
	const struct kernel *kernel = program->context->kernel;
	const char *passed_over = NULL;

	vec_for_each(known, all_forms(program)) {
		struct probe_point form = {};

		vec_for_each(component, &known.form->components) {
			if (component.argument && component_at < point->components.count &&
			    arguments_match(point->components.items[component_at].argument,
					    component.argument))
				component.argument = point->components.items[component_at].argument;
			vec_push(program->arena, &form.components, component);
		}
		vec_push(program->arena, &names, point_text(program->arena, &form));
	}
	vec_for_each(root, &roots) {
		vec_for_each(alias, library_aliases(program->library, root)) {
			vec_push(program->arena, &names, point_text(program->arena, alias->name));
			if (!passed_over && !alias->unit->hidden_from_wildcards &&
			    match_point(program->arena, point, alias->name, NULL))
				passed_over = vec_last(&names);
		}
	}
	diag_error(program->diag, point->token, "nothing matches the probe point %s", text);
	if (pattern_matches("{java,python?}", point->components.items[0].name))
		diag_note(
			program->diag, NULL,
			"Tapwright has no probes for Java or Python; probe the interpreter's markers with process.mark");
	else if (!kernel->build_directory && has_wildcard(point, point->components.count))
		diag_note(program->diag, NULL, "%s", kernel_missing_headers(kernel));
	else if (passed_over && has_wildcard(point, point->components.count))
		diag_note(program->diag, NULL,
			  "%s fits the wildcard, but has nothing to probe on this kernel",
			  passed_over);
	else if (!strings_contain(&names, text))
		diag_suggest(program->diag, text, &names);
}

static unsigned expand_points(struct program *program, struct step step,
			      const struct probe_point *suffix, bool optional)
{
	unsigned total = 0;

	vec_for_each(written, &step.definition->points) {
		struct probe_point point = { written->token,
					     .optional = written->optional || optional };
		unsigned mark = diag_mark(program->diag), count;

		vec_expect(program->arena, &point.components,
			   written->components.count + suffix->components.count);
		vec_extend(program->arena, &point.components, &written->components);
		vec_extend(program->arena, &point.components, &suffix->components);
		step.point = written;
		count = expand_point(program, &step, &point);
		total += count;
		if (point.optional && !is_overgrown(program))
			diag_drop_since(program->diag, mark);
		else if (!count && !diag_error_since(program->diag, mark))
			report_no_match(program, &point);
		if ((count && written->sufficient) ||
		    (is_overgrown(program) && diag_error_since(program->diag, mark)))
			break;
	}
	return total;
}

void expand_probe(struct program *program, const struct probe *probe)
{
	expand_points(program, (struct step){ .definition = probe }, &(struct probe_point){},
		      false);
}

void note_alias_chain(struct program *program, const struct handler *handler)
{
	for (unsigned i = handler->chain.count - 1; i-- > 0;)
		diag_note(program->diag, handler->chain.items[i]->token, "through the alias %s",
			  point_text(program->arena, handler->chain.items[i]));
}
