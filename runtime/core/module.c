// SPDX-License-Identifier: GPL-2.0-or-later
/* Loading and unloading. A loaded module does nothing until staprun asks, through its control file. */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/proc_fs.h>

#include "owner.h"
#include "session.h"
#include "shared/counter_code.h"
#include "shared/user_abi.h"
#include "state/state.h"
#include "transport/ring.h"
#include "user_requests.h"

static struct proc_dir_entry *tw_control_entry;
static atomic_t tw_control_is_open;

/* One staprun at a time. Its open file keeps the module loaded. */
static int tw_control_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	if (atomic_xchg(&tw_control_is_open, 1))
		return -EBUSY;
	if (!try_module_get(THIS_MODULE)) {
		atomic_set(&tw_control_is_open, 0);
		return -ENODEV;
	}
	tw_owner_take();
	return 0;
}

/* Also when staprun is killed. proc_remove() waits for this, so the module outlives the put. */
static int tw_control_release(struct inode *inode, struct file *file)
{
	tw_user_request(TW_IOC_USER_FINISH, 0);
	tw_owner_set_detached(tw_session_abandon());
	atomic_set(&tw_control_is_open, 0);
	module_put(THIS_MODULE);
	return 0;
}

static long tw_control_setup(struct tw_setup __user *argument)
{
	struct tw_setup setup;
	int error;

	if (copy_from_user(&setup, argument, sizeof(setup)))
		return -EFAULT;
	error = tw_session_setup(&setup);
	if (error)
		return error;
	return put_user(setup.ring_count, &argument->ring_count);
}

static long tw_control_assign(const struct tw_assignment __user *argument)
{
	struct tw_assignment assignment;

	if (copy_from_user(&assignment, argument, sizeof(assignment)))
		return -EFAULT;
	return tw_session_assign(&assignment);
}

static long tw_control_status(struct tw_status __user *argument)
{
	struct tw_status status;

	tw_session_status(&status);
	return copy_to_user(argument, &status, sizeof(status)) ? -EFAULT : 0;
}

static long tw_control_flight(unsigned int request, struct tw_handover __user *argument)
{
	struct tw_handover handover;
	int error;

	if (copy_from_user(&handover, argument, sizeof(handover)))
		return -EFAULT;
	if (request == TW_IOC_DETACH)
		return tw_session_hand_over(&handover);
	error = tw_session_read_handover(&handover);
	if (error)
		return error;
	if (copy_to_user(argument, &handover, sizeof(handover)))
		return -EFAULT;
	return 0;
}

static long tw_control_wait(u64 __user *argument)
{
	u64 timeout;

	if (get_user(timeout, argument))
		return -EFAULT;
	/* Rounded up, or staprun would spin on a wait that is shorter than a tick. */
	if (timeout)
		wait_event_interruptible_timeout(
			tw_state.wake_queue, atomic_read(&tw_state.output_waiting),
			(long)nsecs_to_jiffies(min_t(u64, timeout, 3600 * NSEC_PER_SEC) +
					       TICK_NSEC - 1));
	atomic_set(&tw_state.output_waiting, 0);
	return put_user(ktime_get_mono_fast_ns(), argument);
}

/* So that the relay does not sleep on what begin or end probes have just written. */
static long tw_control_hand_over(long result)
{
	atomic_set(&tw_state.output_waiting, 1);
	wake_up_interruptible_all(&tw_state.wake_queue);
	return result;
}

static long tw_control_scope(void __user *argument)
{
	struct tw_scope scope;

	if (copy_from_user(&scope, argument, sizeof(scope)))
		return -EFAULT;
	return tw_session_scope(&scope);
}

static long tw_control_ioctl(struct file *file, unsigned int request, unsigned long number)
{
	void __user *argument = (void __user *)number;

	switch (request) {
	case TW_IOC_SETUP:
		return tw_control_setup(argument);
	case TW_IOC_ASSIGN:
		return tw_control_assign(argument);
	case TW_IOC_SCOPE:
		return tw_control_scope(argument);
	case TW_IOC_COUNTER_CODES:
	case TW_IOC_PREPARE_WATCHES:
		return tw_session_set_counters_up(request, number);
	case TW_IOC_START:
		return tw_control_hand_over(tw_session_start());
	case TW_IOC_STOP:
		return tw_control_hand_over(tw_session_stop());
	case TW_IOC_STATUS:
		return tw_control_status(argument);
	case TW_IOC_WAIT:
		return tw_control_wait(argument);
	case TW_IOC_WAKE:
		return tw_control_hand_over(0);
	case TW_IOC_DETACH:
	case TW_IOC_READ_HANDOVER:
		return tw_control_flight(request, argument);
	case TW_IOC_ATTACH:
		tw_owner_set_detached(false);
		return tw_session_take_over();
	default:
		return tw_user_request(request, number);
	}
}

static __poll_t tw_control_poll(struct file *file, struct poll_table_struct *table)
{
	poll_wait(file, &tw_state.wake_queue, table);
	return atomic_read(&tw_state.stop_wanted) ? EPOLLPRI : 0;
}

static int tw_control_mmap(struct file *file, struct vm_area_struct *area)
{
	struct tw_ring *ring = tw_session_ring(nr_cpu_ids);

	if (!ring || area->vm_pgoff % tw_ring_mapped_pages(ring))
		return -EINVAL;
	ring = tw_session_ring(area->vm_pgoff / tw_ring_mapped_pages(ring));
	return ring ? tw_ring_map(ring, area) : -ENODEV;
}

static const struct proc_ops tw_control_operations = {
	.proc_open = tw_control_open,
	.proc_release = tw_control_release,
	.proc_ioctl = tw_control_ioctl,
	.proc_poll = tw_control_poll,
	.proc_mmap = tw_control_mmap,
	.proc_lseek = noop_llseek,
};

static int __init tw_module_init(void)
{
	char name[sizeof(TW_CONTROL_PREFIX) + MODULE_NAME_LEN];

	snprintf(name, sizeof(name), TW_CONTROL_PREFIX "%s", THIS_MODULE->name);
	tw_cpus = alloc_percpu(struct tw_cpu);
	if (!tw_cpus)
		return -ENOMEM;
	tw_owner_take();
	tw_control_entry = proc_create(name, 0600, NULL, &tw_control_operations);
	if (tw_control_entry)
		return 0;
	tw_owner_release();
	free_percpu(tw_cpus);
	return -ENOMEM;
}

static void __exit tw_module_exit(void)
{
	proc_remove(tw_control_entry);
	tw_session_destroy();
	tw_owner_release();
	free_percpu(tw_cpus);
}

module_init(tw_module_init);
module_exit(tw_module_exit);
MODULE_DESCRIPTION("A script compiled by Tapwright");
MODULE_LICENSE("GPL");
