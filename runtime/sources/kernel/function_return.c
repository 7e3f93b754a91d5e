// SPDX-License-Identifier: GPL-2.0-or-later
/* Function return, by kretprobes. A call's @entry values live in the kretprobe's own instance. */
#include <linux/kprobes.h>

#include "core/source.h"
#include "function.h"
#include "kprobe_control.h"
#include "return_instances.h"

struct tw_return_hook {
	struct kretprobe kretprobe;
	const struct tw_site *site;
};

static struct kretprobe **tw_kretprobes;
static int tw_kretprobe_count;

/* NULL for a call that outlived its probe. */
static __always_inline const struct tw_site *tw_return_site_of(struct kretprobe_instance *instance)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);

	return kretprobe ? container_of(kretprobe, struct tw_return_hook, kretprobe)->site : NULL;
}

/* Any context. Nonzero keeps the return from being probed, since it would have no values. */
static int tw_return_entered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct tw_site *site = tw_return_site_of(instance);

	return !site || !tw_gate_fire(site->entry_probes,
				      (struct tw_event){ .regs = regs, .saved = instance->data });
}

/* Any context. */
static int tw_return_hit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct tw_site *site = tw_return_site_of(instance);

	if (site)
		tw_gate_fire(site->probes,
			     (struct tw_event){ .regs = regs, .saved = instance->data });
	return 0;
}

static int tw_return_register(const struct tw_return_site *site, struct tw_return_hook *hook,
			      int instances)
{
	struct kretprobe *kretprobe = &hook->kretprobe;
	unsigned long address;
	int error = tw_address_resolve(&site->address, &address);

	hook->site = &site->site;
	kretprobe->kp.addr = (kprobe_opcode_t *)address;
	kretprobe->handler = tw_return_hit;
	kretprobe->entry_handler = site->site.entry_probes ? tw_return_entered : NULL;
	kretprobe->data_size = site->site.saved_size;
	kretprobe->maxactive = (int)site->max_active ?: instances;
	error = error ?: tw_return_account(&site->site, kretprobe->maxactive);
	if (error)
		return error;
	error = register_kretprobe(kretprobe);
	if (!error)
		tw_kretprobes[tw_kretprobe_count++] = kretprobe;
	return tw_site_registered(&site->site, error);
}

static int tw_return_attach(const struct tw_binding *binding)
{
	struct tw_return_hook *hooks = tw_alloc(binding->count, sizeof(*hooks), "return probes");
	int instances = tw_return_default_instances(binding->count), error = 0;

	tw_kretprobes = tw_alloc(binding->count, sizeof(struct kretprobe *), "return probes");
	if (!hooks || !tw_kretprobes)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count && !error; i++)
		error = tw_return_register((const struct tw_return_site *)binding->sites + i,
					   &hooks[i], instances);
	if (!error && !tw_kretprobe_count)
		return tw_refuse(-EINVAL, "the kernel refused every return probe");
	return error;
}

static void tw_return_rearm(const struct tw_binding *binding)
{
	for (int i = 0; i < tw_kretprobe_count; i++)
		tw_kprobe_rearm(
			&tw_kretprobes[i]->kp,
			container_of(tw_kretprobes[i], struct tw_return_hook, kretprobe)->site);
}

static void tw_return_detach(void)
{
	unregister_kretprobes(tw_kretprobes, tw_kretprobe_count);
	while (tw_kretprobe_count) {
		const struct kretprobe *kretprobe = tw_kretprobes[--tw_kretprobe_count];

		atomic_long_add((long)(kretprobe->nmissed + kretprobe->kp.nmissed),
				&tw_state.missed);
	}
}

const struct tw_source tw_return_source = {
	.attach = tw_return_attach,
	.rearm = tw_return_rearm,
	.detach = tw_return_detach,
};
