#include "lldpd-hook/gnmi/target.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/names.h"
#include "k8s-sync/client/secrets.h"

enum { HOST_LIMIT = 253, LOGIN_LIMIT = 1024 };

/* Returns the host as a URL has it, or NULL if it could be anything but a host there. */
static const char *url_host(struct uf_arena *arena, const char *host)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789-._";
	const char *lower = uf_or(uf_lower(uf_strdup(arena, host)), "");
	size_t length = strlen(lower);
	const char *bare = lower[0] == '[' && lower[length - 1] == ']'
				   ? uf_strndup(arena, lower + 1, length - 2)
				   : lower;
	struct in6_addr address;

	if (bare && inet_pton(AF_INET6, bare, &address) == 1)
		return uf_sprintf(arena, "[%s]", bare);
	return length && length <= HOST_LIMIT && !lower[strspn(lower, allowed)] ? lower : NULL;
}

static const char *dialect_names(struct uf_arena *arena)
{
	struct uf_strings names = { 0 };

	for (size_t i = 0; uf_dialects[i]; i++)
		uf_strings_add(arena, &names, uf_dialects[i]->name);
	return uf_or(uf_strings_join(arena, names, ", "), "");
}

void uf_target_read_spec(struct uf_target *target, const struct uf_switch_spec *spec,
			 struct uf_fault *fault)
{
	const struct uf_gnmi_spec *gnmi = &spec->connection.gnmi;
	const char *host = url_host(&target->arena, spec->connection.host);

	target->dialect = uf_dialect_find(spec->manufacturer);
	target->tls = gnmi->tls ?: gnmi->secret_name ? UF_TLS_VERIFY : UF_TLS_NONE;
	if (!host)
		uf_fault_set(fault, UF_BAD_SPEC,
			     "Set spec.connection.host to a bare address or name, with no scheme, "
			     "user, port or path. The port goes in spec.connection.gnmi.port.");
	else if (!target->dialect)
		uf_fault_set(fault, UF_BAD_SPEC,
			     "spec.manufacturer '%.64s' is unknown. Set it to one of %s.",
			     spec->manufacturer, dialect_names(&target->arena));
	else if (gnmi->secret_name && !uf_is_object_name(gnmi->secret_name))
		uf_fault_set(fault, UF_BAD_SPEC,
			     "Set spec.connection.gnmi.secretName to the bare name of a Secret in "
			     "Unifabric's namespace.");
	else
		target->address = uf_sprintf(&target->arena, "%s:%d", host,
					     (int)gnmi->port ?: target->dialect->port);
}

/* White space at either end is dropped, and so is an editor's byte order mark. */
static int read_key(struct uf_arena *arena, const struct uf_config_map *secret, const char *key,
		    const char **text, struct uf_error *err)
{
	int rc = uf_secret_decode(arena, uf_or(uf_pairs_get(secret->data, key), ""), text, err);

	if (rc < 0)
		return uf_wrap(err, rc, "%s", key);
	*text = uf_or(uf_after(*text, UF_BYTE_ORDER_MARK) ?: *text, NULL);
	return 0;
}

/* gRPC allows no more than printable ASCII in a header. */
static int check_login(const char *key, const char *text, struct uf_error *err)
{
	for (const char *at = text; at && *at; at++)
		if (*at < ' ' || *at > '~' || at - text >= LOGIN_LIMIT)
			return uf_fail(err, -EINVAL,
				       "%s must be one line of at most 1,024 ASCII characters",
				       key);
	return 0;
}

static int check_keys(const struct uf_target *target, struct uf_error *err)
{
	if (!target->username != !target->password)
		return uf_fail(err, -EINVAL, "it needs both username and password, or neither");
	if (!target->certificate != !target->key)
		return uf_fail(err, -EINVAL, "it needs both tls.crt and tls.key, or neither");
	if (!target->authority && !target->key && !target->password)
		return uf_fail(err, -EINVAL,
			       "it has none of the keys ca.crt, tls.crt, tls.key, username and "
			       "password");
	return check_login("username", target->username, err)
		       ?: check_login("password", target->password, err);
}

void uf_target_read_secret(struct uf_target *target, const struct uf_config_map *secret,
			   struct uf_fault *fault)
{
	const struct {
		const char *name, **text;
	} keys[] = {
		{ "ca.crt", &target->authority },  { "tls.crt", &target->certificate },
		{ "tls.key", &target->key },	   { "username", &target->username },
		{ "password", &target->password },
	};
	struct uf_error err;
	int rc = 0;

	for (size_t i = 0; !rc && i < UF_COUNT(keys); i++)
		rc = read_key(&target->arena, secret, keys[i].name, keys[i].text, &err);
	target->arena.failed |= rc == -ENOMEM;
	if (rc < 0 || check_keys(target, &err) < 0)
		uf_fault_set(fault, UF_BAD_SECRET, "Mend the Secret %s: %s.", secret->meta.name,
			     err.text);
}

struct uf_target uf_target_copy(const struct uf_target *target)
{
	struct uf_target copy = *target;
	const char **texts[] = { &copy.address, &copy.authority, &copy.certificate,
				 &copy.key,	&copy.username,	 &copy.password };

	copy.arena = (struct uf_arena){ 0 };
	for (size_t i = 0; i < UF_COUNT(texts); i++)
		*texts[i] = uf_strdup(&copy.arena, *texts[i]);
	return copy;
}

void uf_target_check_pem(const struct uf_target *target, struct uf_fault *fault)
{
	const struct uf_identity identity = { .certificate = target->certificate,
					      .key = target->key };
	struct uf_error err;

	if (target->authority && uf_authority_check(target->authority, &err) < 0)
		uf_fault_set(fault, UF_BAD_SECRET, "Mend the Secret's ca.crt: %s.", err.text);
	else if (uf_identity_check(&identity, &err) < 0)
		uf_fault_set(fault, UF_BAD_SECRET, "Mend the Secret's tls.crt and tls.key: %s.",
			     err.text);
}

uint64_t uf_target_digest(const struct uf_target *target)
{
	const char *const parts[] = {
		target->dialect->name, target->address,	 target->authority, target->certificate,
		target->key,	       target->username, target->password,
	};
	uint64_t digest = target->tls;

	for (size_t i = 0; i < UF_COUNT(parts); i++)
		digest = digest * 31 + uf_text_digest(uf_or(parts[i], ""));
	return digest;
}
