// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The processes that have notes. Process context; tw_processes_mutex covers changes to the table,
 * which is read under RCU. A child starts with the calls that its parent's thread was in.
 */
#include <linux/hashtable.h>

#include "compat/tracepoints.h"
#include "core/tracepoint_hook.h"
#include "sources/user/private.h"

#define TW_FORKS_MAX 1024 /* that are waiting to be looked at */
#define TW_SWEEP_MIN 16

static DEFINE_MUTEX(tw_processes_mutex);
static DEFINE_HASHTABLE(tw_processes, 10);
static unsigned long tw_process_count, tw_next_sweep = TW_SWEEP_MIN;

/* The tracepoint cannot allocate, so it queues. No note changes until the queue is empty. */
static struct tw_fork {
	struct mm_struct *parent, *child;
	pid_t parent_thread, child_thread;
	unsigned long stack;
} * tw_forks;
static unsigned int tw_forks_first, tw_forks_end;
static DEFINE_RAW_SPINLOCK(tw_forks_lock); /* among those that queue */

static struct tw_user_process *tw_process_find(struct mm_struct *mm)
{
	struct tw_user_process *process;

	rcu_read_lock();
	hash_for_each_possible_rcu(tw_processes, process, link,
				   (unsigned long)mm) if (process->mm == mm) break;
	rcu_read_unlock();
	return process;
}

static void tw_processes_sweep(bool takes_all)
{
	struct tw_user_process *process;
	struct hlist_node *next;
	struct tw_note *note, *other;
	int bucket;

	hash_for_each_safe(tw_processes, bucket, next, process, link)
	{
		if (!takes_all && atomic_read(&process->mm->mm_users))
			continue;
		hash_del_rcu(&process->link);
		for (int kind = 0; kind < TW_NOTE_KINDS; kind++)
			rbtree_postorder_for_each_entry_safe(note, other, &process->notes[kind],
							     node) tw_note_free(note);
		mmdrop(process->mm);
		kfree_rcu(process, rcu);
		tw_process_count--;
		cond_resched();
	}
	tw_next_sweep = tw_process_count + tw_process_count / 4 + TW_SWEEP_MIN;
}

/* Under the table's mutex. */
static struct tw_user_process *tw_process_add(struct mm_struct *mm)
{
	struct tw_user_process *process = tw_process_find(mm);

	if (process)
		return process;
	if (tw_process_count >= tw_next_sweep)
		tw_processes_sweep(false);
	process = kzalloc(sizeof(*process), GFP_KERNEL | __GFP_NOWARN);
	if (!process) {
		this_cpu_inc(tw_cpus->skipped[TW_SKIP_USER_ENTRY]);
		return NULL;
	}
	mmgrab(mm);
	process->mm = mm;
	mutex_init(&process->mutex);
	hash_add_rcu(tw_processes, &process->link, (unsigned long)mm);
	tw_process_count++;
	return process;
}

/* The child takes its own mutex only once the fork has left the queue. */
static void tw_fork_settle(const struct tw_fork *fork)
{
	struct tw_user_process *child = tw_process_add(fork->child),
			       *parent = tw_process_find(fork->parent);

	if (!parent || !child)
		return;
	mutex_lock(&parent->mutex);
	child->serial = parent->serial;
	for (int kind = 0; kind < TW_NOTE_KINDS; kind++) {
		struct tw_note *note = tw_note_from(&parent->notes[kind],
						    (struct tw_frame){ .position = fork->stack });

		for (; note && note->thread == fork->parent_thread; note = tw_note_next(note)) {
			struct tw_note *copy = tw_note_allocate(note->size - sizeof(*note));

			if (!copy)
				continue;
			memcpy(copy, note, note->size);
			copy->thread = fork->child_thread;
			copy->is_unwatched = false;
			tw_note_insert(&child->notes[kind], copy);
		}
	}
	mutex_unlock(&parent->mutex);
}

