// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Gives each site the cheapest hook: ftrace for a function's entry or return, and else a kprobe. A module's
 * sites are hooked whenever it is loaded; the mutex orders that with the session's own requests.
 */
#include "code.h"

#include <linux/module.h>

#include "compat/ftrace.h"
#include "compat/kretprobes.h"
#include "followed_site.h"
#include "ftrace.h"
#include "kprobe.h"
#include "lib/module_symbol.h"

#define TW_JOINED_RETURNS_MAX 32
#define TW_JOINED_WITH_WATCH_MAX 1024
#define TW_OTHER_BUILD "the loaded module %s is not the build that this script was made for"

enum tw_code_form { TW_FORM_ENTRY, TW_FORM_RETURN, TW_FORM_STATEMENT, TW_FORMS };

struct tw_placement {
	const struct tw_code_site *site;
	struct tw_kprobe *kprobe; /* or NULL; a module's site has one ready */
	struct tw_return_hook returns;
	bool suits_ftrace;
	bool is_placed;
};

static DEFINE_MUTEX(tw_code_mutex);
static struct {
	const struct tw_code_site *sites;
	struct tw_placement *placements; /* one for each site */
	size_t count;
	size_t refused_later;
	bool follows_modules;
	bool in_notifier; /* so there is no request to refuse */
} tw_code;

#define tw_for_each_placement(placement)                          \
	for (struct tw_placement *placement = tw_code.placements; \
	     placement < tw_code.placements + tw_code.count; placement++)

int __weak tw_followed_prepare(const struct tw_code_site *site)
{
	return -EOPNOTSUPP;
}

int __weak tw_followed_attach(const struct tw_return_hook *returns)
{
	return -EOPNOTSUPP;
}

void __weak tw_followed_detach(void)
{
}

static enum tw_code_form tw_code_form(const struct tw_code_site *site)
{
	if (site->is_return)
		return TW_FORM_RETURN;
	return site->offset || site->callers ? TW_FORM_STATEMENT : TW_FORM_ENTRY;
}

/* A return's own handlers get every register from its trampoline. */
bool tw_code_suits_ftrace(const struct tw_code_site *site)
{
	return tw_ftrace_gives_arguments() && !site->offset && !site->callers &&
	       !site->saves_arguments && (!site->is_return || TW_FTRACE_FOLLOWS_RETURNS) &&
	       !tw_probes_have(site->is_return ? site->site.entry_probes : site->site.probes,
			       TW_PROBE_FULL_REGS);
}

static bool tw_code_is_same_function(const struct tw_code_site *one,
				     const struct tw_code_site *other)
{
	return one->address.from_anchor == other->address.from_anchor &&
	       !strcmp(one->module ?: "", other->module ?: "") &&
	       !strcmp(one->anchor ?: "", other->anchor ?: "");
}

/*
 * An entry joins a return that needs a kprobe. That costs far less than a second ftrace_ops on the
 * site, for which ftrace walks its whole list on every hit. But kprobes are attached one at a time,
 * which is too slow for a wildcard. A stopwatch knows the cost only of an ftrace_ops that is alone,
 * so with one a return joins an entry too.
 */
static bool tw_code_leads(const struct tw_placement *placement)
{
	return !tw_code_suits_ftrace(placement->site) &&
	       (placement->site->is_return || (tw_is_metered && !placement->site->offset));
}

static void tw_code_join_returns(void)
{
	size_t count = 0;

	tw_for_each_placement(placement)
		count += tw_code_leads(placement);
	tw_for_each_placement(leader) {
		if (count > (tw_is_metered ? TW_JOINED_WITH_WATCH_MAX : TW_JOINED_RETURNS_MAX) ||
		    !tw_code_leads(leader))
			continue;
		tw_for_each_placement(placement)
			if (tw_code_is_same_function(placement->site, leader->site))
				placement->suits_ftrace = false;
	}
}

static int tw_code_prepare_hooks(void)
{
	size_t entries = 0, returns = 0;

	if (tw_kprobes_prepare(tw_code.count))
		return -ENOMEM;
	tw_for_each_placement(placement) {
		entries += placement->suits_ftrace && !placement->site->is_return;
		returns += placement->suits_ftrace && placement->site->is_return;
		if (placement->suits_ftrace && !placement->site->module)
			continue;
		placement->kprobe = tw_kprobe_new(placement->site, &placement->returns);
		if (!placement->kprobe)
			return -ENOMEM;
	}
	return tw_ftrace_prepare(entries, returns) ?: tw_returns_start();
}

