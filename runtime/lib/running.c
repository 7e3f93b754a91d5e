// SPDX-License-Identifier: GPL-2.0-or-later
#include "running.h"

#include "../core/state.h"

/* The session's context runs only while no CPU's own is busy. */
struct tw_context *tw_running_context(void)
{
	struct tw_cpu *cpu = raw_cpu_ptr(&tw_cpus);

	return cpu->busy ? &cpu->context : &tw_session_cpu.context;
}
