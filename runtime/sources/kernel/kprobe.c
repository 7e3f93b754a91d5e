// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kprobe or a kretprobe for each site. A module's are attached whenever it is loaded. The mutex
 * orders that with the session's own attach and detach; a hook does not change while it is attached.
 */
#include "kprobe.h"

#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "core/source.h"

#include "kprobe_context.h"
#include "kprobe_control.h"
#include "return_instances.h"

struct tw_kprobe_hook {
	struct kretprobe kretprobe; /* or only its kp */
	struct kprobe saver;
	const struct tw_kprobe_site *site;
	unsigned long callers[TW_CALLERS_MAX];
	int caller_count;
	bool attached;
};

static DEFINE_MUTEX(tw_kprobe_mutex);
static struct {
	struct tw_kprobe_hook *hooks;
	size_t count;
	struct kprobe **leaving; /* room for a batch */
	struct kretprobe **leaving_returns;
	int instances;
	size_t attached, refused_later;
	bool watching;
} tw_kprobes;

static bool tw_kprobe_is_wanted(const struct tw_kprobe_hook *hook, struct pt_regs *regs)
{
	return likely(!hook->caller_count) ||
	       tw_called_through(regs, !hook->site->offset, hook->callers, hook->caller_count);
}

/* These three run in any context. */
static int tw_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct tw_kprobe_hook *hook =
		container_of(kprobe, struct tw_kprobe_hook, kretprobe.kp);

	if (tw_kprobe_is_wanted(hook, regs))
		tw_fire(hook->site->site.probes, regs, NULL, NULL);
	return 0;
}

static int tw_kprobe_entered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	const struct tw_kprobe_hook *hook =
		container_of(kretprobe, struct tw_kprobe_hook, kretprobe);

	return !kretprobe || !tw_kprobe_is_wanted(hook, regs) ||
	       (hook->site->site.entry_probes &&
		!tw_fire(hook->site->site.entry_probes, regs, NULL, instance->data));
}

static int tw_kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);

	if (kretprobe)
		tw_fire(container_of(kretprobe, struct tw_kprobe_hook, kretprobe)
				->site->site.probes,
			regs, NULL, instance->data);
	return 0;
}

static unsigned long tw_kprobe_address(struct module *module, const char *anchor, long distance)
{
	unsigned long address;

	if (!module)
		return tw_kernel_address(NULL, distance);
	rcu_read_lock_sched();
	address = tw_module_symbol(module, anchor);
	rcu_read_unlock_sched();
	return address ? address + distance : 0;
}

static void tw_kprobe_find_callers(struct tw_kprobe_hook *hook, struct module *module)
{
	static char anchor[512]; /* under the mutex */
	const char *text = hook->site->callers ?: "";
	long distance;
	int length;

	for (; hook->caller_count < TW_CALLERS_MAX &&
	       sscanf(text, "%511s %ld%n", anchor, &distance, &length) == 2;
	     text += length)
		hook->callers[hook->caller_count++] = tw_kprobe_address(module, anchor, distance);
}

static bool tw_is_ftrace_site(unsigned long address)
{
	bool found = false;
#ifdef CONFIG_KPROBES_ON_FTRACE
	static struct ftrace_ops trial; /* under the mutex, and never registered */

	found = !ftrace_set_filter_ip(&trial, address, 0, 1);
	ftrace_free_filter(&trial);
	memset(&trial, 0, sizeof(trial));
#endif
	return found;
}

/*
 * To optimise a kprobe, x86 decodes its whole function. A module's last function seems to reach the
 * end of its pages, and where the next page is not mapped the decoder can run into it and oops.
 */
static bool tw_kprobe_would_overrun(unsigned long symbol, long offset)
{
	static char text[KSYM_SYMBOL_LEN]; /* under the mutex */
	unsigned long start, size;
	u8 byte;

	if (!IS_ENABLED(CONFIG_X86))
		return false;
	if (!IS_ENABLED(CONFIG_OPTPROBES))
		return false;
	sprint_symbol(text, symbol + offset);
	return sscanf(strchrnul(text, '+'), "+%lx/%lx", &start, &size) == 2 &&
	       !tw_copy_kernel(&byte, (long)(symbol + offset - start + size), 1) &&
	       (offset || !tw_is_ftrace_site(symbol));
}