static int tw_code_prepare(const struct tw_binding *binding)
{
	tw_code.placements = tw_alloc(binding->count, sizeof(*tw_code.placements), "kernel probes");
	if (!tw_code.placements)
		return -ENOMEM;
	tw_code.sites = binding->sites;
	tw_code.count = binding->count;
	for (size_t i = 0; i < tw_code.count; i++) {
		struct tw_placement *placement = &tw_code.placements[i];
		const struct tw_code_site *site = &tw_code.sites[i];
		int error = site->is_return ? tw_return_hook_init(&placement->returns, site) : 0;

		if (!error && site->results)
			error = tw_followed_prepare(site);
		if (error)
			return error;
		placement->site = site;
		placement->suits_ftrace = tw_code_suits_ftrace(site);
	}
	tw_code_join_returns();
	return tw_code_prepare_hooks();
}

/* Takes a registration's result, and says whether to go on. */
static int tw_code_report(const struct tw_code_site *site, int error)
{
	if (tw_code.in_notifier) {
		tw_code.refused_later += error != 0;
		return 0;
	}
	if (error != -EOVERFLOW)
		return tw_site_registered(&site->site, error);
	tw_warn("probe %s is left out: a kprobe in a module's last function can crash this kernel",
		site->site.probes->point);
	return 0;
}

static int tw_code_use_kprobe(struct tw_placement *placement, struct module *module,
			      unsigned long symbol)
{
	int error;

	if (!placement->kprobe)
		placement->kprobe = tw_kprobe_new(placement->site, &placement->returns);
	if (!placement->kprobe)
		return -ENOMEM;
	error = tw_kprobe_register(placement->kprobe, module, symbol);
	placement->is_placed = !error;
	return tw_code_report(placement->site, error);
}

/* NULL if it is not loaded, or is leaving. Else the caller calls module_put(). */
static struct module *tw_code_hold_module(const char *name)
{
	struct module *module;

	rcu_read_lock_sched();
	module = tw_module_find(name);
	if (!try_module_get(module))
		module = NULL;
	rcu_read_unlock_sched();
	return module;
}

static bool tw_code_is_in(const struct tw_placement *placement, const struct module *module)
{
	return placement->site->module && !strcmp(placement->site->module, module->name);
}

static int tw_code_fall_back(const struct tw_site *refused, unsigned long address)
{
	const struct tw_code_site *site = container_of(refused, struct tw_code_site, site);
	struct tw_placement *placement = &tw_code.placements[site - tw_code.sites];
	struct module *module;
	int error = 0;

	placement->is_placed = false;
	if (!site->module)
		return tw_code_use_kprobe(placement, NULL, address);
	module = tw_code_hold_module(site->module);
	if (module)
		error = tw_code_use_kprobe(placement, module, address);
	module_put(module);
	return error;
}

static int tw_code_place_at(struct tw_placement *placement, struct module *module,
			    unsigned long symbol)
{
	/* The kernel frees a module's start-up code, and takes only kprobes out of it for us. */
	if (placement->suits_ftrace && !(module && within_module_init(symbol, module)) &&
	    tw_ftrace_add(&placement->site->site,
			  placement->site->is_return ? &placement->returns : NULL, symbol)) {
		placement->is_placed = true;
		return 0;
	}
	return tw_code_use_kprobe(placement, module, symbol);
}

/* -ENOEXEC: it is another build of the module. */
static int tw_code_place_in(struct tw_placement *placement, struct module *module)
{
	const struct tw_code_site *site = placement->site;
	unsigned long symbol;

	if (!tw_module_has_build_id(module, site->build_id))
		return -ENOEXEC;
	symbol = tw_anchored_address(module, site->anchor, site->address.from_anchor);
	if (symbol)
		return tw_code_place_at(placement, module, symbol);
	/* If stap has seen the symbol, it was in the start-up code. */
	return *site->build_id ? 0 : tw_code_report(site, -ENOENT);
}

static int tw_code_place(struct tw_placement *placement)
{
	const struct tw_code_site *site = placement->site;
	unsigned long symbol = 0;
	struct module *module;
	int error = 0;

	if (site->results) {
		placement->is_placed = true;
		return tw_followed_attach(&placement->returns);
	}
	if (!site->module) {
		if (site->address.symbol)
			error = tw_address_resolve(&site->address, &symbol);
		if (error)
			return error;
		return tw_code_place_at(placement, NULL, symbol);
	}
	module = tw_code_hold_module(site->module);
	if (module)
		error = tw_code_place_in(placement, module);
	module_put(module);
	return error == -ENOEXEC ? tw_refuse(error, TW_OTHER_BUILD, site->module) : error;
}

