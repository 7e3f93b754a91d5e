// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel_address.h"

#include <linux/kallsyms.h>
#include <linux/sched.h>

#include "module_symbol.h"
#include "state/state.h"

int tw_address_resolve(const struct tw_address *place, unsigned long *address)
{
	static char found[KSYM_SYMBOL_LEN]; /* under the session's mutex */

	*address = (unsigned long)schedule + place->from_anchor;
	sprint_symbol(found, *address);
	/* The kernel may know the place by another of its names, but a symbol must start there. */
	if (!strstr(found, "+0x0/"))
		return tw_refuse(
			-ENOEXEC,
			"%s is not where it was in the kernel that this module was built for",
			place->symbol);
	return 0;
}

long tw_kernel_address(struct tw_context *c, long from_anchor)
{
	return (long)schedule + from_anchor;
}

unsigned long tw_anchored_address(struct module *module, const char *anchor, long distance)
{
	unsigned long address;

	if (!module)
		return tw_kernel_address(NULL, distance);
	rcu_read_lock_sched();
	address = tw_module_symbol(module, anchor);
	rcu_read_unlock_sched();
	return address ? address + distance : 0;
}
