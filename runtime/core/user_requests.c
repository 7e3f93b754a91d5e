// SPDX-License-Identifier: GPL-2.0-or-later
/* What a module does whose script does not use user stacks, namespaces or the target's descendants. */
#include "user_requests.h"

#include <linux/errno.h>
#include <linux/ioctl.h>

#include "shared/user_abi.h"

long __weak tw_user_tables_request(unsigned int request, unsigned long argument)
{
	return -ENOTTY;
}

void __weak tw_user_tables_release(void)
{
}

long __weak tw_namespaces_choose(long pid)
{
	return -ENOTTY;
}

void __weak tw_namespaces_release(void)
{
}

int __weak tw_target_attach(void)
{
	return 0;
}

void __weak tw_target_detach(void)
{
}

long tw_user_request(unsigned int request, unsigned long argument)
{
	return request == TW_IOC_USER_NAMESPACES ? tw_namespaces_choose((long)argument) :
						   tw_user_tables_request(request, argument);
}

void tw_user_release(void)
{
	tw_user_tables_release();
	tw_namespaces_release();
}
