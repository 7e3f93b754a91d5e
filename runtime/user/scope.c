// SPDX-License-Identifier: GPL-2.0-or-later
#include "scope.h"

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/files.h"
#include "compat/tasks.h"
#include "core/source.h"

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

/* @found is opened with O_PATH, since really opening a device, such as a watchdog, can start it. */
static struct file *tw_file_checked(struct file *found, const struct tw_user_file *wanted)
{
	struct file *file = ERR_PTR(-ESTALE);

	if (IS_ERR(found))
		return found;
	if (d_is_reg(found->f_path.dentry))
		file = dentry_open(&found->f_path, O_RDONLY | O_LARGEFILE | O_NONBLOCK,
				   current_cred());
	fput(found);
	if (IS_ERR(file) || tw_file_is_same(file, wanted))
		return file;
	fput(file);
	return ERR_PTR(-ESTALE);
}

static struct file *tw_file_find(const struct tw_user_file *wanted)
{
	struct file *file = ERR_PTR(-ENOENT), *own;
	char root_name[40];
	struct path root;

	snprintf(root_name, sizeof(root_name), "/proc/%ld/root", tw_environment.target);
	if (tw_environment.target && !str_has_prefix(wanted->path, "/proc/") &&
	    !kern_path(root_name, LOOKUP_FOLLOW, &root)) {
		file = tw_file_checked(tw_open_under(&root, wanted->path, O_PATH), wanted);
		path_put(&root);
	}
	if (!IS_ERR(file))
		return file;
	/* The target's own file was replaced: ours, even if it is right, is not what it runs. */
	own = file == ERR_PTR(-ESTALE) ? file : filp_open(wanted->path, O_PATH, 0);
	return tw_file_checked(own, wanted);
}

static u64 tw_file_write_time(struct file *file)
{
	return tw_inode_write_time(d_real_inode(file->f_path.dentry));
}

void tw_open_file_init(struct tw_open_file *known, struct file *file)
{
	known->file = file;
	known->written = tw_file_write_time(file);
}

struct tw_open_file *tw_user_file_open(const struct tw_user_file *wanted)
{
	struct tw_open_file *known;
	struct file *file;

	for (known = tw_open_files; known; known = known->next)
		if (known->wanted.id_sum == wanted->id_sum &&
		    strcmp(known->wanted.path, wanted->path) == 0)
			return known->file ? known : NULL;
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
	else
		tw_open_file_init(known, file);
	known->wanted = *wanted;
	known->next = tw_open_files;
	tw_open_files = known;
	return known->file ? known : NULL;
}

void tw_user_files_hold(void)
{
	tw_open_file_holds++;
}

void tw_user_files_release(void)
{
	if (--tw_open_file_holds)
		return;
	for (; tw_open_files; tw_open_files = tw_open_files->next) {
		if (tw_open_files->was_rewritten)
			tw_warn("%s was written to while the script ran, and was not probed after that",
				tw_open_files->wanted.path);
		if (tw_open_files->file)
			fput(tw_open_files->file);
	}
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
	struct tw_open_file *program;

	*filter = (struct tw_task_filter){};
	if (scope->pid)
		filter->pid = tw_global_pid(scope->pid);
	else if (tw_environment.target)
		filter->ancestor = tw_global_pid(tw_environment.target);
	if (filter->pid < 0) {
		tw_warn("process %ld is not probed: it is not running", scope->pid);
		return false;
	}
	if (!scope->program)
		return true;
	program = tw_user_file_open(&(struct tw_user_file){ scope->program });
	filter->program = program ? file_inode(program->file) : NULL;
	return program;
}

int tw_task_filter_require(struct tw_task_filter *filter, const struct tw_user_scope *scope)
{
	if (!tw_scope_is_named(scope) || tw_task_filter_init(filter, scope))
		return 0;
	return scope->program ? tw_refuse(-ENOENT, "cannot find the program %s", scope->program) :
				tw_refuse(-ESRCH, "process %ld is not running", scope->pid);
}

static bool tw_task_filter_has_process(const struct tw_task_filter *filter,
				       struct task_struct *task)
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

/* exec sets the program before it maps anything. */
static bool tw_task_filter_has_program(const struct tw_task_filter *filter, struct mm_struct *mm)
{
	struct file *program;
	bool same;

	if (!filter->program)
		return true;
	rcu_read_lock();
	program = mm ? rcu_dereference(mm->exe_file) : NULL;
	same = program && file_inode(program) == filter->program;
	rcu_read_unlock();
	return same;
}

bool tw_task_filter_has(const struct tw_task_filter *filter, struct task_struct *task,
			struct mm_struct *mm)
{
	return tw_task_filter_has_program(filter, mm) && tw_task_filter_has_process(filter, task);
}

static bool tw_task_filter_has_memory(const struct tw_task_filter *filter, struct mm_struct *mm)
{
	struct task_struct *owner;
	bool wanted;

	if (!tw_task_filter_has_program(filter, mm))
		return false;
	/* After vfork, the memory is the parent's. */
	if (mm == current->mm && !current->vfork_done)
		return tw_task_filter_has_process(filter, current);
	rcu_read_lock();
	owner = tw_memory_owner(mm);
	/* With no owner known the breakpoint goes in, and each hit is checked. */
	wanted = !owner || tw_task_filter_has_process(filter, owner);
	rcu_read_unlock();
	return wanted;
}

/* A uprobe is an offset in an inode, and would corrupt the code that cp has put there since. */
TW_UPROBE_FILTER(tw_user_probe_wants, self, mm)
{
	struct tw_user_probe *probe = container_of(self, struct tw_user_probe, uprobe.consumer);

	if (!tw_task_filter_has_memory(&probe->filter, mm))
		return false;
	if (tw_file_write_time(probe->file->file) == probe->file->written)
		return true;
	WRITE_ONCE(probe->file->was_rewritten, true);
	return false;
}

int tw_user_probe_register(struct tw_user_probe *probe, struct tw_open_file *file, loff_t offset,
			   loff_t semaphore, tw_uprobe_hit_fn *hit, tw_uprobe_return_fn *returned)
{
	probe->file = file;
	probe->uprobe.consumer = (struct uprobe_consumer){ .handler = hit,
							   .ret_handler = returned,
							   .filter = tw_user_probe_wants };
	return tw_uprobe_register(&probe->uprobe, file->file, offset, semaphore);
}

/* Otherwise the kernel would go on to replace a stranger's return address. */
int tw_user_probe_decline(const struct tw_user_probe *probe)
{
	return tw_task_filter_has_memory(&probe->filter, current->mm) ? 0 : UPROBE_HANDLER_REMOVE;
}
