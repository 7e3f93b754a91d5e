// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint.h"

#include <linux/module.h>
#include <linux/tracepoint.h>

#include "compat/kernel.h"
#include "core/source.h"

/* The kernel's tracepoint for each site, while it is attached. A module's changes under the notifier's mutex. */
static struct tracepoint **tw_tracepoints;
static const struct tw_binding *tw_tracepoint_binding;
static bool tw_tracepoint_follows_modules;

/*
 * Any context, with preemption off. A callback may declare more arguments than its tracepoint
 * passes: the extra ones are junk from registers or the caller's frame, and no handler reads them.
 */
static __no_stack_protector void tw_tracepoint_hit2(void *probes, ulong a, ulong b)
{
	const ulong args[] = { a, b };

	tw_gate_fire(probes, (struct tw_event){ .args = args });
}

static __no_stack_protector void tw_tracepoint_hit5(void *probes, ulong a, ulong b, ulong c,
						    ulong d, ulong e)
{
	const ulong args[] = { a, b, c, d, e };

	tw_gate_fire(probes, (struct tw_event){ .args = args });
}

static void tw_tracepoint_hit17(void *probes, ulong a, ulong b, ulong c, ulong d, ulong e, ulong f,
				ulong g, ulong h, ulong i, ulong j, ulong k, ulong l, ulong m,
				ulong n, ulong o, ulong p, ulong q)
{
	const ulong args[TW_TRACEPOINT_ARGS_MAX] = { a, b, c, d, e, f, g, h, i,
						     j, k, l, m, n, o, p, q };

	tw_fire(probes, NULL, args, NULL);
}

static void *tw_tracepoint_callback(const struct tw_tracepoint_site *site)
{
	if (site->arg_count <= 2)
		return tw_tracepoint_hit2;
	return site->arg_count <= 5 ? (void *)tw_tracepoint_hit5 : (void *)tw_tracepoint_hit17;
}

struct tw_tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void tw_tracepoint_consider(struct tracepoint *tracepoint, void *data)
{
	struct tw_tracepoint_search *search = data;

	if (!search->found && strcmp(tracepoint->name, search->name) == 0)
		search->found = tracepoint;
}

static const struct tw_tracepoint_site *tw_tracepoint_site(size_t index)
{
	return (const struct tw_tracepoint_site *)tw_tracepoint_binding->sites + index;
}

static int tw_tracepoint_register(size_t index, struct tracepoint *tracepoint)
{
	const struct tw_tracepoint_site *site = tw_tracepoint_site(index);
	int error = tracepoint ? tracepoint_probe_register(tracepoint, tw_tracepoint_callback(site),
							   (void *)site->site.probes) :
				 -ENOENT;

	if (!error)
		tw_tracepoints[index] = tracepoint;
	return error;
}

static void tw_tracepoint_unregister(size_t index)
{
	const struct tw_tracepoint_site *site = tw_tracepoint_site(index);

	if (tw_tracepoints[index])
		tracepoint_probe_unregister(tw_tracepoints[index], tw_tracepoint_callback(site),
					    (void *)site->site.probes);
	tw_tracepoints[index] = NULL;
}

/* Process context. It is also called for each loaded module when it is registered and unregistered. */
static int tw_tracepoint_module_changes(struct notifier_block *block, unsigned long state,
					void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	for (size_t i = 0; module->num_tracepoints && i < tw_tracepoint_binding->count; i++) {
		const struct tw_tracepoint_site *site = tw_tracepoint_site(i);
		struct tw_tracepoint_search search = { site->name };
		int error;

		if (!site->module || strcmp(site->module, module->name) != 0)
			continue;
		if (state != MODULE_STATE_COMING) {
			tw_tracepoint_unregister(i);
			continue;
		}
		for (unsigned int at = 0; at < module->num_tracepoints; at++)
			tw_tracepoint_consider(tracepoint_ptr_deref(&module->tracepoints_ptrs[at]),
					       &search);
		error = tw_tracepoint_register(i, search.found);
		if (error)
			tw_fail("the kernel refused tracepoint %s of module %s (error %d)",
				site->name, site->module, error);
	}
	return NOTIFY_OK;
}

static struct notifier_block tw_tracepoint_notifier = { .notifier_call =
								tw_tracepoint_module_changes };

static struct tracepoint *tw_kernel_tracepoint(const char *name)
{
	struct tw_tracepoint_search search = { name };

	for_each_kernel_tracepoint(tw_tracepoint_consider, &search);
	return search.found;
}

static int tw_tracepoint_attach(const struct tw_binding *binding)
{
	bool has_modules = false;
	int error;

	/* One callback serves tracepoints of every type, and such a kernel panics on that. */
	if (IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI))
		return tw_refuse(
			-EOPNOTSUPP,
			"tracepoint probes cannot run on a kernel that checks the types of indirect calls (CONFIG_CFI_CLANG)");
	tw_tracepoint_binding = binding;
	tw_tracepoints = tw_alloc(binding->count, sizeof(struct tracepoint *), "tracepoint probes");
	if (!tw_tracepoints)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count; i++) {
		const char *name = tw_tracepoint_site(i)->name;

		if (tw_tracepoint_site(i)->module) {
			has_modules = true;
			continue;
		}
		error = tw_tracepoint_register(i, tw_kernel_tracepoint(name));
		if (error)
			return tw_refuse(error, "the kernel refused tracepoint %s (error %d)", name,
					 error);
		cond_resched();
	}
	error = has_modules ? register_tracepoint_module_notifier(&tw_tracepoint_notifier) : 0;
	tw_tracepoint_follows_modules = has_modules && !error;
	return error ? tw_refuse(error, "cannot follow modules' tracepoints (error %d)", error) : 0;
}

/* Modules' tracepoints belong to the notifier, and stay. */
static void tw_tracepoint_rearm(const struct tw_binding *binding)
{
	for (size_t i = 0; i < binding->count; i++) {
		const struct tw_tracepoint_site *site = tw_tracepoint_site(i);

		if (site->module)
			continue;
		if (!tw_site_is_armed(&site->site))
			tw_tracepoint_unregister(i);
		else if (!tw_tracepoints[i])
			tw_arming_check(&site->site, tw_tracepoint_register(
							     i, tw_kernel_tracepoint(site->name)));
	}
}

static void tw_tracepoint_detach(void)
{
	if (tw_tracepoint_follows_modules)
		unregister_tracepoint_module_notifier(&tw_tracepoint_notifier);
	for (size_t i = 0; tw_tracepoints && i < tw_tracepoint_binding->count; i++)
		tw_tracepoint_unregister(i);
	tracepoint_synchronize_unregister();
}

const struct tw_source tw_tracepoint_source = {
	.attach = tw_tracepoint_attach,
	.rearm = tw_tracepoint_rearm,
	.detach = tw_tracepoint_detach,
};
