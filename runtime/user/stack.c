// SPDX-License-Identifier: GPL-2.0-or-later
/* User stacks and symbols, as one unit: the kernel's headers take longer to compile than it does. */
#include "private.h"

// NOLINTBEGIN(bugprone-suspicious-include)
/* Each uses only those before it. */
#include "parts/images.c"

#include "parts/maps.c"

#include "parts/address.c"

#include "parts/history.c"

#include "parts/unwind.c"

#include "parts/names.c"

#include "parts/supply.c"
// NOLINTEND(bugprone-suspicious-include)
