// SPDX-License-Identifier: GPL-2.0-or-later
#include "float_register.h"

#include "arch/contract.h"

long tw_float_register(struct tw_context *c, long number)
{
	return tw_arch_float_register(number);
}
