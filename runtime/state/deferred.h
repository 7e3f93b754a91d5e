/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a CPU's handlers leave for irq_work to finish. Each work is set up on its first use. */
#ifndef TW_STATE_DEFERRED_H
#define TW_STATE_DEFERRED_H

#include <linux/irq_work.h>

struct tw_raise_request {
	struct irq_work work;
	struct pid *thread; /* NULL: the request is free */
	u64 signals;
};

struct tw_map_hold {
	struct mm_struct *mm; /* locked until the work has run, so exit_mmap() cannot finish */
	struct irq_work work;
};

struct tw_map_lock {
	struct mm_struct *lent; /* locked by the uprobe that is running on this CPU */
	struct tw_map_hold brief, until_tick;
	unsigned int relocks;
};

#endif
