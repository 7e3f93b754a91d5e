/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Included, before anything else, by scripts with embedded C of their own. Only they pay for it. */
#ifndef TW_GURU_H
#define TW_GURU_H

#include <linux/delay.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#include "script.h"

#define TW_GURU_READ(reader, pointer)                                           \
	({                                                                      \
		long tw_value = reader(c, (long)(pointer), sizeof(*(pointer))); \
		if (c->last_error)                                              \
			goto out;                                               \
		(typeof(*(pointer)))tw_value;                                   \
	})

#define kread(pointer) TW_GURU_READ(tw_read_kernel, pointer)
#define uread(pointer) TW_GURU_READ(tw_read_user, pointer)

/* A fault leaves the function by itself, so there is nothing to catch. */
#define CATCH_DEREF_FAULT() ((void)0)

#endif
