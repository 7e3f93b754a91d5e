// SPDX-License-Identifier: GPL-2.0-or-later

#include "common/digest.h"
#include "common/keys/admin.h"

static SECItem *choose_nickname(SECItem *old UNUSED, PRBool *cancel, void *data)
{
	const CERTCertificate *certificate = data;
	struct arena arena CLEANUP(arena_deinit) = {};
	char *name = digest(&arena, certificate->derCert.data, certificate->derCert.len);
	SECItem *item = SECITEM_DupItem(&(SECItem){
		.type = siAsciiString, .data = (unsigned char *)name, .len = strlen(name) + 1 });

	*cancel = !item;
	if (item)
		item->len--;
	return item;
}

static PRBool convert_ascii(PRBool to_unicode, unsigned char *in, unsigned in_size,
			    unsigned char *out, unsigned room, unsigned *out_size,
			    PRBool swap UNUSED)
{
	return PORT_UCS2_UTF8Conversion(to_unicode, in, in_size, out, room, out_size);
}

static bool holds_key(SEC_PKCS12DecoderContext *decoder)
{
	const SEC_PKCS12DecoderItem *item;
	bool found = false;

	SEC_PKCS12DecoderIterateInit(decoder);
	while (SEC_PKCS12DecoderIterateNext(decoder, &item) == SECSuccess)
		found |= item->type == SEC_OID_PKCS12_V1_CERT_BAG_ID && item->hasKey;
	return found;
}

bool key_import_pkcs12(struct arena *arena, const struct strbuf *file, const char *password)
{
	static const long ciphers[] = {
		PKCS12_RC2_CBC_40,  PKCS12_RC2_CBC_128, PKCS12_DES_EDE3_168,
		PKCS12_AES_CBC_128, PKCS12_AES_CBC_192, PKCS12_AES_CBC_256
	};
	PK11SlotInfo *slot CLEANUP(slot_release) = PK11_GetInternalKeySlot();
	unsigned size = strlen(password) + 1;
	SECItem wide = { siBuffer, arena_alloc(arena, 2 * (size_t)size) };
	SEC_PKCS12DecoderContext *decoder;
	bool done;

	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++)
		SEC_PKCS12EnableCipher(ciphers[i], 1);
	PORT_SetUCS2_ASCIIConversionFunction(convert_ascii);
	if (!PORT_UCS2_UTF8Conversion(PR_TRUE, (unsigned char *)password, size, wide.data, 2 * size,
				      &wide.len))
		return complain("the password is not UTF-8");
	decoder = SEC_PKCS12DecoderStart(&wide, slot, NULL, NULL, NULL, NULL, NULL, NULL);
	if (!decoder)
		return nss_complain("cannot read the PKCS#12 file");
	if (SEC_PKCS12DecoderUpdate(decoder, (unsigned char *)file->data, file->length) ||
	    SEC_PKCS12DecoderVerify(decoder))
		done = PORT_GetError() == SEC_ERROR_BAD_PASSWORD ?
			       complain(
				       "the PKCS#12 file's password is wrong; give it with --password-file") :
			       nss_complain("cannot read the PKCS#12 file");
	else if (!holds_key(decoder))
		done = complain("the PKCS#12 file has no private key with its certificate");
	else
		done = (!SEC_PKCS12DecoderValidateBags(decoder, choose_nickname) &&
			!SEC_PKCS12DecoderImportBags(decoder)) ||
		       nss_complain("cannot import the key");
	SEC_PKCS12DecoderFinish(decoder);
	return done;
}

static CERTCertificate *decode_certificate(const struct strbuf *file)
{
	CERTCertificate *certificate = CERT_DecodeCertFromPackage(file->data, (int)file->length);

	if (!certificate)
		complain("the file is not a certificate in DER or PEM");
	return certificate;
}

bool certificate_add(struct arena *arena, const struct strbuf *file)
{
	PK11SlotInfo *slot CLEANUP(slot_release) = PK11_GetInternalKeySlot();
	CERTCertificate *certificate CLEANUP(certificate_release) = decode_certificate(file);

	return certificate &&
	       (!PK11_ImportCert(slot, certificate, CK_INVALID_HANDLE,
				 digest(arena, certificate->derCert.data, certificate->derCert.len),
				 PR_FALSE) ||
		nss_complain("cannot add the certificate"));
}

bool certificate_remove(const struct strbuf *file)
{
	CERTCertificate *certificate CLEANUP(certificate_release) = decode_certificate(file);

	if (!certificate)
		return false;
	if (!certificate->isperm)
		return complain("the certificate is not in the database");
	return !SEC_DeletePermCertificate(certificate) ||
	       nss_complain("cannot remove the certificate");
}
