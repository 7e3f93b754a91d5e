// SPDX-License-Identifier: GPL-2.0-or-later

#include "common/keys/admin.h"

#define KEY_BITS 3072
#define SERIAL_BYTES 16
#define DAY ((PRTime)86400 * PR_USEC_PER_SEC)
/* Kernels ignore the dates, and a module must outlast them. */
#define LIFETIME (36500 * DAY)
#define COMMON_NAME_MAX 64

static bool add_extensions(CERTCertificate *draft, const SECItem *key_id)
{
	static unsigned char not_an_authority[] = { 0x30, 0x00 };
	static unsigned char digital_signature[] = { 0x03, 0x02, 0x07, 0x80 };
	static unsigned char code_signing[] = { 0x30, 0x0a, 0x06, 0x08, 0x2b, 0x06,
						0x01, 0x05, 0x05, 0x07, 0x03, 0x03 };
	SECItem *identifier = SEC_ASN1EncodeItem(draft->arena, NULL, key_id,
						 SEC_ASN1_GET(SEC_OctetStringTemplate));
	void *list = CERT_StartCertExtensions(draft);

	return identifier && list &&
	       !CERT_AddExtension(list, SEC_OID_X509_BASIC_CONSTRAINTS,
				  &(SECItem){ .type = siBuffer,
					      .data = not_an_authority,
					      .len = sizeof(not_an_authority) },
				  PR_TRUE, PR_TRUE) &&
	       !CERT_AddExtension(list, SEC_OID_X509_KEY_USAGE,
				  &(SECItem){ .type = siBuffer,
					      .data = digital_signature,
					      .len = sizeof(digital_signature) },
				  PR_FALSE, PR_TRUE) &&
	       !CERT_AddExtension(list, SEC_OID_X509_EXT_KEY_USAGE,
				  &(SECItem){ .type = siBuffer,
					      .data = code_signing,
					      .len = sizeof(code_signing) },
				  PR_FALSE, PR_TRUE) &&
	       !CERT_AddExtension(list, SEC_OID_X509_SUBJECT_KEY_ID, identifier, PR_FALSE,
				  PR_TRUE) &&
	       !CERT_FinishExtensions(list);
}

static CERTCertificate *draft_certificate(const char *common_name, SECKEYPublicKey *key)
{
	CERTName *name = CERT_CreateName(NULL);
	CERTSubjectPublicKeyInfo *info = SECKEY_CreateSubjectPublicKeyInfo(key);
	CERTValidity *validity = CERT_CreateValidity(PR_Now() - DAY, PR_Now() + LIFETIME);
	CERTCertificateRequest *request = NULL;
	CERTCertificate *draft = NULL;
	CERTAVA *part = name ? CERT_CreateAVA(name->arena, SEC_OID_AVA_COMMON_NAME,
					      SEC_ASN1_UTF8_STRING, (char *)common_name) :
			       NULL;

	if (part && info && validity && !CERT_AddRDN(name, CERT_CreateRDN(name->arena, part, NULL)))
		request = CERT_CreateCertificateRequest(name, info, NULL);
	if (request)
		draft = CERT_CreateCertificate(1, name, validity, request);
	CERT_DestroyCertificateRequest(request);
	CERT_DestroyValidity(validity);
	SECKEY_DestroySubjectPublicKeyInfo(info);
	CERT_DestroyName(name);
	return draft;
}

static bool sign_draft(CERTCertificate *draft, SECKEYPrivateKey *key, SECItem *der)
{
	const SECOidTag algorithm = SEC_OID_PKCS1_SHA256_WITH_RSA_ENCRYPTION;
	SECItem *serial = &draft->serialNumber, body = {};

	*serial = (SECItem){};
	if (!SECITEM_AllocItem(draft->arena, serial, SERIAL_BYTES) ||
	    PK11_GenerateRandom(serial->data, SERIAL_BYTES))
		return false;
	/* Positive, and with no leading zero. */
	serial->data[0] = (serial->data[0] & 0x3f) | 0x40;
	draft->version.data[0] = SEC_CERTIFICATE_VERSION_3;
	draft->version.len = 1;
	return !SECOID_SetAlgorithmID(draft->arena, &draft->signature, algorithm, NULL) &&
	       SEC_ASN1EncodeItem(draft->arena, &body, draft,
				  SEC_ASN1_GET(CERT_CertificateTemplate)) &&
	       !SEC_DerSignData(draft->arena, der, body.data, (int)body.len, key, algorithm);
}

static bool certify(PK11SlotInfo *slot, const char *common_name, SECKEYPublicKey *public,
		    SECKEYPrivateKey *private)
{
	CERTCertificate *draft CLEANUP(certificate_release) =
		draft_certificate(common_name, public);
	CERTCertificate *certificate CLEANUP(certificate_release) = NULL;
	SECItem *key_id = PK11_MakeIDFromPubKey(&public->u.rsa.modulus), der = {};

	if (draft && key_id && add_extensions(draft, key_id) && sign_draft(draft, private, &der))
		certificate = CERT_NewTempCertificate(CERT_GetDefaultCertDB(), &der, NULL, PR_FALSE,
						      PR_TRUE);
	SECITEM_FreeItem(key_id, PR_TRUE);
	return certificate &&
	       !PK11_ImportCert(slot, certificate, CK_INVALID_HANDLE, "tapwright", PR_FALSE);
}

bool key_generate(const char *common_name)
{
	PK11SlotInfo *slot CLEANUP(slot_release) = PK11_GetInternalKeySlot();
	PK11RSAGenParams parameters = { .keySizeInBits = KEY_BITS, .pe = 65537 };
	SECKEYPublicKey *public = NULL;
	SECKEYPrivateKey *private;
	bool done;

	if (!*common_name || strlen(common_name) > COMMON_NAME_MAX)
		return complain("a key's name is 1 to %d bytes long", COMMON_NAME_MAX);
	private = PK11_GenerateKeyPair(slot, CKM_RSA_PKCS_KEY_PAIR_GEN, &parameters, &public,
				       PR_TRUE, PR_TRUE, NULL);
	if (!private)
		return nss_complain("cannot make a key");
	done = certify(slot, common_name, public, private) ||
	       nss_complain("cannot make the key's certificate");
	SECKEY_DestroyPrivateKey(private);
	SECKEY_DestroyPublicKey(public);
	return done;
}
