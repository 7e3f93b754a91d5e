// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/keys/signature.h"

#include <endian.h>

#include "common/digest.h"
#include "common/keys/database.h"
#include "common/module_file.h"

#define ID_PKCS7 2

/* The kernel's struct module_signature, and its mark. */
struct trailer {
	uint8_t algorithm, hash, id_type, signer_length, key_id_length, padding[3];
	uint32_t length; /* big-endian */
	char mark[sizeof(MODULE_SIGNATURE_MARK) - 1];
};

/* The signature, which starts where the signed bytes end; empty if the trailer is damaged. */
static SECItem find_signature(const struct strbuf *image)
{
	struct trailer trailer;
	size_t rest = image->length - sizeof(trailer), length;

	if (!module_file_is_signed(image) || image->length < sizeof(trailer))
		return (SECItem){};
	memcpy(&trailer, image->data + rest, sizeof(trailer));
	length = be32toh(trailer.length);
	if (trailer.id_type != ID_PKCS7 || length >= rest)
		return (SECItem){};
	return (SECItem){ .type = siBuffer,
			  .data = (unsigned char *)image->data + rest - length,
			  .len = length };
}

static size_t signed_length(const struct strbuf *image)
{
	SECItem signature = find_signature(image);

	return signature.len ? (size_t)((char *)signature.data - image->data) : image->length;
}

static void message_release(NSSCMSMessage **message)
{
	if (*message)
		NSS_CMSMessage_Destroy(*message);
}

static void collect(void *buffer, const char *data, unsigned long size)
{
	strbuf_add(buffer, data, size);
}

/* Detached, with no certificate and no signed attribute, which the kernel would refuse. */
static bool encode(CERTCertificate *certificate, const struct strbuf *image, struct strbuf *out)
{
	NSSCMSMessage *message CLEANUP(message_release) = NSS_CMSMessage_Create(NULL);
	NSSCMSSignedData *data = message ? NSS_CMSSignedData_Create(message) : NULL;
	NSSCMSSignerInfo *signer =
		data ? NSS_CMSSignerInfo_Create(message, certificate, SEC_OID_SHA256) : NULL;
	NSSCMSEncoderContext *encoder;

	if (!signer ||
	    NSS_CMSContentInfo_SetContent_SignedData(
		    message, NSS_CMSMessage_GetContentInfo(message), data) ||
	    NSS_CMSContentInfo_SetContent_Data(message, NSS_CMSSignedData_GetContentInfo(data),
					       NULL, PR_TRUE) ||
	    NSS_CMSSignedData_AddSignerInfo(data, signer))
		return false;
	encoder = NSS_CMSEncoder_Start(message, collect, out, NULL, NULL, NULL, NULL, NULL, NULL,
				       NULL, NULL);
	if (!encoder)
		return false;
	if (!NSS_CMSEncoder_Update(encoder, image->data, signed_length(image)))
		return !NSS_CMSEncoder_Finish(encoder);
	NSS_CMSEncoder_Cancel(encoder);
	return false;
}

static bool sign(struct strbuf *image, const char *database)
{
	CERTCertificate *certificate CLEANUP(certificate_release) =
		key_database_need_signer(database);
	struct trailer trailer = { .id_type = ID_PKCS7 };
	STRBUF(signature);

	if (!certificate)
		return false;
	if (CERT_GetCertKeyType(&certificate->subjectPublicKeyInfo) != rsaKey)
		return complain("the key in %s is not an RSA key, which every kernel can check",
				database);
	if (!encode(certificate, image, &signature))
		return nss_complain("cannot sign");
	trailer.length = htobe32(signature.length);
	memcpy(trailer.mark, MODULE_SIGNATURE_MARK, sizeof(trailer.mark));
	image->length = signed_length(image);
	strbuf_add(image, signature.data, signature.length);
	strbuf_add(image, &trailer, sizeof(trailer));
	return true;
}

bool signature_add(struct arena *arena, struct strbuf *image, const char *database)
{
	bool done = key_database_open(arena, database, KEYS_READ) && sign(image, database);

	key_database_close();
	return done;
}

