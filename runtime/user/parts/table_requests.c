// SPDX-License-Identifier: GPL-2.0-or-later
/* staprun's requests. Process context; tw_tables_mutex covers what is set up once. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>

#include "core/user_requests.h"
#include "state/alloc.h"
#include "user/private.h"

static DEFINE_MUTEX(tw_tables_mutex);
static atomic_long_t tw_tables_size;

/* The session has not started, so the reserve can still be told. */
static int tw_stacks_allocate(void)
{
	struct tw_store *store;

	if (tw_store)
		return 0;
	tw_history = tw_history ?: vzalloc(sizeof(*tw_history) << TW_USER_ADDRESS_BITS);
	tw_late.room = tw_late.room ?: vzalloc(tw_stack_room_size());
	store = tw_history && tw_late.room ? vzalloc(sizeof(*store)) : NULL;
	if (!store)
		return -ENOMEM;
	tw_sheets.limit = tw_alloc_room() / 2 / TW_SHEET_SIZE;
	store->token_prefix = TW_TOKEN_TAG << 12 | (get_random_u32() & 0xfff);
	tw_reserve_expect_few(max3(tw_stack_room_size(),
				   sizeof(**store->pages) << TW_STORE_PAGE_BITS,
				   sizeof(struct tw_known_backtrace) << TW_KNOWN_BACKTRACE_BITS));
	/* Pairs with tw_stack_request(). */
	smp_store_release(&tw_store, store);
	return 0;
}

static long tw_request_status(struct tw_user_status __user *argument)
{
	struct tw_user_status status = {
		.wants_lines = tw_user_wants_lines,
		.early_stacks = atomic_long_read(&tw_user_counts.early_stacks),
		.locked_stacks = atomic_long_read(&tw_user_counts.locked_stacks),
		.forgotten_addresses = atomic_long_read(&tw_user_counts.forgotten_addresses),
		.refused_files = atomic_long_read(&tw_user_counts.refused_files),
	};
	int error;

	mutex_lock(&tw_tables_mutex);
	error = tw_stacks_allocate();
	WRITE_ONCE(tw_table_loader_runs, true);
	mutex_unlock(&tw_tables_mutex);
	if (error)
		return error;
	return copy_to_user(argument, &status, sizeof(status)) ? -EFAULT : 0;
}

/* With the map locked. */
static void tw_ask_for_all_code(struct mm_struct *mm, pid_t pid)
{
	for (struct vm_area_struct *area = find_vma(mm, 0); area; area = find_vma(mm, area->vm_end))
		if (area->vm_flags & VM_EXEC)
			tw_image_of(area, pid);
}

