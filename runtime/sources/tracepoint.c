// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint.h"

#include "core/source.h"
#include "core/tracepoint_hook.h"
#include "tracepoint_callback.h"

/* One for each site. Those in modules change under the notifier's mutex. */
static struct tw_tracepoint_hook *tw_tracepoint_hooks;
static const struct tw_tracepoint_site *tw_tracepoint_sites;
static size_t tw_tracepoint_count;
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

void tw_tracepoint_fire(void *probes, const unsigned long *args)
{
	tw_fire(probes, NULL, args, NULL);
}

static void tw_tracepoint_hit17(void *probes, ulong a, ulong b, ulong c, ulong d, ulong e, ulong f,
				ulong g, ulong h, ulong i, ulong j, ulong k, ulong l, ulong m,
				ulong n, ulong o, ulong p, ulong q)
{
	const ulong args[TW_TRACEPOINT_ARGS_MAX] = { a, b, c, d, e, f, g, h, i,
						     j, k, l, m, n, o, p, q };

	tw_tracepoint_fire(probes, args);
}

static void *tw_tracepoint_callback(const struct tw_tracepoint_site *site)
{
	if (site->callback)
		return site->callback;
	if (site->arg_count <= 2)
		return tw_tracepoint_hit2;
	return site->arg_count <= 5 ? (void *)tw_tracepoint_hit5 : (void *)tw_tracepoint_hit17;
}

/* Process context. It is also called for each loaded module when it is registered and unregistered. */
static int tw_tracepoint_module_changes(struct notifier_block *block, unsigned long state,
					void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	for (size_t i = 0; module->num_tracepoints && i < tw_tracepoint_count; i++) {
		const struct tw_tracepoint_site *site = &tw_tracepoint_sites[i];
		int error = 0;

		if (!site->module || strcmp(site->module, module->name) != 0)
			continue;
		if (state == MODULE_STATE_COMING)
			error = tw_tracepoint_hook_attach(&tw_tracepoint_hooks[i], module);
		else
			tw_tracepoint_hook_detach(&tw_tracepoint_hooks[i]);
		if (error)
			tw_fail("the kernel refused tracepoint %s of module %s (error %d)",
				site->name, site->module, error);
	}
	return NOTIFY_OK;
}

static struct notifier_block tw_tracepoint_notifier = {
	.notifier_call = tw_tracepoint_module_changes,
};

static int tw_tracepoint_follow_modules(void)
{
	int error = register_tracepoint_module_notifier(&tw_tracepoint_notifier);

	if (error)
		return tw_refuse(error, "cannot follow modules' tracepoints (error %d)", error);
	tw_tracepoint_follows_modules = true;
	return 0;
}

static int tw_tracepoint_attach(const struct tw_binding *binding)
{
	bool has_modules = false;
	int error = 0;

	tw_tracepoint_hooks =
		tw_alloc(binding->count, sizeof(*tw_tracepoint_hooks), "tracepoint probes");
	if (!tw_tracepoint_hooks)
		return -ENOMEM;
	tw_tracepoint_sites = binding->sites;
	tw_tracepoint_count = binding->count;
	for (size_t i = 0; i < tw_tracepoint_count; i++) {
		const struct tw_tracepoint_site *site = &tw_tracepoint_sites[i];

		tw_tracepoint_hooks[i] = (struct tw_tracepoint_hook){
			.name = site->name,
			.callback = tw_tracepoint_callback(site),
			.data = (void *)site->site.probes,
		};
		if (site->module)
			has_modules = true;
		else
			error = tw_tracepoint_hook_require(&tw_tracepoint_hooks[i]);
		if (error)
			return error;
		cond_resched();
	}
	return has_modules ? tw_tracepoint_follow_modules() : 0;
}

/* Modules' tracepoints belong to the notifier, and stay. */
static void tw_tracepoint_rearm(const struct tw_binding *binding)
{
	for (size_t i = 0; i < tw_tracepoint_count; i++) {
		const struct tw_site *site = &tw_tracepoint_sites[i].site;
		struct tw_tracepoint_hook *hook = &tw_tracepoint_hooks[i];

		if (tw_tracepoint_sites[i].module)
			continue;
		if (!tw_site_is_armed(site))
			tw_tracepoint_hook_detach(hook);
		else if (!hook->tracepoint)
			tw_arming_check(site, tw_tracepoint_hook_attach(hook, NULL));
	}
}

static void tw_tracepoint_detach(void)
{
	if (tw_tracepoint_follows_modules)
		unregister_tracepoint_module_notifier(&tw_tracepoint_notifier);
	for (size_t i = 0; i < tw_tracepoint_count; i++)
		tw_tracepoint_hook_detach(&tw_tracepoint_hooks[i]);
	tracepoint_synchronize_unregister();
}

const struct tw_source tw_tracepoint_source = {
	.attach = tw_tracepoint_attach,
	.rearm = tw_tracepoint_rearm,
	.detach = tw_tracepoint_detach,
};
