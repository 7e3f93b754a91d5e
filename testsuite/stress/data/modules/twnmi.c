// SPDX-License-Identifier: GPL-2.0-or-later
/* Writing N to `send` sends that many NMIs to CPU 1, one after another. */
#include <asm/apic.h>
#include <asm/nmi.h>
#include <linux/delay.h>
#include <linux/module.h>

static atomic_t owed;

static int twnmi_received(unsigned int type, struct pt_regs *regs)
{
	return atomic_xchg(&owed, 0) ? NMI_HANDLED : NMI_DONE;
}

static int send(const char *text, const struct kernel_param *parameter)
{
	int count, error = kstrtoint(text, 0, &count);

	while (!error && count--) {
		atomic_set(&owed, 1);
		preempt_disable();
		apic->send_IPI_mask(cpumask_of(1), NMI_VECTOR);
		preempt_enable();
		do
			usleep_range(100, 200);
		while (atomic_read(&owed));
	}
	return error;
}

static const struct kernel_param_ops send_operations = { .set = send };
module_param_cb(send, &send_operations, NULL, 0200);

static int __init nmi_init(void)
{
	return register_nmi_handler(NMI_LOCAL, twnmi_received, 0, "twnmi");
}

static void __exit nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "twnmi");
}

module_init(nmi_init);
module_exit(nmi_exit);
MODULE_DESCRIPTION("Sends NMIs, for tests");
MODULE_LICENSE("GPL");
