/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Split DWARF: a program keeps a skeleton of each unit, and the rest is in a .dwo file. */
#ifndef TW_DEBUGINFO_DWARF_SPLIT_H
#define TW_DEBUGINFO_DWARF_SPLIT_H

#include <elfutils/libdw.h>

#include "debuginfo/dwarf.h"

/* If @unit is a skeleton whose .dwo file can be read, replaces it with the unit there. */
bool dwarf_enter_split_unit(Dwarf_Die *unit);

/* The first .dwo file that cannot be read; or NULL. */
const char *dwarf_missing_split_file(struct dwarf_file *file);

#endif
