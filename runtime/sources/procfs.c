// SPDX-License-Identifier: GPL-2.0-or-later
#include "procfs.h"

#include <linux/cred.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/files.h"
#include "core/source.h"

#define TW_PROCFS_ROOT "systemtap"

struct tw_procfs_file {
	const char *path;
	size_t read_size;
	atomic_long_t cut; /* reads that did not fit */
};

/* Each open file has one for reading, under its mutex; each write has its own. */
struct tw_procfs_value {
	struct mutex mutex;
	size_t length, size;
	bool is_cut;
	char text[];
};

static const struct tw_binding *tw_procfs_binding;
static struct tw_procfs_file *tw_procfs_files; /* for each site that is the first with its path */
static struct proc_dir_entry *tw_procfs_folder;

#define tw_for_each_procfs_site(site)                                                            \
	for (const struct tw_procfs_site *site = tw_procfs_binding->sites;                       \
	     site <                                                                              \
	     (const struct tw_procfs_site *)tw_procfs_binding->sites + tw_procfs_binding->count; \
	     site++)

/* These two run in a handler. */
void tw_procfs_value(struct tw_context *c, char *to)
{
	tw_string_set(to, ((const struct tw_procfs_value *)c->args[0])->text);
}

long tw_procfs_value_add(struct tw_context *c, const char *text, long appends)
{
	struct tw_procfs_value *value = (void *)c->args[0];
	size_t start = appends ? value->length : 0, wanted = strlen(text);
	size_t length = min(wanted, value->size - 1 - start);

	memcpy(value->text + start, text, length);
	value->length = start + length;
	value->text[value->length] = '\0';
	value->is_cut = (appends && value->is_cut) || length < wanted;
	return value->length;
}

/* All that follows runs in process context. */
static struct tw_procfs_value *tw_procfs_value_new(size_t size)
{
	struct tw_procfs_value *value =
		kvzalloc(struct_size(value, text, size), GFP_KERNEL_ACCOUNT);

	if (value) {
		mutex_init(&value->mutex);
		value->size = size;
	}
	return value;
}

/* A handler that was skipped must not look like one that had nothing to say. */
static int tw_procfs_fire(const struct tw_procfs_file *file, bool is_write,
			  struct tw_procfs_value *value)
{
	const ulong args[] = { (ulong)value };
	int error = -EIO;

	tw_for_each_procfs_site(site) {
		struct tw_cpu *cpu;
		ulong skipped;

		if (site->is_write != is_write || strcmp(site->path, file->path) != 0)
			continue;
		cpu = get_cpu_ptr(tw_cpus);
		skipped = cpu->skipped[TW_SKIP_LOCK];
		error = tw_fire_unscoped(site->site.probes, args) &&
					skipped == cpu->skipped[TW_SKIP_LOCK] ?
				0 :
				-EAGAIN;
		put_cpu_ptr(tw_cpus);
		if (error)
			break;
	}
	tw_arming_catch_up();
	return error;
}

static int tw_procfs_open(struct inode *inode, struct file *opened)
{
	const struct tw_procfs_file *file = tw_proc_data(inode);

	if (!(opened->f_mode & FMODE_READ))
		return 0;
	opened->private_data = tw_procfs_value_new(max(file->read_size, (size_t)1));
	return opened->private_data ? 0 : -ENOMEM;
}

static int tw_procfs_release(struct inode *inode, struct file *opened)
{
	kvfree(opened->private_data);
	return 0;
}

static ssize_t tw_procfs_read(struct file *opened, char __user *to, size_t count, loff_t *position)
{
	struct tw_procfs_file *file = tw_proc_data(file_inode(opened));
	struct tw_procfs_value *value = opened->private_data;
	ssize_t result = 0;

	if (mutex_lock_killable(&value->mutex))
		return -EINTR;
	if (!*position) {
		value->text[0] = value->length = value->is_cut = 0;
		result = tw_procfs_fire(file, false, value);
		atomic_long_add(value->is_cut, &file->cut);
	}
	result = result ?: simple_read_from_buffer(to, count, position, value->text, value->length);
	mutex_unlock(&value->mutex);
	return result;
}

/* It takes as much as a string holds, so a writer sends the rest in further writes. */
static ssize_t tw_procfs_write(struct file *opened, const char __user *from, size_t count,
			       loff_t *position)
{
	struct tw_procfs_value *value = tw_procfs_value_new(MAXSTRINGLEN);
	int error;

	if (!value)
		return -ENOMEM;
	count = min(count, value->size - 1);
	error = copy_from_user(value->text, from, count) ? -EFAULT : 0;
	if (!error && count)
		error = tw_procfs_fire(tw_proc_data(file_inode(opened)), true, value);
	kvfree(value);
	if (error)
		return error;
	return (ssize_t)count;
}

