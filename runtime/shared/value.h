/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script value whose type is known from elsewhere. Only 64-bit targets are supported. */
#ifndef TW_SHARED_VALUE_H
#define TW_SHARED_VALUE_H

union tw_value {
	long number;
	const char *string;
};

#endif
