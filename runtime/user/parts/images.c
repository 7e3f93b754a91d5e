// SPDX-License-Identifier: GPL-2.0-or-later
/* The files that have been seen mapped. Any context can add one, and staprun then supplies it. */
#include <linux/hash.h>
#include <linux/irq_work.h>

#include "compat/files.h"
#include "compat/vdso.h"
#include "user/private.h"

#define TW_VDSO_KEY 2
#define TW_VDSO32_KEY 4
#define TW_IMAGE_SEARCH 64
#define TW_TABLES_WAIT (30 * HZ)

static struct tw_image tw_images[TW_USER_FILES_MAX];
static struct tw_user_counts tw_user_counts;
static atomic_t tw_images_wanted, tw_images_unready;
static bool tw_table_loader_runs;
static DECLARE_WAIT_QUEUE_HEAD(tw_image_queue);

static void tw_images_wake(struct irq_work *work)
{
	wake_up_all(&tw_image_queue);
}

static DEFINE_IRQ_WORK(tw_images_wake_work, tw_images_wake);

/* The same for as long as a file has the same contents, without keeping the file open. */
static u64 tw_image_key(const struct inode *inode)
{
	const u64 parts[] = { inode->i_sb->s_dev, inode->i_ino, inode->i_generation,
			      tw_inode_change_time(inode) };
	u64 key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		key = (rol64(key, 29) ^ parts[i]) * GOLDEN_RATIO_64;
	return key | 1;
}

/* With the memory map locked. NULL for memory that is no file's. */
static struct tw_image *tw_image_of(const struct vm_area_struct *area, pid_t pid)
{
	struct file *file = area->vm_file;
	const void *bytes = NULL;
	size_t size = 0;
	u64 key;

	if (file && S_ISREG(file_inode(file)->i_mode))
		key = tw_image_key(file_inode(file));
	else if (file || area->vm_start != (unsigned long)area->vm_mm->context.vdso)
		return NULL;
	else
		key = (bytes = tw_vdso32(area->vm_mm, &size)) ? TW_VDSO32_KEY : TW_VDSO_KEY;
	for (unsigned int i = 0; i < TW_IMAGE_SEARCH; i++) {
		struct tw_image *image = &tw_images[((key >> 40) + i) % TW_USER_FILES_MAX];
		u64 held = READ_ONCE(image->key) ?: cmpxchg64(&image->key, 0, key);

		if (held && held != key)
			continue;
		if (held)
			return image;
		image->file = file ? get_file(file) : NULL;
		image->bytes = bytes;
		image->size = size;
		image->pid = pid;
		atomic_inc(&tw_images_unready);
		atomic_set_release(&image->state, TW_IMAGE_WANTED);
		atomic_inc(&tw_images_wanted);
		irq_work_queue(&tw_images_wake_work);
		return image;
	}
	atomic_long_inc(&tw_user_counts.refused_files);
	return NULL;
}

static bool tw_image_is_ready(const struct tw_image *image)
{
	return atomic_read_acquire(&image->state) == TW_IMAGE_READY;
}

/* Process context, with no memory map locked: until every file seen so far has its tables. */
static void tw_images_wait(void)
{
	wait_event_killable_timeout(tw_image_queue,
				    !atomic_read(&tw_images_unready) ||
					    !READ_ONCE(tw_table_loader_runs),
				    TW_TABLES_WAIT);
}