static int tw_kprobe_register(struct tw_kprobe_hook *hook, struct module *module,
			      unsigned long symbol)
{
	const struct tw_kprobe_site *site = hook->site;
	struct kretprobe *kretprobe = &hook->kretprobe;
	int error;

	if (site->address.symbol ? module && tw_kprobe_would_overrun(symbol, site->offset) :
				   tw_kprobe_would_overrun(site->offset, 0))
		return -EOVERFLOW;
	*hook = (struct tw_kprobe_hook){ .site = site };
	tw_kprobe_find_callers(hook, module);
	hook->saver = (struct kprobe){ .addr = (kprobe_opcode_t *)symbol,
				       .pre_handler = tw_save_arguments };
	error = site->saves_arguments ? register_kprobe(&hook->saver) : 0;
	if (error)
		return error;
	kretprobe->kp.addr = (kprobe_opcode_t *)(symbol + site->offset);
	kretprobe->kp.pre_handler = tw_kprobe_hit;
	kretprobe->entry_handler = tw_kprobe_entered;
	kretprobe->handler = tw_kprobe_returned;
	kretprobe->data_size = site->site.saved_size;
	kretprobe->maxactive = (int)site->max_active ?: tw_kprobes.instances;
	error = site->is_return ? register_kretprobe(kretprobe) : register_kprobe(&kretprobe->kp);
	if (error && site->saves_arguments)
		unregister_kprobe(&hook->saver);
	hook->attached = !error;
	tw_kprobes.attached += !error;
	return error;
}

static bool tw_kprobe_is_in(const struct tw_kprobe_hook *hook, const struct module *module)
{
	return hook->site->module && !strcmp(hook->site->module, module->name);
}

/* Returns 0 if the module is gone from there: it frees its start-up code. */
static int tw_kprobe_register_in(struct tw_kprobe_hook *hook, struct module *module)
{
	const struct tw_kprobe_site *site = hook->site;
	unsigned long symbol;

	if (!tw_module_has_build_id(module, site->build_id))
		return -ENOEXEC;
	symbol = tw_kprobe_address(module, site->anchor, site->address.from_anchor);
	if (!symbol)
		return *site->build_id ? 0 : -ENOENT;
	return tw_kprobe_register(hook, module, symbol);
}

/* Those in @module; with NULL, all. */
static void tw_kprobe_unregister(const struct module *module)
{
	int plain = 0, returns = 0;

	for (struct tw_kprobe_hook *hook = tw_kprobes.hooks;
	     hook < tw_kprobes.hooks + tw_kprobes.count; hook++) {
		if (!hook->attached || (module && !tw_kprobe_is_in(hook, module)))
			continue;
		hook->attached = false;
		if (hook->site->is_return)
			tw_kprobes.leaving_returns[returns++] = &hook->kretprobe;
		else
			tw_kprobes.leaving[plain++] = &hook->kretprobe.kp;
		if (hook->site->saves_arguments)
			tw_kprobes.leaving[plain++] = &hook->saver;
		atomic_long_add((long)(hook->kretprobe.nmissed + hook->kretprobe.kp.nmissed),
				&tw_state.missed);
	}
	unregister_kprobes(tw_kprobes.leaving, plain);
	unregister_kretprobes(tw_kprobes.leaving_returns, returns);
}

#define TW_OTHER_BUILD "the loaded module %s is not the build that this script was made for"

/* Process context: that of whoever loads or unloads the module. */
static int tw_kprobe_module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	mutex_lock(&tw_kprobe_mutex);
	if (state == MODULE_STATE_GOING)
		tw_kprobe_unregister(module);
	for (size_t i = 0; state == MODULE_STATE_COMING && i < tw_kprobes.count; i++) {
		struct tw_kprobe_hook *hook = &tw_kprobes.hooks[i];
		int error = !hook->attached && tw_kprobe_is_in(hook, module) ?
				    tw_kprobe_register_in(hook, module) :
				    0;

		if (error == -ENOEXEC) {
			tw_fail(TW_OTHER_BUILD, module->name);
			break;
		}
		tw_kprobes.refused_later += error != 0;
	}
	mutex_unlock(&tw_kprobe_mutex);
	return NOTIFY_DONE;
}

