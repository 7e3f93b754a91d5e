// SPDX-License-Identifier: GPL-2.0-or-later
#include "../compat/kernel.h"
#include "kernel_write.h"

void tw_set_kernel_number(struct tw_context *c, long address, long size, long value)
{
	if (!tw_is_kernel_range(address, size))
		goto refused;
	pagefault_disable();
	if (size == 8)
		__put_kernel_nofault(address, &value, u64, fault);
	else if (size == 4)
		__put_kernel_nofault(address, &value, u32, fault);
	else if (size == 2)
		__put_kernel_nofault(address, &value, u16, fault);
	else
		__put_kernel_nofault(address, &value, u8, fault);
	pagefault_enable();
	return;
fault:
	pagefault_enable();
refused:
	tw_error(c, "write fault at kernel address 0x%lx", address);
}

void tw_set_kernel_text(struct tw_context *c, long address, long limit, const char *text)
{
	for (long i = 0; i < limit && !c->last_error; i++) {
		tw_set_kernel_number(c, address + i, 1, text[i]);
		if (!text[i])
			break;
	}
}
