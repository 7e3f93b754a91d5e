/* SPDX-License-Identifier: GPL-2.0-or-later */
/* NSS, without the CLEANUP macro that its headers leak. */
#ifndef TW_COMMON_KEYS_NSS_HEADERS_H
#define TW_COMMON_KEYS_NSS_HEADERS_H

#pragma push_macro("CLEANUP")
#undef CLEANUP

#include <cert.h>
#include <certdb.h>
#include <ciferfam.h>
#include <cms.h>
#include <cryptohi.h>
#include <keyhi.h>
#include <nss.h>
#include <p12.h>
#include <p12plcy.h>
#include <pk11pub.h>
#include <prerror.h>
#include <secerr.h>

#undef CLEANUP
#pragma pop_macro("CLEANUP")

#endif
