/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An NSS database of certificates, and perhaps a signing key. A process has one open at a time. */
#ifndef TW_COMMON_KEYS_DATABASE_H
#define TW_COMMON_KEYS_DATABASE_H

#include "common/keys/nss_headers.h"
#include "common/strbuf.h"

enum key_access { KEYS_READ, KEYS_CREATE };

/* These complain when they fail. A NULL @directory starts NSS with no database. */
bool key_database_open(struct arena *arena, const char *directory, enum key_access access);
void key_database_close(void);

const char *key_database_default(struct arena *arena);

/* The certificate whose private key is here; NULL, with no complaint, if there is none. */
CERTCertificate *key_database_signer(void);

/* The same, but it says how to get one. */
CERTCertificate *key_database_need_signer(const char *directory);

/* Complains with NSS's last error after @what, and returns false. */
bool nss_complain(const char *what);

/* For CLEANUP(). */
void certificate_release(CERTCertificate **certificate);
void slot_release(PK11SlotInfo **slot);

#endif