/* NULL unless there is exactly one signer, named by issuer and serial number. */
static NSSCMSSignerInfo *decode(const struct strbuf *image, NSSCMSMessage **message)
{
	SECItem signature = find_signature(image);
	NSSCMSContentInfo *content;
	NSSCMSSignedData *data;
	NSSCMSSignerInfo *signer;

	if (!signature.len)
		return NULL;
	*message = NSS_CMSMessage_CreateFromDER(&signature, NULL, NULL, NULL, NULL, NULL, NULL);
	content = *message ? NSS_CMSMessage_ContentLevel(*message, 0) : NULL;
	if (!content || NSS_CMSContentInfo_GetContentTypeTag(content) != SEC_OID_PKCS7_SIGNED_DATA)
		return NULL;
	data = NSS_CMSContentInfo_GetContent(content);
	if (!data || NSS_CMSSignedData_SignerInfoCount(data) != 1)
		return NULL;
	signer = NSS_CMSSignedData_GetSignerInfo(data, 0);
	return signer->signerIdentifier.identifierType == NSSCMSSignerID_IssuerSN ? signer : NULL;
}

static const char *describe(struct arena *arena, const NSSCMSSignerInfo *signer)
{
	CERTIssuerAndSN *id = signer->signerIdentifier.id.issuerAndSN;
	char *issuer = CERT_NameToAscii(&id->issuer);
	const char *text =
		arena_printf(arena, "%s (serial %s)", issuer ?: "an unnamed issuer",
			     hexadecimal(arena, id->serialNumber.data, id->serialNumber.len));

	PORT_Free(issuer);
	return text;
}

static bool matches(const struct strbuf *image, NSSCMSSignerInfo *signer,
		    CERTCertificate *certificate, SECOidTag hash)
{
	SECKEYPublicKey *key = CERT_ExtractPublicKey(certificate);
	bool good = key && signed_length(image) <= INT32_MAX &&
		    VFY_VerifyDataDirect((unsigned char *)image->data, (int)signed_length(image),
					 key, &signer->encDigest, SEC_OID_PKCS1_RSA_ENCRYPTION,
					 hash, NULL, NULL) == SECSuccess;

	SECKEY_DestroyPublicKey(key);
	return good;
}

static bool verify(struct arena *arena, const struct strbuf *image, const char *path,
		   const char *database, const char **subject)
{
	NSSCMSMessage *message CLEANUP(message_release) = NULL;
	CERTCertificate *certificate CLEANUP(certificate_release) = NULL;
	PK11SlotInfo *slot CLEANUP(slot_release) = NULL;
	NSSCMSSignerInfo *signer = decode(image, &message);
	SECOidTag hash;

	if (!signer)
		return complain("the signature of %s is damaged", path);
	hash = SECOID_GetAlgorithmTag(&signer->digestAlg);
	if (signer->authAttr ||
	    (hash != SEC_OID_SHA256 && hash != SEC_OID_SHA384 && hash != SEC_OID_SHA512))
		return complain("the signature of %s has signed attributes, or does not use SHA-2",
				path);
	/* This looks in the database alone, never among certificates that the message carries. */
	certificate =
		PK11_FindCertByIssuerAndSN(&slot, signer->signerIdentifier.id.issuerAndSN, NULL);
	if (!certificate)
		return complain("%s is signed by %s, whose certificate is not in %s", path,
				describe(arena, signer), database);
	*subject = arena_strdup(arena, certificate->subjectName ?: "");
	return matches(image, signer, certificate, hash) ||
	       complain("%s does not match its signature: it was changed after it was signed",
			path);
}

bool signature_verify(struct arena *arena, const struct strbuf *image, const char *path,
		      const char *database, const char **signer)
{
	bool good;

	if (!module_file_is_signed(image))
		return complain("%s is not signed", path);
	good = key_database_open(arena, database, KEYS_READ) &&
	       verify(arena, image, path, database, signer);
	key_database_close();
	return good;
}

const char *signature_claim(struct arena *arena, const struct strbuf *image)
{
	NSSCMSMessage *message = NULL;
	NSSCMSSignerInfo *signer = NULL;
	const char *claim;

	if (!module_file_is_signed(image))
		return NULL;
	if (key_database_open(arena, NULL, KEYS_READ))
		signer = decode(image, &message);
	claim = signer ? describe(arena, signer) : "an unreadable signature";
	message_release(&message);
	key_database_close();
	return claim;
}
