/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Included, before anything else, by scripts with embedded C of their own. Only they pay for it. */
#ifndef TW_GURU_H
#define TW_GURU_H

#include <generated/utsrelease.h>
#include <linux/compat.h>
#include <linux/ctype.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/hardirq.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/utsname.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "lib/running.h"
#include "script/script.h"

/* Scripts were written for compilers that let these pass; newer ones make them errors. */
#if __GNUC__ >= 14 || defined(__clang__)
#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"
#pragma GCC diagnostic ignored "-Wimplicit-int"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#pragma GCC diagnostic ignored "-Wint-conversion"
#pragma GCC diagnostic ignored "-Wreturn-mismatch"
#endif

/* Scripts take sizeof(CONTEXT->error_buffer), so it must be an array. */
struct tw_error_buffer {
	char text[MAXSTRINGLEN];
};

#define error_buffer error_text->text

#ifndef STP_SKIP_BADVARS
#define STP_SKIP_BADVARS 0
#endif

#define TW_CHECKED(access)                \
	({                                \
		long tw_value = (access); \
		if (c->last_error)        \
			goto out;         \
		tw_value;                 \
	})

#define kderef(size, address) TW_CHECKED(tw_read_kernel(c, (long)(address), size))
#define uderef(size, address) TW_CHECKED(tw_read_user(c, (long)(address), size))
#define store_kderef(size, address, value) \
	((void)TW_CHECKED(tw_write_kernel(c, (long)(address), size, (long)(value))))
#define store_uderef(size, address, value) \
	((void)TW_CHECKED(tw_write_user(c, (long)(address), size, (long)(value))))
#define deref kderef
#define store_deref store_kderef

#define kread(pointer) ((typeof(*(pointer)))kderef(sizeof(*(pointer)), pointer))
#define uread(pointer) ((typeof(*(pointer)))uderef(sizeof(*(pointer)), pointer))
#define kwrite(pointer, value) store_kderef(sizeof(*(pointer)), pointer, value)
#define uwrite(pointer, value) store_uderef(sizeof(*(pointer)), pointer, value)

#define TW_CHECKED_COPY(copy, to, address, size)                           \
	({                                                                 \
		long tw_from = (long)(address);                            \
		if (!copy(to, tw_from, size))                              \
			STAP_ERROR("kernel read fault at 0x%lx", tw_from); \
		(to);                                                      \
	})

#define kderef_buffer(to, address, size) TW_CHECKED_COPY(tw_copy_kernel, to, address, size)
#define kderef_string(to, address, size) \
	TW_CHECKED_COPY(tw_copy_kernel_string, to, address, (size)-1)

#define deref_buffer kderef_buffer
#define deref_string kderef_string

#define _stp_printf(...) tw_output_printf(tw_running_context(), TW_RECORD_TEXT, __VA_ARGS__)
#define _stp_print(text) _stp_printf("%s", text)
#define _stp_print_char(byte) _stp_printf("%c", byte)
#define _stp_warn(...) tw_output_printf(tw_running_context(), TW_RECORD_WARNING, __VA_ARGS__)
#define _stp_error(...) tw_error(tw_running_context(), __VA_ARGS__)
#define _stp_softerror _stp_error
#define _stp_exit tw_exit
#define _stp_is_compat_task in_compat_syscall
#define _stp_snprintf snprintf
#define _stp_target (tw_environment.target)

/* Scripts fill STAP_RETVALUE with strlcpy(), which newer kernels lack. */
static inline size_t tw_strlcpy(char *to, const char *from, size_t size)
{
	size_t length = strlen(from), kept = min(length, size - 1);

	if (size) {
		memmove(to, from, kept);
		to[kept] = '\0';
	}
	return length;
}

#undef strlcpy
#define strlcpy tw_strlcpy

/* A fault leaves the function by itself, so there is nothing to catch. */
#define CATCH_DEREF_FAULT() ((void)0)

#endif
