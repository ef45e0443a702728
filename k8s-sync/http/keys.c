#include "k8s-sync/http/keys.h"

#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/client/secrets.h"

static int read_value(struct uf_arena *arena, struct uf_pairs data, const char *key,
		      const char **text, struct uf_error *err)
{
	const char *base64 = uf_pairs_get(data, key);
	int rc = uf_or(base64, NULL) ? uf_secret_decode(arena, base64, text, err)
				     : uf_fail(err, -EINVAL, "missing or empty");

	return rc < 0 ? uf_wrap(err, rc, "%s", key) : 0;
}

int uf_keys_read(struct uf_pairs data, struct uf_keys *keys, struct uf_error *err)
{
	struct uf_identity pair = { 0 }, bearer = { 0 };
	int rc = read_value(&keys->arena, data, "tls.crt", &pair.certificate, err)
			 ?: read_value(&keys->arena, data, "tls.key", &pair.key, err);

	if (rc < 0)
		return rc;
	if (uf_identity_check(&pair, err) < 0)
		return uf_fail(err, -EINVAL,
			       "tls.crt and tls.key must be a certificate and its own key, in PEM "
			       "and without a passphrase");
	keys->certificate = pair.certificate;
	keys->key = pair.key;
	rc = read_value(&keys->arena, data, "token", &bearer.token, err)
		     ?: uf_identity_check(&bearer, err);
	if (rc < 0)
		return rc;
	if (strlen(bearer.token) < UF_SHORTEST_TOKEN)
		return uf_fail(err, -EINVAL, "the token must have at least %d characters",
			       UF_SHORTEST_TOKEN);
	keys->token = bearer.token;
	return 0;
}
