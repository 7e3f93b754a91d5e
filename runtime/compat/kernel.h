/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small differences between kernels. */
#ifndef TW_COMPAT_KERNEL_H
#define TW_COMPAT_KERNEL_H

#include <linux/hrtimer.h>
#include <linux/kernel.h>
#include <linux/module.h>

#include "features.h"

#ifdef __has_include /* sparse lacks it */
#if __has_include(<linux/hex.h>)
#include <linux/hex.h>
#endif
#endif

#ifndef __no_stack_protector
#define __no_stack_protector
#endif

/* It expires in its interrupt even on PREEMPT_RT, so it must be started with a _HARD mode. */
static inline void tw_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*expired)(struct hrtimer *))
{
#if TW_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer->function = expired;
#endif
}

/* Unlike trace_printk(), this needs no buffers, and so logs no warning about them. */
static inline void tw_trace_puts(const char *line)
{
#if TW_HAVE_TRACE_PUTS && TW_HAVE_TRACE_PUTS_LENGTH
	__trace_puts(_THIS_IP_, line, (int)strlen(line));
#elif TW_HAVE_TRACE_PUTS
	__trace_puts(_THIS_IP_, line);
#endif
}

/* A module's read-only data. */
static inline const u8 *tw_module_constants(const struct module *module, size_t *size)
{
#if TW_HAVE_MODULE_MEM
	*size = module->mem[MOD_RODATA].size;
	return module->mem[MOD_RODATA].base;
#else
	*size = module->core_layout.ro_size - module->core_layout.text_size;
	return (const u8 *)module->core_layout.base + module->core_layout.text_size;
#endif
}

#endif
