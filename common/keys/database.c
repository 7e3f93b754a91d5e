// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/keys/database.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"

bool nss_complain(const char *what)
{
	PRErrorCode code = PR_GetError();

	return complain("%s: %s (%s)", what, PR_ErrorToString(code, PR_LANGUAGE_I_DEFAULT),
			PR_ErrorToName(code) ?: "an unknown error");
}

void certificate_release(CERTCertificate **certificate)
{
	if (*certificate)
		CERT_DestroyCertificate(*certificate);
}

void slot_release(PK11SlotInfo **slot)
{
	if (*slot)
		PK11_FreeSlot(*slot);
}

const char *key_database_default(struct arena *arena)
{
	const char *data = getenv("XDG_DATA_HOME");

	if (!data || !*data)
		data = path_join(arena, getenv("HOME") ?: "/root", ".local/share");
	return path_join(arena, data, "tapwright/keys");
}

static bool prepare_for_keys(const char *directory)
{
	PK11SlotInfo *slot CLEANUP(slot_release) = PK11_GetInternalKeySlot();

	if (PK11_NeedUserInit(slot) && PK11_InitPin(slot, NULL, "") != SECSuccess)
		return nss_complain("cannot make the key database");
	return !PK11_NeedLogin(slot) ||
	       complain("%s has a password, which is not supported; remove it with certutil -W",
			directory);
}

bool key_database_open(struct arena *arena, const char *directory, enum key_access access)
{
	/* The folder names no library to load, and no certificate comes from anywhere else. */
	unsigned flags = NSS_INIT_NOMODDB | NSS_INIT_NOROOTINIT;

	if (!directory)
		return NSS_NoDB_Init(NULL) == SECSuccess || nss_complain("cannot start NSS");
	if (access == KEYS_CREATE) {
		umask(077);
		if (!make_directories(directory, 0700))
			return complain("cannot make %s: %s", directory, strerror(errno));
	} else if (!file_exists(path_join(arena, directory, "cert9.db"))) {
		return complain(
			"cannot read a key database in %s: %s; stap-sign keygen, import or trust makes one",
			directory, strerror(errno));
	}
	if (NSS_Initialize(arena_printf(arena, "sql:%s", directory), "", "", SECMOD_DB,
			   flags | (access == KEYS_READ ? NSS_INIT_READONLY : 0)) != SECSuccess)
		return nss_complain(arena_printf(arena, "cannot open the keys in %s", directory));
	return access == KEYS_READ || prepare_for_keys(directory);
}

void key_database_close(void)
{
	if (NSS_IsInitialized())
		NSS_Shutdown();
}

CERTCertificate *key_database_signer(void)
{
	CERTCertList *all = PK11_ListCerts(PK11CertListUnique, NULL);
	CERTCertificate *found = NULL;

	if (!all)
		return NULL;
	for (CERTCertListNode *node = CERT_LIST_HEAD(all); !found && !CERT_LIST_END(node, all);
	     node = CERT_LIST_NEXT(node)) {
		SECKEYPrivateKey *key = PK11_FindKeyByAnyCert(node->cert, NULL);

		if (!key)
			continue;
		found = CERT_DupCertificate(node->cert);
		SECKEY_DestroyPrivateKey(key);
	}
	CERT_DestroyCertList(all);
	return found;
}

CERTCertificate *key_database_need_signer(const char *directory)
{
	CERTCertificate *signer = key_database_signer();

	if (!signer)
		complain(
			"%s has no signing key, or has a password; stap-sign keygen or import adds a key",
			directory);
	return signer;
}
