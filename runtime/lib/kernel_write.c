// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel_write.h"

#include "script/memory.h"

void tw_set_kernel_text(struct tw_context *c, long address, long limit, const char *text)
{
	for (long i = 0; i <= limit && !c->last_error; i++) {
		tw_write_kernel(c, address + i, 1, i < limit ? text[i] : 0);
		if (!text[i])
			break;
	}
}