static struct notifier_block tw_kprobe_notifier = { .notifier_call = tw_kprobe_module_changed };

/* Under the mutex. *waits is set if the site's module may yet be loaded. */
static int tw_kprobe_attach_one(struct tw_kprobe_hook *hook, bool *waits)
{
	const struct tw_kprobe_site *site = hook->site;
	unsigned long symbol = 0;
	struct module *module;
	int error = 0;

	if (site->module) {
		*waits = true;
		rcu_read_lock_sched();
		module = tw_module_find(site->module);
		module = try_module_get(module) ? module : NULL;
		rcu_read_unlock_sched();
		if (module && !hook->attached)
			error = tw_kprobe_register_in(hook, module);
		module_put(module);
		if (error == -ENOEXEC)
			return tw_refuse(error, TW_OTHER_BUILD, site->module);
	} else {
		error = site->address.symbol ? tw_address_resolve(&site->address, &symbol) : 0;
		if (error)
			return error;
		error = tw_kprobe_register(hook, NULL, symbol);
	}
	if (error != -EOVERFLOW)
		return tw_site_registered(&site->site, error);
	tw_warn("probe %s is left out: a kprobe in a module's last function can crash this kernel",
		site->site.probes->point);
	return 0;
}

static int tw_kprobe_prepare(const struct tw_binding *binding)
{
	const struct tw_kprobe_site *sites = binding->sites;
	size_t returns = 0;
	int error = 0;

	tw_kprobes.hooks = tw_alloc(binding->count, sizeof(*tw_kprobes.hooks), "kprobes");
	tw_kprobes.leaving = tw_alloc(2 * binding->count, sizeof(struct kprobe *), "kprobes");
	tw_kprobes.leaving_returns =
		tw_alloc(binding->count, sizeof(struct kretprobe *), "kprobes");
	if (!tw_kprobes.hooks || !tw_kprobes.leaving || !tw_kprobes.leaving_returns)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count; i++)
		returns += sites[i].is_return;
	tw_kprobes.instances = tw_return_default_instances(returns);
	for (size_t i = 0; i < binding->count && !error; i++) {
		tw_kprobes.hooks[i].site = &sites[i];
		if (sites[i].is_return)
			error = tw_return_account(&sites[i].site,
						  (int)sites[i].max_active ?: tw_kprobes.instances);
		else if (sites[i].saves_arguments)
			error = tw_prepare_saved_arguments();
	}
	tw_kprobes.count = error ? 0 : binding->count;
	return error;
}

static int tw_kprobe_attach(const struct tw_binding *binding)
{
	int error = tw_kprobe_prepare(binding) ?: register_module_notifier(&tw_kprobe_notifier);
	bool waits = false;

	tw_kprobes.watching = !error;
	mutex_lock(&tw_kprobe_mutex);
	for (size_t i = 0; i < tw_kprobes.count && !error; i++) {
		error = tw_kprobe_attach_one(&tw_kprobes.hooks[i], &waits);
		cond_resched();
	}
	if (!error && !waits && !tw_kprobes.attached)
		error = tw_refuse(-EINVAL, "the kernel refused every statement probe");
	mutex_unlock(&tw_kprobe_mutex);
	return error;
}

static void tw_kprobe_rearm_all(const struct tw_binding *binding)
{
	mutex_lock(&tw_kprobe_mutex);
	for (size_t i = 0; i < tw_kprobes.count; i++)
		if (tw_kprobes.hooks[i].attached)
			tw_kprobe_rearm(&tw_kprobes.hooks[i].kretprobe.kp,
					&tw_kprobes.hooks[i].site->site);
	mutex_unlock(&tw_kprobe_mutex);
}

static void tw_kprobe_detach(void)
{
	if (tw_kprobes.watching)
		unregister_module_notifier(&tw_kprobe_notifier);
	tw_kprobe_unregister(NULL);
	if (tw_kprobes.refused_later)
		tw_warn("%zu probes could not be placed in modules that were loaded later",
			tw_kprobes.refused_later);
	memset(&tw_kprobes, 0, sizeof(tw_kprobes));
}

const struct tw_source tw_kprobe_source = {
	.attach = tw_kprobe_attach,
	.rearm = tw_kprobe_rearm_all,
	.detach = tw_kprobe_detach,
};
