/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pages that a confidential guest has yet to accept. Reading one ends the guest. Any context. */
#ifndef TW_COMPAT_PAGES_H
#define TW_COMPAT_PAGES_H

#include <linux/mm.h>

#ifdef CONFIG_UNACCEPTED_MEMORY

#include <linux/cc_platform.h>

static inline bool tw_host_has_unaccepted_pages(void)
{
	return cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT);
}

/* They are kept in whole blocks of the largest order, which are neither in use nor on a free list. */
static inline bool tw_page_may_be_unaccepted(unsigned long address)
{
	struct page *page, *first;

	if (!tw_host_has_unaccepted_pages() || !virt_addr_valid((void *)address))
		return false;
	page = virt_to_page((void *)address);
	first = pfn_to_page(round_down(page_to_pfn(page), MAX_ORDER_NR_PAGES));
	return !page_count(page) && !PageSlab(compound_head(page)) && !page_count(first) &&
	       !PageSlab(first) && !PageBuddy(first);
}

#else

#define tw_host_has_unaccepted_pages() false
#define tw_page_may_be_unaccepted(address) false

#endif

#endif
