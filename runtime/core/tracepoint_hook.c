// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint_hook.h"

#include "state/state.h"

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

static struct tracepoint *tw_tracepoint_find(const char *name, const struct module *module)
{
	struct tw_tracepoint_search search = { .name = name };

	if (!module)
		for_each_kernel_tracepoint(tw_tracepoint_consider, &search);
	for (unsigned int i = 0; module && i < module->num_tracepoints; i++)
		tw_tracepoint_consider(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), &search);
	return search.found;
}

int tw_tracepoint_hook_attach(struct tw_tracepoint_hook *hook, const struct module *module)
{
	struct tracepoint *tracepoint = tw_tracepoint_find(hook->name, module);
	int error;

	if (!tracepoint)
		return -ENOENT;
	error = tracepoint_probe_register_prio(tracepoint, hook->callback, hook->data,
					       hook->runs_last ? 0 : TRACEPOINT_DEFAULT_PRIO);
	if (!error)
		hook->tracepoint = tracepoint;
	return error;
}

int tw_tracepoint_hook_require(struct tw_tracepoint_hook *hook)
{
	int error = tw_tracepoint_hook_attach(hook, NULL);

	if (error)
		return tw_refuse(error, "the kernel refused tracepoint %s (error %d)", hook->name,
				 error);
	return 0;
}

void tw_tracepoint_hook_detach(struct tw_tracepoint_hook *hook)
{
	if (hook->tracepoint)
		tracepoint_probe_unregister(hook->tracepoint, hook->callback, hook->data);
	hook->tracepoint = NULL;
}
