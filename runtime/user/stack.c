// SPDX-License-Identifier: GPL-2.0-or-later
/* User stacks and symbols, as one unit: the kernel's headers take longer to compile than it does. */
#include "private.h"

// NOLINTBEGIN(bugprone-suspicious-include)
/* Each uses only those before it. */
#include "user/parts/store.c"

#include "user/parts/images.c"

#include "user/parts/maps.c"

#include "user/parts/address.c"

#include "user/parts/history.c"

#include "user/parts/python.c"

#include "user/parts/interpreters.c"

#include "user/parts/snapshots.c"

#include "user/parts/unwind.c"

#include "user/parts/gather.c"

#include "user/parts/late.c"

#include "user/parts/names.c"

#include "user/parts/texts.c"

#include "user/parts/backtraces.c"

#include "user/parts/whole.c"

#include "user/parts/stack_requests.c"

#include "user/parts/table_requests.c"
// NOLINTEND(bugprone-suspicious-include)
