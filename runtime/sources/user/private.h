/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of uprobe.c share. */
#ifndef TW_SOURCES_USER_PRIVATE_H
#define TW_SOURCES_USER_PRIVATE_H

#include <linux/rbtree.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "arch/contract.h"
#include "compat/kernel.h"
#include "compat/tasks.h"
#include "compat/uprobes.h"
#include "core/source.h"
#include "uprobe.h"
#include "user/in_uprobe.h"
#include "user/scope.h"

/* A site, at run time. Only arming changes it once it is attached. */
struct tw_user_hook {
	const struct tw_uprobe_site *site;
	const struct tw_task_filter *filter;
	const struct tw_task_filter *wider_filter; /* for its instructions in other files */
	struct tw_open_file *file; /* NULL: it could not be placed */
	unsigned int generation; /* calls that began in an earlier one may have returned unseen */
	bool is_live;
	bool reads_user;
	bool meets_entry; /* it is hooked at the entry as well as past the prologue */
	bool watches_at_entry; /* its return address, in case it leaves by a jump */
	bool has_repeats;
	bool only_fires; /* it has one action, which needs no notes */
	bool fires_plainly; /* and it reads no user memory, and is for any program */
};

/* In the order in which they happen at one instruction. */
enum tw_action_kind {
	TW_ACTION_KEEP_REGISTERS,
	TW_ACTION_SETTLE_FRAME, /* decides what a new call makes of those that began with its frame */
	TW_ACTION_BEGIN_PROLOGUE,
	TW_ACTION_ARRIVE, /* runs the site's probes, or begins its call */
	TW_ACTION_WATCH_CALLER,
	TW_ACTION_RETURN, /* of a site that needs nothing from its entry */
	TW_ACTION_END_CALLS,
	TW_ACTION_REPEAT,
	TW_ACTION_UNWIND,
	TW_ACTION_RAISE_SEMAPHORES,
};

struct tw_action {
	struct tw_action *next;
	enum tw_action_kind kind;
	const struct tw_user_hook *hook;
	const struct tw_task_filter *filter;
	const struct tw_user_point *point; /* or NULL */
};

/* One instruction that is hooked, for any number of sites. */
struct tw_spot {
	struct tw_uprobe uprobe;
	struct tw_spot *next, *next_in_bucket;
	struct tw_open_file *file;
	long offset, address;
	const struct tw_uprobe_site *marker; /* whose semaphore it raises; or NULL */
	struct tw_action *actions;
	enum tw_step_class step_class; /* known only with a watch */
	bool was_refused;
	bool is_landing; /* calls return here, and are ended here */
};

/* One hit. */
struct tw_hit {
	struct pt_regs *regs;
	struct tw_spot *spot;
	struct tw_user_process *process; /* NULL until it is needed */
	unsigned long serial; /* of the call that begins here */
};

/* Where a call's frame is. In Go that is a distance from the goroutine's stack, which may move. */
struct tw_frame {
	unsigned long goroutine, position;
};

enum tw_note_kind {
	TW_NOTE_CALL, /* in progress; its bytes are the @entry values */
	TW_NOTE_PROLOGUE, /* a call that is in its prologue; with its struct pt_regs */
	TW_NOTE_REGISTERS, /* the same, for the last call of a function with this frame */
	TW_NOTE_REPEAT, /* the thread is about to come back to a site */
	TW_NOTE_KINDS
};

/* Something that is remembered about a frame. Of those for one frame, the latest call's come first. */
struct tw_note {
	struct rb_node node;
	struct tw_frame frame;
	unsigned long serial;
	const struct tw_user_hook *hook;
	unsigned long bias, return_address;
	unsigned int generation, size;
	pid_t thread;
	bool was_unwound; /* an exception or a long jump began inside it, so it may be over */
	bool is_unwatched; /* it has been counted as skipped */
	char bytes[] __aligned(sizeof(long));
};

/* It lasts as long as the memory map has users. Any of its threads may touch any note. */
struct tw_user_process {
	struct hlist_node link;
	struct rcu_head rcu;
	struct mm_struct *mm;
	struct mutex mutex; /* covers what follows */
	struct rb_root notes[TW_NOTE_KINDS];
	unsigned long serial;
};

static int tw_spot_hit(TW_UPROBE_HIT(self, regs));
static int tw_spot_hit_metered(TW_UPROBE_HIT(self, regs));

#endif
