// SPDX-License-Identifier: GPL-2.0-or-later
/* A worker reads and writes the setting: it is root, in the host's own tree, whoever runs staprun. */
#include "sample_rate.h"

#include <linux/fs.h>
#include <linux/workqueue.h>

#include "state/state.h"

#define TW_SAMPLE_RATE_PATH "/proc/sys/kernel/perf_event_max_sample_rate"

static struct {
	long at_start, now;
	bool was_restored;
} tw_sample_rate;

static void tw_sample_rate_check(struct work_struct *work)
{
	struct file *file = filp_open(TW_SAMPLE_RATE_PATH, O_RDWR, 0);
	char text[24] = "";

	if (IS_ERR(file))
		return;
	if (kernel_read(file, text, sizeof(text) - 1, &(loff_t){ 0 }) > 0 &&
	    !kstrtol(text, 10, &tw_sample_rate.now) && tw_sample_rate.now < tw_sample_rate.at_start)
		tw_sample_rate.was_restored =
			kernel_write(file, text, sprintf(text, "%ld", tw_sample_rate.at_start),
				     &(loff_t){ 0 }) > 0;
	filp_close(file, NULL);
}

static DECLARE_WORK(tw_sample_rate_work, tw_sample_rate_check);

static void tw_sample_rate_visit(void)
{
	queue_work(system_highpri_wq, &tw_sample_rate_work);
	flush_work(&tw_sample_rate_work);
}

void tw_sample_rate_remember(void)
{
	tw_sample_rate_visit();
	tw_sample_rate.at_start = tw_sample_rate.now;
}

void tw_sample_rate_restore(void)
{
	tw_sample_rate_visit();
	if (tw_sample_rate.now < tw_sample_rate.at_start)
		tw_warn("kernel.perf_event_max_sample_rate fell from %ld to %ld while the script sampled, %s",
			tw_sample_rate.at_start, tw_sample_rate.now,
			tw_sample_rate.was_restored ? "and has been put back" :
						      "and could not be put back");
}
