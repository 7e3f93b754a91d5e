/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Single accesses that may fault. Any context, with page faults disabled. */
#ifndef TW_COMPAT_UACCESS_H
#define TW_COMPAT_UACCESS_H

#include <linux/uaccess.h>

/* Where set_fs() remains, the kernel's memory is reached as if it were a process's. */
#ifndef __get_kernel_nofault
#define TW_WITH_KERNEL_LIMIT(access, label)    \
	do {                                   \
		mm_segment_t limit = get_fs(); \
		long error;                    \
                                               \
		set_fs(KERNEL_DS);             \
		error = (access);              \
		set_fs(limit);                 \
		if (error)                     \
			goto label;            \
	} while (0)

#define __get_kernel_nofault(to, from, type, label) \
	TW_WITH_KERNEL_LIMIT(__get_user(*(type *)(to), (type __user *)(from)), label)
#define __put_kernel_nofault(to, from, type, label) \
	TW_WITH_KERNEL_LIMIT(__put_user(*(type *)(from), (type __user *)(to)), label)
#endif

#endif
