/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Everything that generated C sees. Nothing here includes a kernel header, which is why a script
 * compiles so quickly. Unless a comment says otherwise, all of it runs inside a handler: with
 * interrupts off, perhaps in an NMI, and never re-entered on one CPU.
 */
#ifndef TW_SCRIPT_SCRIPT_H
#define TW_SCRIPT_SCRIPT_H

#ifdef TW_GENERATED
/* The translator writes labels, variables and overloads without asking whether anything reaches them. */
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wunused-variable"
/* A script's arithmetic wraps, and it may compare what it likes. */
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#endif

#include "arithmetic.h"
#include "context.h"
#include "descriptor.h"
#include "embedded.h"
#include "event.h"
#include "limits.h"
#include "lock.h"
#include "map.h"
#include "memory.h"
#include "output.h"
#include "spread.h"
#include "stat.h"
#include "text.h"

#endif
