/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PKCS#7 signature at the end of a module, in the form that the kernel checks. */
#ifndef TW_COMMON_KEYS_SIGNATURE_H
#define TW_COMMON_KEYS_SIGNATURE_H

#include "common/strbuf.h"

/* Signs with the key in @database, replacing any signature. Complains on failure. */
bool signature_add(struct arena *arena, struct strbuf *image, const char *database);

/*
 * Whether a certificate in @database signed exactly these bytes. If so, *@signer is its subject;
 * if not, it says why, about @path.
 */
bool signature_verify(struct arena *arena, const struct strbuf *image, const char *path,
		      const char *database, const char **signer);

/* The issuer and serial number that the signature claims, unchecked; NULL if it is unsigned. */
const char *signature_claim(struct arena *arena, const struct strbuf *image);

#endif
