// SPDX-License-Identifier: GPL-2.0-or-later
#include "../script/memory.h"
#include "kernel_write.h"

void tw_set_kernel_number(struct tw_context *c, long address, long size, long value)
{
	tw_read_kernel_set(c, address, size, value);
}

void tw_set_kernel_text(struct tw_context *c, long address, long limit, const char *text)
{
	for (long i = 0; i < limit && !c->last_error; i++) {
		tw_set_kernel_number(c, address + i, 1, text[i]);
		if (!text[i])
			break;
	}
}
