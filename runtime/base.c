// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What every module links, as one unit: the kernel's headers take longer to compile than all of
 * this does. Any other X.c is compiled, once, when something includes its X.h.
 */
#include "core/alloc.c"
#include "core/error.c"
#include "core/gate.c"
#include "core/globals.c"
#include "core/lock.c"
#include "core/module.c"
#include "core/phase.c"
#include "core/session.c"
#include "core/state.c"
#include "lib/event.c"
#include "lib/histogram.c"
#include "lib/map.c"
#include "lib/map_sort.c"
#include "lib/memory.c"
#include "lib/stat.c"
#include "lib/text.c"
#include "lib/writer.c"
#include "sources/address.c"
#include "sources/function.c"
#include "sources/function_return.c"
#include "sources/timer.c"
#include "sources/tracepoint.c"
#include "transport/output.c"
#include "transport/ring.c"
