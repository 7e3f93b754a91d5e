// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Following the named files as they are replaced. Whoever replaces one waits until its successor is
 * probed, so that it cannot be run unseen. A regular look finds what the folder's watch cannot, such
 * as another folder in its place.
 */
#include <linux/workqueue.h>

#include "user/files.h"

#define TW_REVIEW_INTERVAL HZ
#define TW_REVIEW_PATIENCE (10 * HZ)

static void (*tw_files_follower)(struct tw_open_file *older, struct tw_open_file *newer);
static int tw_file_holds; /* under the session's mutex */

/* Reviews are numbered, so that a writer can wait for one that began after its change. */
static atomic_long_t tw_reviews_wanted, tw_reviews_done;
static DECLARE_WAIT_QUEUE_HEAD(tw_review_queue);

static struct tw_open_file *tw_version_of(struct tw_named_file *named, struct file *found)
{
	struct tw_open_file *version = &named->first;

	while (version && version->inode != file_inode(found))
		version = version->newer;
	return version;
}

/* Takes over @file. Returns false if there is no memory. */
static bool tw_version_add(struct tw_named_file *named, struct file *file)
{
	struct tw_open_file *last = &named->first,
			    *added = tw_alloc(1, sizeof(*added), "user files");

	if (!added) {
		fput(file);
		return false;
	}
	while (last->newer)
		last = last->newer;
	tw_open_file_init(added, file);
	/* Pairs with tw_runs_program(). */
	smp_store_release(&last->newer, added);
	if (tw_files_follower)
		tw_files_follower(&named->first, added);
	return true;
}

static bool tw_file_is_unfinished(struct file *found)
{
	return !i_size_read(file_inode(found)) || inode_is_open_for_write(file_inode(found));
}

static void tw_named_file_review(struct tw_named_file *named, bool is_prompt, bool is_last)
{
	bool is_complete = xchg(&named->is_complete, false) || is_last;
	struct file *file = tw_open_under(&named->root, named->wanted.path, O_PATH);
	struct tw_open_file *version;
	bool may_change;
	u64 written;

	if (IS_ERR(file))
		return;
	version = tw_version_of(named, file);
	if (version && tw_open_file_is_intact(version)) {
		fput(file);
		return;
	}
	may_change = !is_complete && tw_file_is_unfinished(file);
	written = tw_file_write_time(file);
	named->was_followed_late |=
		!version && !may_change && (!is_prompt || mapping_mapped(file->f_mapping));
	file = tw_file_checked(file, &named->wanted);
	if (IS_ERR(file)) {
		named->is_another_build = !may_change;
	} else if (version) {
		WRITE_ONCE(version->written, written);
		fput(file);
	} else {
		named->is_another_build = !tw_version_add(named, file);
	}
	if (named->is_another_build && !is_last)
		tw_exit();
}

static void tw_files_review(bool is_prompt, bool is_last)
{
	mutex_lock(&tw_files_mutex);
	for (struct tw_named_file *named = tw_named_files; named; named = named->next)
		if (named->use == TW_FILE_BY_NAME && !named->error && !named->is_another_build)
			tw_named_file_review(named, is_prompt, is_last);
	mutex_unlock(&tw_files_mutex);
}

static void tw_files_review_regularly(struct work_struct *work)
{
	long wanted = atomic_long_read(&tw_reviews_wanted);

	tw_files_review(wanted != atomic_long_read(&tw_reviews_done), false);
	atomic_long_set(&tw_reviews_done, wanted);
	wake_up_all(&tw_review_queue);
	queue_delayed_work(system_long_wq, to_delayed_work(work), TW_REVIEW_INTERVAL);
}

static DECLARE_DELAYED_WORK(tw_review_work, tw_files_review_regularly);

/* In the task that has changed the file, which may have the folder locked. */
static void tw_named_file_changed(struct tw_folder_watch *watch, bool is_complete)
{
	long number;

	if (is_complete)
		WRITE_ONCE(container_of(watch, struct tw_named_file, watch)->is_complete, true);
	number = atomic_long_inc_return(&tw_reviews_wanted);
	mod_delayed_work(system_long_wq, &tw_review_work, 0);
	wait_event_killable_timeout(tw_review_queue, atomic_long_read(&tw_reviews_done) >= number,
				    TW_REVIEW_PATIENCE);
}

struct tw_open_file *tw_user_file_open(const struct tw_user_file *wanted, enum tw_file_use use)
{
	struct tw_named_file *named;

	mutex_lock(&tw_files_mutex);
	named = tw_named_file_get(wanted);
	if (named && named->error && use && !named->use)
		tw_named_file_explain(named);
	if (named && !named->error && use == TW_FILE_BY_NAME && named->use != use) {
		tw_folder_watch_start(&named->watch, named->first.file, kbasename(wanted->path),
				      tw_named_file_changed);
		queue_delayed_work(system_long_wq, &tw_review_work, TW_REVIEW_INTERVAL);
	}
	if (named)
		named->use = max(named->use, use);
	mutex_unlock(&tw_files_mutex);
	return named && !named->error ? &named->first : NULL;
}

void tw_user_files_follow(void (*follow)(struct tw_open_file *older, struct tw_open_file *newer))
{
	mutex_lock(&tw_files_mutex);
	tw_files_follower = follow;
	mutex_unlock(&tw_files_mutex);
}

void tw_user_files_hold(void)
{
	tw_file_holds++;
}

/* The end probes still run, since what was counted until now is right. */
static void tw_named_file_report(const struct tw_named_file *named)
{
	char message[TW_MESSAGE_SIZE * 2];

	if (named->is_another_build) {
		snprintf(
			message, sizeof(message),
			"%s was replaced by another build, which this script was not compiled for; run stap again",
			named->wanted.path);
		tw_output_notice(TW_RECORD_ERROR, message);
		atomic_long_inc(&tw_state.errors);
	} else if (named->was_followed_late) {
		tw_warn("%s was replaced by the same build, which may have run before it was probed",
			named->wanted.path);
	}
}

void tw_user_files_release(void)
{
	if (--tw_file_holds)
		return;
	for (struct tw_named_file *named = tw_named_files; named; named = named->next)
		tw_folder_watch_stop(&named->watch);
	tw_folder_watches_finish();
	cancel_delayed_work_sync(&tw_review_work);
	tw_files_review(false, true);
	for (; tw_named_files; tw_named_files = tw_named_files->next) {
		tw_named_file_report(tw_named_files);
		tw_named_file_close(tw_named_files);
	}
}
