/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of errno values. Any context. */
#ifndef TW_LIB_ERROR_NAME_H
#define TW_LIB_ERROR_NAME_H

/* "" if @code has none. */
const char *tw_error_name(long code);

#endif
