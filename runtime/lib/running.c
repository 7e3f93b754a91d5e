// SPDX-License-Identifier: GPL-2.0-or-later
#include "running.h"

#include <linux/ptrace.h>

#include "state/state.h"
#include "script/descriptor.h"

/* The session's context runs only while no CPU's own is busy. */
struct tw_context *tw_running_context(void)
{
	struct tw_cpu *cpu = raw_cpu_ptr(tw_cpus);

	return cpu->busy == TW_CPU_BUSY ? &cpu->context : &tw_session_cpu.context;
}

void tw_enter_embedded(struct tw_context *c)
{
	c->probe_point = c->probe->point;
	c->probe_name = c->probe->name;
	c->user_mode_p = c->regs && user_mode(c->regs);
	c->kregs = c->user_mode_p ? NULL : c->regs;
	c->uregs = c->user_mode_p ? c->regs : NULL;
	c->error_text = (struct tw_error_buffer *)tw_cpu_of(c)->message;
	tw_cpu_of(c)->advice_at = 0;
}
