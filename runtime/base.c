// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What every module links is two units, this and base_upkeep.c: the kernel's headers take longer to
 * compile than a file does, and two CPUs can share the work. This has the path of a hit.
 * Any other X.c is compiled, once, when something includes its X.h.
 */
#include "compat/return_notes.c"
#include "core/attempt.c"
#include "core/budget.c"
#include "core/gate.c"
#include "core/gate_scope.c"
#include "core/lock.c"
#include "core/meter.c"
#include "core/overload.c"
#include "core/phase.c"
#include "core/stack_room.c"
#include "core/task_notes.c"
#include "core/tracepoint_hook.c"
#include "lib/event.c"
#include "lib/memory.c"
#include "sources/kernel/code.c"
#include "sources/kernel/entry_arguments.c"
#include "sources/kernel/ftrace.c"
#include "sources/kernel/kprobe.c"
#include "sources/kernel/returns.c"
#include "sources/timer.c"
#include "sources/tracepoint.c"
#include "state/error.c"
#include "state/stand_ins.c"
#include "state/state.c"
#include "transport/output.c"
#include "transport/ring.c"
