/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Everything that generated C sees. Nothing here includes a kernel header, which is why a script
 * compiles so quickly. Unless a comment says otherwise, all of it runs inside a handler: with
 * interrupts off, perhaps in an NMI, and never re-entered on one CPU.
 */
#ifndef TW_SCRIPT_H
#define TW_SCRIPT_H

#include "script/arithmetic.h"
#include "script/context.h"
#include "script/descriptor.h"
#include "script/embedded.h"
#include "script/event.h"
#include "script/limits.h"
#include "script/lock.h"
#include "script/map.h"
#include "script/memory.h"
#include "script/output.h"
#include "script/stat.h"
#include "script/text.h"

#endif