static long tw_request_scan(const struct tw_user_scan __user *argument)
{
	struct task_struct *task;
	struct tw_user_scan scan;
	struct mm_struct *mm;
	pid_t pid;

	if (copy_from_user(&scan, argument, sizeof(scan)))
		return -EFAULT;
	rcu_read_lock();
	task = pid_task(find_vpid((int)scan.pid), PIDTYPE_PID);
	mm = task ? get_task_mm(task) : NULL;
	pid = task ? task->tgid : 0;
	rcu_read_unlock();
	if (!mm)
		return -ESRCH;
	if (!mmap_read_lock_killable(mm)) {
		if (!scan.address)
			tw_ask_for_all_code(mm, pid);
		else if (tw_area_at(mm, scan.address))
			tw_image_of(tw_area_at(mm, scan.address), pid);
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return 0;
}

/* Those that stacks wait for come first, and generated code, whose process may soon be gone. */
static struct tw_image *tw_image_take(bool only_needed)
{
	for (struct tw_image *image = tw_images; image < tw_images + TW_USER_FILES_MAX; image++) {
		if (only_needed && !READ_ONCE(image->is_needed) && !READ_ONCE(image->own_pid))
			continue;
		if (atomic_read(&image->state) == TW_IMAGE_WANTED &&
		    atomic_cmpxchg(&image->state, TW_IMAGE_WANTED, TW_IMAGE_TAKEN) ==
			    TW_IMAGE_WANTED) {
			atomic_dec(&tw_images_wanted);
			return image;
		}
	}
	return NULL;
}

static void tw_image_settle(struct tw_image *image)
{
	atomic_set_release(&image->state, TW_IMAGE_READY);
	tw_late_note_tables();
	wake_up_all(&tw_image_queue);
}

static int tw_descriptor_for(struct file *file)
{
	int fd = IS_ERR(file) ? (int)PTR_ERR(file) : get_unused_fd_flags(O_CLOEXEC);

	if (fd >= 0)
		fd_install(fd, file);
	else if (!IS_ERR(file))
		fput(file);
	return fd;
}

static long tw_request_next(struct tw_user_wanted __user *argument)
{
	struct tw_user_wanted wanted = { .fd = TW_WANTED_VDSO, .path = "[vdso]" };
	struct file *file = NULL;
	struct tw_image *image;

	if (get_user(wanted.wait, &argument->wait))
		return -EFAULT;
	if (wanted.wait &&
	    wait_event_interruptible(tw_image_queue, atomic_read(&tw_images_wanted) > 0 ||
							     !READ_ONCE(tw_table_loader_runs)))
		return -EINTR;
	image = tw_image_take(true) ?: tw_image_take(false);
	if (!image)
		return -ENOENT;
	wanted.number = image - tw_images;
	wanted.pid = image->pid;
	if (image->file) {
		const char *path =
			d_path(tw_mapped_path(image->file), wanted.path, sizeof(wanted.path));

		path = IS_ERR(path) ? "[long path]" : path;
		memmove(wanted.path, path, strlen(path) + 1);
		/* A file that an overlay has mapped may not be given a descriptor. */
		file = dentry_open(tw_mapped_path(image->file), O_RDONLY | O_LARGEFILE,
				   current_cred());
		fput(image->file);
		image->file = NULL;
	} else if (image->own_pid) {
		wanted.fd = TW_WANTED_GENERATED;
		snprintf(wanted.path, sizeof(wanted.path), "/tmp/perf-%d.map", image->own_pid);
	} else if (image->bytes) {
		file = tw_file_in_memory("vdso", image->bytes, image->size);
	}
	if (file && (wanted.fd = tw_descriptor_for(file)) < 0) {
		tw_image_settle(image);
		return wanted.fd;
	}
	return copy_to_user(argument, &wanted, sizeof(wanted)) ? -EFAULT : 0;
}

static long tw_image_load(struct tw_image *image, const struct tw_user_load *load)
{
	u64 limit = tw_limits.max_memory_kb ? tw_limits.max_memory_kb << 10 :
					      (u64)TW_USER_TABLES_MB << 20;
	struct tw_user_tables *tables;

	if (load->size > INT_MAX || atomic_long_read(&tw_tables_size) + load->size > limit)
		return -E2BIG;
	if (load->size <= sizeof(*tables))
		return -EINVAL;
	tables = vmemdup_user(u64_to_user_ptr(load->tables), load->size);
	if (IS_ERR(tables))
		return PTR_ERR(tables);
	image->rules = (const void *)(tables + 1);
	image->symbols = (const void *)(image->rules + tables->rule_count);
	image->lines = (const void *)(image->symbols + tables->symbol_count);
	image->names = (const void *)(image->lines + tables->line_count);
	if (!tables->names_size ||
	    image->names + tables->names_size != (char *)tables + load->size ||
	    image->names[tables->names_size - 1]) {
		kvfree(tables);
		return -EINVAL;
	}
	atomic_long_add((long)load->size, &tw_tables_size);
	image->tables = tables;
	tw_interpreters_examine(image);
	return 0;
}

static long tw_request_load(const struct tw_user_load __user *argument)
{
	struct tw_user_load load;
	long error = -EINVAL;

	if (copy_from_user(&load, argument, sizeof(load)))
		return -EFAULT;
	mutex_lock(&tw_tables_mutex);
	if ((u64)load.number < TW_USER_FILES_MAX &&
	    atomic_read(&tw_images[load.number].state) == TW_IMAGE_TAKEN) {
		error = load.tables ? tw_image_load(&tw_images[load.number], &load) : 0;
		tw_image_settle(&tw_images[load.number]);
	}
	mutex_unlock(&tw_tables_mutex);
	return error;
}

static long tw_request_finish(void)
{
	WRITE_ONCE(tw_table_loader_runs, false);
	wake_up_all(&tw_image_queue);
	return 0;
}

long tw_user_tables_request(unsigned int request, unsigned long number)
{
	void __user *argument = (void __user *)number;

	switch (request) {
	case TW_IOC_USER_STATUS:
		return tw_request_status(argument);
	case TW_IOC_USER_SCAN:
		return tw_request_scan(argument);
	case TW_IOC_USER_NEXT:
		return tw_request_next(argument);
	case TW_IOC_USER_LOAD:
		return tw_request_load(argument);
	case TW_IOC_USER_FINISH:
		return tw_request_finish();
	default:
		return tw_stack_request(request, number);
	}
}

void tw_user_tables_release(void)
{
	unsigned int cpu;

	tw_request_finish();
	tw_late_stop();
	irq_work_sync(&tw_images_wake_work);
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu_ptr(tw_cpus, cpu)->map_lock.brief.work);
		irq_work_sync(&per_cpu_ptr(tw_cpus, cpu)->map_lock.until_tick.work);
	}
	for (struct tw_image *image = tw_images; image < tw_images + TW_USER_FILES_MAX; image++) {
		if (image->file)
			fput(image->file);
		kvfree(image->tables);
	}
	vfree(tw_history);
	vfree(tw_late.room);
	vfree(tw_store);
}
