// SPDX-License-Identifier: GPL-2.0-or-later
#include "scope.h"

#include <linux/file.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "../core/source.h"

struct tw_open_file {
	struct tw_open_file *next;
	struct tw_user_file wanted;
	struct file *file; /* NULL if it was refused */
};

/* Under the session's mutex. */
static struct tw_open_file *tw_open_files;
static int tw_open_file_holds;

static bool tw_file_is_same(struct file *file, const struct tw_user_file *wanted)
{
	unsigned char *piece = kmalloc(PAGE_SIZE, GFP_KERNEL);
	loff_t at = wanted->id_offset, end = at + wanted->id_size;
	u64 sum = TW_CHECKSUM_START;

	while (piece && at < end) {
		ssize_t got = kernel_read(file, piece, min_t(loff_t, end - at, PAGE_SIZE), &at);

		if (got <= 0)
			break;
		sum = tw_checksum(sum, piece, got);
		cond_resched();
	}
	kfree(piece);
	return at == end && (!wanted->id_size || sum == (u64)wanted->id_sum);
}

static struct file *tw_file_checked(struct file *file, const struct tw_user_file *wanted)
{
	if (IS_ERR(file) || (S_ISREG(file_inode(file)->i_mode) && tw_file_is_same(file, wanted)))
		return file;
	fput(file);
	return ERR_PTR(-ESTALE);
}

static struct file *tw_file_find(const struct tw_user_file *wanted)
{
	const int flags = O_RDONLY | O_LARGEFILE | O_NONBLOCK;
	struct file *file = ERR_PTR(-ENOENT), *own;
	char root_name[40];
	struct path root;

	snprintf(root_name, sizeof(root_name), "/proc/%ld/root", tw_environment.target);
	if (tw_environment.target && !str_has_prefix(wanted->path, "/proc/") &&
	    !kern_path(root_name, LOOKUP_FOLLOW, &root)) {
		file = tw_file_checked(file_open_root(&root, wanted->path, flags, 0), wanted);
		path_put(&root);
	}
	if (!IS_ERR(file))
		return file;
	/* The target's own file was replaced: ours, even if it is right, is not what it runs. */
	own = file == ERR_PTR(-ESTALE) ? file : filp_open(wanted->path, flags, 0);
	return tw_file_checked(own, wanted);
}

struct file *tw_user_file_open(const struct tw_user_file *wanted)
{
	struct tw_open_file *known;
	struct file *file;

	for (known = tw_open_files; known; known = known->next)
		if (known->wanted.id_sum == wanted->id_sum &&
		    strcmp(known->wanted.path, wanted->path) == 0)
			return known->file;
	known = tw_alloc(1, sizeof(*known), "user files");
	if (!known)
		return NULL;
	file = tw_file_find(wanted);
	if (file == ERR_PTR(-ESTALE))
		tw_warn("%s is not probed: its %s changed since the script was compiled",
			wanted->path, wanted->id_offset ? "build id has" : "contents have");
	else if (IS_ERR(file))
		tw_warn("%s is not probed: it cannot be opened (error %ld)", wanted->path,
			PTR_ERR(file));
	*known = (struct tw_open_file){ tw_open_files, *wanted, IS_ERR(file) ? NULL : file };
	tw_open_files = known;
	return known->file;
}

void tw_user_files_hold(void)
{
	tw_open_file_holds++;
}

void tw_user_files_release(void)
{
	if (--tw_open_file_holds)
		return;
	for (; tw_open_files; tw_open_files = tw_open_files->next)
		if (tw_open_files->file)
			fput(tw_open_files->file);
}

static pid_t tw_global_pid(long number)
{
	struct task_struct *task;
	pid_t pid;

	rcu_read_lock();
	task = pid_task(find_vpid((int)number), PIDTYPE_PID);
	pid = task ? task->tgid : -1;
	rcu_read_unlock();
	return pid;
}

bool tw_task_filter_init(struct tw_task_filter *filter, const struct tw_user_scope *scope)
{
	*filter = (struct tw_task_filter){};
	if (scope->pid)
		filter->pid = tw_global_pid(scope->pid);
	else if (tw_environment.target)
		filter->ancestor = tw_global_pid(tw_environment.target);
	if (filter->pid < 0) {
		tw_warn("process %ld is not probed: it is not running", scope->pid);
		return false;
	}
	if (scope->program)
		filter->program = tw_user_file_open(&(struct tw_user_file){ scope->program });
	return !scope->program || filter->program;
}

bool tw_task_filter_has_process(const struct tw_task_filter *filter, struct task_struct *task)
{
	bool found;

	if (!filter->ancestor)
		return !filter->pid || task->tgid == filter->pid;
	rcu_read_lock();
	while (task->tgid != filter->ancestor && task->tgid > 1 && pid_alive(task))
		task = rcu_dereference(task->real_parent);
	found = task->tgid == filter->ancestor;
	rcu_read_unlock();
	return found;
}

bool tw_task_filter_has(const struct tw_task_filter *filter, struct task_struct *task,
			struct mm_struct *mm)
{
	bool same = true;

	if (filter->program) {
		struct file *program;

		rcu_read_lock();
		program = rcu_dereference(mm->exe_file);
		same = program && file_inode(program) == file_inode(filter->program);
		rcu_read_unlock();
	}
	return same && tw_task_filter_has_process(filter, task);
}

bool tw_task_filter_has_memory(const struct tw_task_filter *filter, struct mm_struct *mm)
{
	struct task_struct *task = NULL;
	bool wanted;

	if (mm == current->mm || (!filter->pid && !filter->ancestor))
		return tw_task_filter_has_process(filter, current);
	rcu_read_lock();
#ifdef CONFIG_MEMCG
	task = rcu_dereference(mm->owner);
#endif
	/* With no owner known the breakpoint goes in, and each hit is checked. */
	wanted = !task || tw_task_filter_has_process(filter, task);
	rcu_read_unlock();
	return wanted;
}

bool __weak tw_user_fire(const struct tw_probe *probes, struct pt_regs *regs,
			 const unsigned long *args, void *saved)
{
	return tw_gate_fire(probes, (struct tw_event){ regs, args, saved });
}
