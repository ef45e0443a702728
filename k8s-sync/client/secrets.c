#include "k8s-sync/client/secrets.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/timing.h"

int uf_secret_read(struct uf_arena *arena, const char *path, const char **text,
		   struct uf_error *err)
{
	char *content;
	int rc = uf_file_read(path, UF_CREDENTIAL_SIZE_LIMIT, &content, err);

	if (rc < 0)
		return rc == -ENOMEM ? rc : -EIO;
	*text = uf_strdup(arena, uf_trim(content));
	free(content);
	if (!*text)
		return uf_no_memory(err);
	return **text ? 0 : uf_fail(err, -EINVAL, "%s is empty", path);
}

int uf_secret_decode(struct uf_arena *arena, const char *base64, const char **text,
		     struct uf_error *err)
{
	int length = strlen(base64), last = 0;
	unsigned char *bytes = uf_alloc(arena, length + 1, 1);
	EVP_ENCODE_CTX *decoder = bytes ? EVP_ENCODE_CTX_new() : NULL;

	if (!decoder)
		return uf_no_memory(err);
	EVP_DecodeInit(decoder);

	/* OpenSSL takes a '-' for the end of the data. */
	bool valid = !strchr(base64, '-') &&
		     EVP_DecodeUpdate(decoder, bytes, &length, (const unsigned char *)base64,
				      length) >= 0 &&
		     EVP_DecodeFinal(decoder, bytes + length, &last) >= 0;

	EVP_ENCODE_CTX_free(decoder);
	if (!valid)
		return uf_fail(err, -EINVAL, "not valid base64%s",
			       strstr(base64, "-----BEGIN") ? ": the PEM text must be encoded"
							    : "");
	bytes[length + last] = '\0';
	*text = uf_trim((char *)bytes);
	return 0;
}

char *uf_secret_encode(struct uf_arena *arena, const char *text)
{
	size_t length = strlen(text);
	unsigned char *base64 = uf_alloc(arena, length / 3 + 2, 4);

	if (base64)
		EVP_EncodeBlock(base64, (const unsigned char *)text, length);
	return (char *)base64;
}

/* Without this, OpenSSL would ask on the terminal. */
static int no_passphrase(char *buffer UF_UNUSED, int size UF_UNUSED, int writing UF_UNUSED,
			 void *context UF_UNUSED)
{
	return -1;
}

static X509 *first_certificate(const char *pem)
{
	BIO *bio = BIO_new_mem_buf(pem, -1);
	X509 *certificate = bio ? PEM_read_bio_X509(bio, NULL, no_passphrase, NULL) : NULL;

	BIO_free(bio);
	return certificate;
}

static EVP_PKEY *private_key(const char *pem)
{
	BIO *bio = BIO_new_mem_buf(pem, -1);
	EVP_PKEY *key = bio ? PEM_read_bio_PrivateKey(bio, NULL, no_passphrase, NULL) : NULL;

	BIO_free(bio);
	return key;
}

static bool read_time(const ASN1_TIME *time, int64_t *ms)
{
	struct tm parts;

	if (!ASN1_TIME_to_tm(time, &parts))
		return false;
	*ms = timegm(&parts) * UF_SECOND;
	return true;
}

bool uf_certificate_life(const char *pem, int64_t *from_ms, int64_t *until_ms)
{
	X509 *certificate = first_certificate(pem);
	bool known = certificate && read_time(X509_get0_notBefore(certificate), from_ms) &&
		     read_time(X509_get0_notAfter(certificate), until_ms);

	X509_free(certificate);
	ERR_clear_error();
	return known;
}

int uf_authority_check(const char *pem, struct uf_error *err)
{
	X509 *certificate = first_certificate(pem);
	int rc = certificate ? 0 : uf_fail(err, -EINVAL, "the CA is not a PEM certificate");

	X509_free(certificate);
	ERR_clear_error();
	return rc;
}

static int check_pair(const struct uf_identity *identity, struct uf_error *err)
{
	X509 *certificate = first_certificate(identity->certificate);
	EVP_PKEY *key = private_key(identity->key);
	int rc = 0;

	if (!certificate)
		rc = uf_fail(err, -EINVAL, "the client certificate is not a PEM certificate");
	else if (!key)
		rc = uf_fail(err, -EINVAL, "the client key is not a PEM key without a passphrase");
	else if (!X509_check_private_key(certificate, key))
		rc = uf_fail(err, -EINVAL, "the client key does not belong to the certificate");
	X509_free(certificate);
	EVP_PKEY_free(key);
	ERR_clear_error();
	return rc;
}

int uf_identity_check(const struct uf_identity *identity, struct uf_error *err)
{
	for (const char *c = identity->token; c && *c; c++)
		if (*c <= ' ' || *c > '~')
			return uf_fail(err, -EINVAL,
				       "the token holds a space, a line break or a character that "
				       "is not ASCII");
	if (!identity->certificate != !identity->key)
		return uf_fail(err, -EINVAL, "the client %s is missing",
			       identity->key ? "key's certificate" : "certificate's key");
	return identity->key ? check_pair(identity, err) : 0;
}