static int tw_code_module_arrives(struct module *module)
{
	int error = 0;

	tw_code.in_notifier = true;
	tw_for_each_placement(placement)
		if (!error && !placement->is_placed && tw_code_is_in(placement, module))
			error = tw_code_place_in(placement, module);
	if (error)
		tw_fail(TW_OTHER_BUILD, module->name);
	error = tw_ftrace_commit(tw_code_fall_back);
	tw_code.in_notifier = false;
	return error;
}

static int tw_code_module_leaves(const struct module *module)
{
	tw_for_each_placement(placement) {
		if (!tw_code_is_in(placement, module))
			continue;
		placement->is_placed = false;
		tw_kprobe_drop(placement->kprobe);
	}
	tw_kprobes_unregister_dropped();
	return tw_ftrace_forget(module);
}

/* Process context: that of whoever loads or unloads the module. */
static int tw_code_module_changes(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	int error = 0;

	mutex_lock(&tw_code_mutex);
	if (state == MODULE_STATE_COMING)
		error = tw_code_module_arrives(module);
	else if (state == MODULE_STATE_GOING)
		error = tw_code_module_leaves(module);
	mutex_unlock(&tw_code_mutex);
	if (error)
		tw_fail("ftrace refused the probes in module %s (error %d)", module->name, error);
	return NOTIFY_DONE;
}

static struct notifier_block tw_code_notifier = { .notifier_call = tw_code_module_changes };

static int tw_code_follow_modules(void)
{
	int error;

	tw_for_each_placement(placement) {
		if (!placement->site->module)
			continue;
		error = register_module_notifier(&tw_code_notifier);
		if (error)
			return tw_refuse(error, "cannot follow modules (error %d)", error);
		tw_code.follows_modules = true;
		break;
	}
	return 0;
}

/* A site in a module may yet be placed. */
static int tw_code_check_each_form_is_placed(void)
{
	static const char *const names[] = {
		[TW_FORM_ENTRY] = "function",
		[TW_FORM_RETURN] = "return",
		[TW_FORM_STATEMENT] = "statement",
	};
	unsigned long wanted = 0, placed = 0;

	tw_for_each_placement(placement) {
		wanted |= BIT(tw_code_form(placement->site));
		if (placement->is_placed || placement->site->module)
			placed |= BIT(tw_code_form(placement->site));
	}
	if (placed == wanted)
		return 0;
	return tw_refuse(-EINVAL, "the kernel refused every %s probe",
			 names[__ffs(wanted & ~placed)]);
}

static int tw_code_place_all(void)
{
	int error = 0;

	tw_for_each_placement(placement) {
		if (!placement->is_placed)
			error = tw_code_place(placement);
		if (error)
			return error;
		cond_resched();
	}
	error = tw_ftrace_commit(tw_code_fall_back);
	if (!error)
		return tw_code_check_each_form_is_placed();
	/* A fall-back has given its own reason. */
	if (tw_state.refusal[0])
		return error;
	return tw_refuse(error, "ftrace refused the function probes (error %d)", error);
}

static int tw_code_attach(const struct tw_binding *binding)
{
	int error = tw_code_prepare(binding);

	if (error)
		return error;
	error = tw_code_follow_modules();
	if (error)
		return error;
	mutex_lock(&tw_code_mutex);
	error = tw_code_place_all();
	mutex_unlock(&tw_code_mutex);
	return error;
}

static void tw_code_rearm(const struct tw_binding *binding)
{
	mutex_lock(&tw_code_mutex);
	tw_ftrace_rearm();
	tw_for_each_placement(placement)
		if (placement->kprobe)
			tw_kprobe_rearm(placement->kprobe);
	mutex_unlock(&tw_code_mutex);
}

static void tw_code_detach(void)
{
	if (tw_code.follows_modules)
		unregister_module_notifier(&tw_code_notifier);
	tw_followed_detach();
	tw_ftrace_detach();
	tw_for_each_placement(placement)
		if (placement->kprobe)
			tw_kprobe_drop(placement->kprobe);
	tw_kprobes_unregister_dropped();
	tw_returns_stop();
	if (tw_code.refused_later)
		tw_warn("%zu probes could not be placed in modules that were loaded later",
			tw_code.refused_later);
}

const struct tw_source tw_code_source = {
	.attach = tw_code_attach,
	.rearm = tw_code_rearm,
	.detach = tw_code_detach,
};