static const struct proc_ops tw_procfs_operations = {
	.proc_open = tw_procfs_open,
	.proc_release = tw_procfs_release,
	.proc_read = tw_procfs_read,
	.proc_write = tw_procfs_write,
	.proc_lseek = default_llseek,
};

/*
 * All scripts share the root, so none removes it. Making it twice would WARN: the kernel's
 * parameter lock is borrowed because every module can take it.
 */
static struct proc_dir_entry *tw_procfs_make_folder(void)
{
	char name[sizeof(TW_PROCFS_ROOT) + MODULE_NAME_LEN + 1];
	struct path found;
	bool exists;
	int error;

	kernel_param_lock(NULL);
	error = kern_path("/proc/" TW_PROCFS_ROOT, 0, &found);
	if (!error)
		path_put(&found);
	exists = !error || (error == -ENOENT && proc_mkdir(TW_PROCFS_ROOT, NULL));
	kernel_param_unlock(NULL);
	snprintf(name, sizeof(name), TW_PROCFS_ROOT "/%s", THIS_MODULE->name);
	return exists ? proc_mkdir(name, NULL) : NULL;
}

/* Whether a site before @later has a path that starts with @length bytes of its own. */
static bool tw_procfs_seen(const struct tw_procfs_site *later, size_t length)
{
	tw_for_each_procfs_site(site)
		if (site < later && strncmp(site->path, later->path, length) == 0)
			return true;
	return false;
}

static bool tw_procfs_make_parents(const struct tw_procfs_site *site)
{
	for (const char *slash = site->path; (slash = strchr(slash, '/')); slash++) {
		char *name;
		bool made;

		if (tw_procfs_seen(site, slash + 1 - site->path))
			continue;
		name = kmemdup_nul(site->path, slash - site->path, GFP_KERNEL);
		made = name && proc_mkdir(name, tw_procfs_folder);
		kfree(name);
		if (!made)
			return false;
	}
	return true;
}

static bool tw_procfs_make_file(const struct tw_procfs_site *first, struct tw_procfs_file *file)
{
	struct proc_dir_entry *entry;
	umode_t mode = S_IFREG;

	file->path = first->path;
	tw_for_each_procfs_site(site) {
		if (strcmp(site->path, file->path) != 0)
			continue;
		mode |= site->mode;
		if (!site->is_write)
			file->read_size = max_t(long, file->read_size,
						site->max_size ?: tw_procfs_default_size);
	}
	if (!tw_procfs_make_parents(first))
		return false;
	entry = proc_create_data(file->path, mode, tw_procfs_folder, &tw_procfs_operations, file);
	/* It belongs to whoever runs the session, who need not be root. */
	if (entry)
		proc_set_user(entry, current_euid(), current_egid());
	return entry;
}

static int tw_procfs_attach(const struct tw_binding *binding)
{
	struct tw_procfs_file *file;

	tw_procfs_binding = binding;
	tw_procfs_files = file = tw_alloc(binding->count, sizeof(*file), "procfs probes");
	if (!file)
		return -ENOMEM;
	tw_procfs_folder = tw_procfs_make_folder();
	if (!tw_procfs_folder)
		return tw_refuse(-EIO, "cannot make /proc/" TW_PROCFS_ROOT "/%s",
				 THIS_MODULE->name);
	tw_for_each_procfs_site(site)
		if (!tw_procfs_seen(site, strlen(site->path) + 1) &&
		    !tw_procfs_make_file(site, file++))
			return tw_refuse(-EIO, "cannot make the procfs file %s", site->path);
	return 0;
}

static void tw_procfs_detach(void)
{
	/* It waits for reads and writes, and releases the files that are open. */
	proc_remove(tw_procfs_folder);
	for (size_t i = 0; tw_procfs_files && i < tw_procfs_binding->count; i++)
		if (atomic_long_read(&tw_procfs_files[i].cut))
			tw_warn("%ld read(s) of procfs file %s were cut at %zu bytes; raise it with .maxsize()",
				atomic_long_read(&tw_procfs_files[i].cut), tw_procfs_files[i].path,
				tw_procfs_files[i].read_size - 1);
}

const struct tw_source tw_procfs_source = { .attach = tw_procfs_attach,
					    .detach = tw_procfs_detach };