static bool tw_forks_are_queued(void)
{
	return smp_load_acquire(&tw_forks_first) != smp_load_acquire(&tw_forks_end);
}

static void tw_forks_settle(struct work_struct *work)
{
	mutex_lock(&tw_processes_mutex);
	while (tw_forks_are_queued()) {
		const struct tw_fork *fork = &tw_forks[tw_forks_first % TW_FORKS_MAX];

		tw_fork_settle(fork);
		mmput(fork->parent);
		mmdrop(fork->child);
		smp_store_release(&tw_forks_first, tw_forks_first + 1);
	}
	mutex_unlock(&tw_processes_mutex);
}

static DECLARE_WORK(tw_forks_work, tw_forks_settle);

/* In the parent, with preemption off. */
static void tw_process_forked(void *data, struct task_struct *parent, struct task_struct *child)
{
	if (!child->mm || child->mm == parent->mm ||
	    (!tw_forks_are_queued() && !tw_process_find(parent->mm)))
		return;
	raw_spin_lock(&tw_forks_lock);
	if (tw_forks_end - smp_load_acquire(&tw_forks_first) < TW_FORKS_MAX) {
		/* So that a parent which ends at once is not swept before its notes are copied. */
		mmget(parent->mm);
		mmgrab(child->mm);
		tw_forks[tw_forks_end % TW_FORKS_MAX] = (struct tw_fork){
			.parent = parent->mm,
			.child = child->mm,
			.parent_thread = parent->pid,
			.child_thread = child->pid,
			.stack = user_stack_pointer(task_pt_regs(parent)),
		};
		smp_store_release(&tw_forks_end, tw_forks_end + 1);
	} else {
		this_cpu_inc(tw_cpus->skipped[TW_SKIP_USER_ENTRY]);
	}
	raw_spin_unlock(&tw_forks_lock);
	schedule_work(&tw_forks_work);
}

TW_CHECK_CALLBACK(sched_process_fork, tw_process_forked)

static struct tw_tracepoint_hook tw_fork_hook = { .name = "sched_process_fork",
						  .callback = tw_process_forked };

/* Locks the current process's notes. NULL if it has none, and is not to @have_some. */
static struct rb_root *tw_notes_lock(struct tw_hit *hit, enum tw_note_kind kind, bool have_some)
{
	if (!hit->process) {
		if (unlikely(tw_forks_are_queued()))
			tw_forks_settle(NULL);
		hit->process = tw_process_find(current->mm);
	}
	if (unlikely(!hit->process && have_some)) {
		mutex_lock(&tw_processes_mutex);
		hit->process = tw_process_add(current->mm);
		mutex_unlock(&tw_processes_mutex);
	}
	if (!hit->process)
		return NULL;
	mutex_lock(&hit->process->mutex);
	return &hit->process->notes[kind];
}

static void tw_notes_unlock(struct tw_hit *hit)
{
	mutex_unlock(&hit->process->mutex);
}

/* Takes over @note. */
static void tw_note_keep(struct tw_hit *hit, enum tw_note_kind kind, struct tw_note *note)
{
	struct rb_root *notes = tw_notes_lock(hit, kind, true);

	if (!notes) {
		tw_note_free(note);
		return;
	}
	tw_note_insert(notes, note);
	tw_notes_unlock(hit);
}

/* Under the session's mutex. Returns 0 or tw_refuse()'s error. */
static int tw_processes_follow_forks(void)
{
	if (tw_forks)
		return 0;
	tw_forks = tw_alloc(TW_FORKS_MAX, sizeof(*tw_forks), "process probes");
	return tw_forks ? tw_tracepoint_hook_require(&tw_fork_hook) : -ENOMEM;
}

/* Once no uprobe can run. */
static void tw_processes_release(void)
{
	if (tw_fork_hook.tracepoint) {
		tw_tracepoint_hook_detach(&tw_fork_hook);
		tracepoint_synchronize_unregister();
		flush_work(&tw_forks_work);
	}
	tw_processes_sweep(true);
}
