// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint.h"

#include "compat/tracepoints.h"
#include "core/source.h"
#include "script/memory.h"
#include "tracepoint_private.h"

#define TW_REGISTER_WORDS 5 /* at least, after a callback's data */

static struct tw_tracepoint *tw_tracepoints;
static size_t tw_tracepoint_count;
static bool tw_tracepoint_follows_modules;

/*
 * Any context, with preemption off. A callback may declare more arguments than its tracepoint
 * passes: the extra ones are junk from registers, and no handler reads them.
 */
static __no_stack_protector void tw_tracepoint_hit2(void *probes, ulong a, ulong b)
{
	const ulong args[] = { a, b };

	tw_gate_fire(probes, NULL, args, NULL);
}

static __no_stack_protector void tw_tracepoint_hit5(void *probes, ulong a, ulong b, ulong c,
						    ulong d, ulong e)
{
	const ulong args[] = { a, b, c, d, e };

	tw_gate_fire(probes, NULL, args, NULL);
}

void tw_tracepoint_fire(struct tw_tracepoint_hit *hit)
{
	const struct tw_probe *probes = hit->tracepoint->site->site.probes;

	if (tw_is_metered)
		TW_METERED(hit->tracepoint->kind, tw_fire(probes, NULL, hit->args, NULL));
	else
		tw_fire(probes, NULL, hit->args, NULL);
}

static __no_stack_protector void tw_tracepoint_hit_metered(void *data, ulong a, ulong b, ulong c,
							   ulong d, ulong e)
{
	const struct tw_tracepoint *tracepoint = data;
	const ulong args[] = { a, b, c, d, e };

	TW_METERED(tracepoint->kind, tw_fire(tracepoint->site->site.probes, NULL, args, NULL));
}

/* Arguments that may not exist must not be looked for past the stack's top, which ends a page. */
static long tw_tracepoint_readable_words(unsigned long stack_arguments)
{
	long on_page = (PAGE_ALIGN(stack_arguments) - stack_arguments) / sizeof(long);
	char byte;

	if (TW_REGISTER_WORDS + on_page >= TW_TRACEPOINT_ARGS_MAX ||
	    tw_copy_kernel(&byte, PAGE_ALIGN(stack_arguments), 1))
		return TW_TRACEPOINT_ARGS_MAX;
	return TW_REGISTER_WORDS + on_page;
}

static noinline __no_sanitize_address void tw_tracepoint_fire_with(struct tw_tracepoint *tracepoint,
								   va_list args,
								   unsigned long stack_arguments)
{
	struct tw_tracepoint_hit hit = { .tracepoint = tracepoint };
	long count = tracepoint->site->arg_count;

	if (count == TW_TRACEPOINT_ARGS_MAX)
		count = tw_tracepoint_readable_words(stack_arguments);
	for (long i = 0; i < count; i++)
		hit.args[i] = va_arg(args, unsigned long);
	tw_fire(tracepoint->site->site.probes, NULL, hit.args, NULL);
}

/* Words are passed to a variadic function as they are to any other. */
static __no_sanitize_address __no_stack_protector void
tw_tracepoint_hit_any(struct tw_tracepoint *tracepoint, ...)
{
	enum tw_meter_token token =
		tw_is_metered ? tw_meter_enter(tracepoint->kind) : TW_METER_INNER;
	va_list args;

	va_start(args, tracepoint);
	tw_tracepoint_fire_with(tracepoint, args, tw_caller_stack_pointer());
	va_end(args);
	if (token != TW_METER_INNER)
		tw_meter_leave(tracepoint->kind, token);
}

static struct tw_tracepoint_hook tw_tracepoint_choose_hook(struct tw_tracepoint *tracepoint)
{
	const struct tw_tracepoint_site *site = tracepoint->site;
	struct tw_tracepoint_hook hook = { .name = site->name,
					   .callback =
						   site->callback ?: (void *)tw_tracepoint_hit_any,
					   .data = tracepoint };

	if (site->callback || tracepoint->file || site->arg_count > TW_REGISTER_WORDS)
		return hook;
	hook.callback = tw_tracepoint_hit_metered;
	if (tw_is_metered)
		return hook;
	hook.callback =
		site->arg_count <= 2 ? (void *)tw_tracepoint_hit2 : (void *)tw_tracepoint_hit5;
	hook.data = (void *)site->site.probes;
	return hook;
}

int __weak tw_fields_prepare(struct tw_tracepoint *tracepoint)
{
	return 0;
}

int __weak tw_fields_bind(struct tw_tracepoint *tracepoint, const struct module *module)
{
	return 0;
}

void __weak tw_fields_release(void)
{
}

/* Process context. It is also called for each loaded module when it is registered and unregistered. */
static int tw_tracepoint_module_changes(struct notifier_block *block, unsigned long state,
					void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	for (size_t i = 0; module->num_tracepoints && i < tw_tracepoint_count; i++) {
		struct tw_tracepoint *tracepoint = &tw_tracepoints[i];
		const struct tw_tracepoint_site *site = tracepoint->site;
		int error;

		if (!site->module || strcmp(site->module, module->name) != 0)
			continue;
		if (state != MODULE_STATE_COMING) {
			tw_tracepoint_hook_detach(&tracepoint->hook);
			continue;
		}
		error = tw_fields_bind(tracepoint, module);
		if (!error)
			error = tw_tracepoint_hook_attach(&tracepoint->hook, module);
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
	const struct tw_tracepoint_site *sites = binding->sites;
	bool has_modules = false;

	tw_tracepoints = tw_alloc(binding->count, sizeof(*tw_tracepoints), "tracepoint probes");
	if (!tw_tracepoints)
		return -ENOMEM;
	tw_tracepoint_count = binding->count;
	for (size_t i = 0; i < tw_tracepoint_count; i++) {
		struct tw_tracepoint *tracepoint = &tw_tracepoints[i];
		int error;

		tracepoint->site = &sites[i];
		tracepoint->kind = tw_tracepoint_hook_kind(sites[i].name);
		error = tw_fields_prepare(tracepoint);
		if (error)
			return error;
		tracepoint->hook = tw_tracepoint_choose_hook(tracepoint);
		if (sites[i].module)
			has_modules = true;
		else
			error = tw_tracepoint_hook_require(&tracepoint->hook);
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
		const struct tw_site *site = &tw_tracepoints[i].site->site;
		struct tw_tracepoint_hook *hook = &tw_tracepoints[i].hook;

		if (tw_tracepoints[i].site->module)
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
		tw_tracepoint_hook_detach(&tw_tracepoints[i].hook);
	tracepoint_synchronize_unregister();
	tw_fields_release();
}

const struct tw_source tw_tracepoint_source = {
	.attach = tw_tracepoint_attach,
	.rearm = tw_tracepoint_rearm,
	.detach = tw_tracepoint_detach,
};
