/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes to the open key database. These complain when they fail. */
#ifndef TW_COMMON_KEYS_ADMIN_H
#define TW_COMMON_KEYS_ADMIN_H

#include "common/keys/database.h"

/* An RSA key, and a self-signed certificate for code signing. */
bool key_generate(const char *common_name);
bool key_import_pkcs12(struct arena *arena, const struct strbuf *file, const char *password);

/* @file is a certificate, in DER or PEM. */
bool certificate_add(struct arena *arena, const struct strbuf *file);
bool certificate_remove(const struct strbuf *file);

#endif
