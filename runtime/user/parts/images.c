// SPDX-License-Identifier: GPL-2.0-or-later
/* The files that have been seen mapped. Any context can add one, and staprun then supplies it. */
#include <linux/hash.h>
#include <linux/irq_work.h>

#include "compat/files.h"
#include "compat/vdso.h"
#include "core/budget.h"
#include "user/private.h"

#define TW_VDSO_KEY 2
#define TW_VDSO32_KEY 4
#define TW_IMAGE_SEARCH 64
#define TW_PATIENCE_STEP (HZ / 4)

static struct tw_image tw_images[TW_USER_FILES_MAX];
static atomic_t tw_images_wanted;
static bool tw_table_loader_runs;
static DECLARE_WAIT_QUEUE_HEAD(tw_image_queue);

static void tw_images_wake(struct irq_work *work)
{
	wake_up_all(&tw_image_queue);
}

static DEFINE_IRQ_WORK(tw_images_wake_work, tw_images_wake);

static u64 tw_key_of(const u64 parts[4])
{
	u64 key = 0;

	for (size_t i = 0; i < 4; i++)
		key = (rol64(key, 29) ^ parts[i]) * GOLDEN_RATIO_64;
	return key | 1;
}

/* The same for as long as a file has the same contents, without keeping the file open. */
static u64 tw_image_key(const struct inode *inode)
{
	return tw_key_of((u64[]){ inode->i_sb->s_dev, inode->i_ino, inode->i_generation,
				  tw_inode_change_time(inode) });
}

/* Sets *is_new if the caller must fill it in and call tw_image_announce(). NULL if the table is full. */
static struct tw_image *tw_image_claim(u64 key, bool *is_new)
{
	for (unsigned int i = 0; i < TW_IMAGE_SEARCH; i++) {
		struct tw_image *image = &tw_images[((key >> 40) + i) % TW_USER_FILES_MAX];
		u64 held = READ_ONCE(image->key) ?: cmpxchg64(&image->key, 0, key);

		*is_new = !held;
		if (!held || held == key)
			return image;
	}
	atomic_long_inc(&tw_user_counts.refused_files);
	return NULL;
}

static void tw_image_announce(struct tw_image *image, pid_t pid)
{
	image->pid = pid;
	atomic_set_release(&image->state, TW_IMAGE_WANTED);
	atomic_inc(&tw_images_wanted);
	irq_work_queue(&tw_images_wake_work);
}

/* With the memory map locked. NULL for memory that is no file's. */
static struct tw_image *tw_image_of(const struct vm_area_struct *area, pid_t pid)
{
	struct file *file = area->vm_file;
	const void *bytes = NULL;
	struct tw_image *image;
	size_t size = 0;
	bool is_new;
	u64 key;

	if (file && S_ISREG(file_inode(file)->i_mode))
		key = tw_image_key(file_inode(file));
	else if (file || area->vm_start != (unsigned long)area->vm_mm->context.vdso)
		return NULL;
	else
		key = (bytes = tw_vdso32(area->vm_mm, &size)) ? TW_VDSO32_KEY : TW_VDSO_KEY;
	image = tw_image_claim(key, &is_new);
	if (is_new) {
		image->file = file ? get_file(file) : NULL;
		image->bytes = bytes;
		image->size = size;
		tw_image_announce(image, pid);
	}
	return image;
}

/* Who a stack belongs to, kept apart from the task since that may end first. */
struct tw_process_name {
	pid_t pid, own_pid;
	u64 program; /* tells it from an earlier one with that id */
};

static struct tw_process_name tw_process_name_of(struct task_struct *task)
{
	struct pid *id = task->signal->pids[PIDTYPE_TGID];

	return (struct tw_process_name){ .pid = task->tgid,
					 .own_pid = id ? id->numbers[id->level].nr : task->tgid,
					 .program = (unsigned long)task->mm + task->self_exec_id };
}

static struct tw_image *tw_generated_image(const struct tw_process_name *process)
{
	bool is_new;
	struct tw_image *image = tw_image_claim(
		tw_key_of((u64[]){ -1, process->pid, process->program, 0 }), &is_new);

	if (is_new) {
		image->own_pid = process->own_pid;
		tw_image_announce(image, process->pid);
	}
	return image;
}

static bool tw_image_is_ready(const struct tw_image *image)
{
	return atomic_read_acquire(&image->state) == TW_IMAGE_READY;
}

static u64 tw_place_in(const struct tw_image *image, unsigned long offset)
{
	if (!image)
		return TW_PLACE(TW_FRAME_UNKNOWN, 0, 0);
	return TW_PLACE(TW_FRAME_FILE, image - tw_images, (u64)offset);
}

/* NULL unless @place is in a file. */
static struct tw_image *tw_image_at(u64 place)
{
	return TW_PLACE_KIND(place) == TW_FRAME_FILE ?
		       &tw_images[TW_PLACE_FILE(place) % TW_USER_FILES_MAX] :
		       NULL;
}

/* In staprun's own threads, with no memory map locked: waits for as long as tables can still come. */
#define tw_wait_for_tables(condition)                                                     \
	do {                                                                              \
		wait_event_killable_timeout(tw_image_queue, condition, TW_PATIENCE_STEP); \
	} while (!(condition) && READ_ONCE(tw_table_loader_runs) &&                       \
		 !fatal_signal_pending(current) && !tw_user_wants_to_stop())

/* Returns whether the frame can be named now. */
static bool tw_place_is_ready(u64 place, bool may_wait)
{
	struct tw_image *image = tw_image_at(place);

	if (!image || tw_image_is_ready(image))
		return true;
	WRITE_ONCE(image->is_needed, true);
	if (may_wait)
		tw_wait_for_tables(tw_image_is_ready(image));
	return tw_image_is_ready(image);
}

/* The symbol of that name; or NULL. Process context, since it looks at them all. */
static const struct tw_user_symbol *tw_image_symbol(const struct tw_image *image, const char *name)
{
	for (unsigned int i = 0; i < image->tables->symbol_count; i++) {
		const struct tw_user_symbol *symbol = &image->symbols[i];

		if (symbol->name < image->tables->names_size &&
		    !strcmp(image->names + symbol->name, name))
			return symbol;
	}
	return NULL;
}
