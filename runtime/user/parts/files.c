// SPDX-License-Identifier: GPL-2.0-or-later
/* Opening the files that a script names, and checking that they are the ones it was compiled for. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "compat/files.h"
#include "compat/folder_watch.h"
#include "core/source.h"
#include "user/files.h"

struct tw_named_file {
	struct tw_named_file *next;
	struct tw_user_file wanted;
	struct path root; /* that its path starts from */
	struct tw_open_file first; /* its file is NULL if it was refused */
	int error;
	enum tw_file_use use;
	struct tw_folder_watch watch;
	int is_complete; /* its writer has said so since the last review */
	bool is_another_build, was_followed_late;
};

/* The list and the files' versions. */
static DEFINE_MUTEX(tw_files_mutex);
static struct tw_named_file *tw_named_files;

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

static struct file *tw_file_find(struct tw_named_file *named)
{
	const struct tw_user_file *wanted = &named->wanted;
	char root_name[40];
	struct file *file;

	snprintf(root_name, sizeof(root_name), "/proc/%ld/root", tw_environment.target);
	if (tw_environment.target && !str_has_prefix(wanted->path, "/proc/") &&
	    !kern_path(root_name, LOOKUP_FOLLOW, &named->root)) {
		file = tw_file_checked(tw_open_under(&named->root, wanted->path, O_PATH), wanted);
		/* The target's own file was replaced: ours, even if it is right, is not what it runs. */
		if (!IS_ERR(file) || file == ERR_PTR(-ESTALE))
			return file;
		path_put(&named->root);
	}
	get_fs_root(current->fs, &named->root);
	return tw_file_checked(tw_open_under(&named->root, wanted->path, O_PATH), wanted);
}

static u64 tw_file_write_time(struct file *file)
{
	return tw_inode_write_time(d_real_inode(file->f_path.dentry));
}

void tw_open_file_init(struct tw_open_file *known, struct file *file)
{
	known->file = file;
	known->inode = file_inode(file);
	known->written = tw_file_write_time(file);
}

bool tw_open_file_is_intact(const struct tw_open_file *known)
{
	return tw_file_write_time(known->file) == READ_ONCE(known->written);
}

static struct tw_named_file *tw_named_file_get(const struct tw_user_file *wanted)
{
	struct tw_named_file *named;
	struct file *file;

	for (named = tw_named_files; named; named = named->next)
		if (named->wanted.id_sum == wanted->id_sum &&
		    strcmp(named->wanted.path, wanted->path) == 0)
			return named;
	named = tw_alloc(1, sizeof(*named), "user files");
	if (!named)
		return NULL;
	named->wanted = *wanted;
	file = tw_file_find(named);
	named->error = PTR_ERR_OR_ZERO(file);
	if (!named->error)
		tw_open_file_init(&named->first, file);
	named->next = tw_named_files;
	tw_named_files = named;
	return named;
}

static void tw_named_file_explain(const struct tw_named_file *named)
{
	if (named->error == -ESTALE)
		tw_warn("%s is not probed: its %s changed since the script was compiled",
			named->wanted.path,
			named->wanted.id_offset ? "build id has" : "contents have");
	else
		tw_warn("%s is not probed: it cannot be opened (error %d)", named->wanted.path,
			named->error);
}

static void tw_named_file_close(struct tw_named_file *named)
{
	for (struct tw_open_file *version = &named->first; version && version->file;
	     version = version->newer)
		fput(version->file);
	path_put(&named->root);
}
