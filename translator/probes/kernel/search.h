/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds what a probe point names in the kernel or in one module, from DWARF or from symbols. */
#ifndef TW_PROBES_KERNEL_SEARCH_H
#define TW_PROBES_KERNEL_SEARCH_H

#include "probes/kernel/site.h"

static inline bool search_has(const struct site_search *search, const char *component)
{
	return point_find(search->point, component);
}

void search_init(struct site_search *search, struct probe_context *context,
		 const struct probe_point *point, struct site_list *sites);

/* Adds the sites in search->module, or with NULL in the kernel. */
void search_file(struct site_search *search);

#endif
