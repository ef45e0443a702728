#include "lldpd-hook/gnmi/keyring.h"

enum knowledge { AWAITED, UNREADABLE, KNOWN };

struct secret {
	struct uf_cache cache;
	enum knowledge knowledge; /* What was once known stays so while the server is away. */
	size_t users;
	char name[];
};

static void on_change(void *context, const struct uf_kind *kind UF_UNUSED,
		      const void *before UF_UNUSED, const void *after UF_UNUSED)
{
	((struct uf_keyring *)context)->changed = true;
}

int uf_keyring_hold(struct uf_keyring *keyring, const char *name)
{
	struct secret *secret = uf_map_get(&keyring->secrets, name);
	size_t size = strlen(name) + 1;

	if (!secret) {
		secret = uf_map_make(&keyring->secrets, name, sizeof(*secret) + size);
		if (!secret)
			return -ENOMEM;
		memcpy(secret->name, name, size);
		secret->cache = (struct uf_cache){
			.listing = { keyring->cluster->client, &uf_secret_kind,
				     keyring->cluster->namespace, .only = secret->name },
			.on_change = on_change,
			.context = keyring,
		};
	}
	secret->users++;
	return 0;
}

void uf_keyring_release(struct uf_keyring *keyring, const char *name)
{
	struct secret *secret = uf_map_get(&keyring->secrets, name);

	if (!secret || --secret->users)
		return;
	uf_map_remove(&keyring->secrets, name);
	uf_cache_close(&secret->cache);
	free(secret);
}

const struct uf_config_map *uf_keyring_get(const struct uf_keyring *keyring, const char *name,
					   struct uf_fault *fault)
{
	const struct secret *secret = uf_map_get(&keyring->secrets, name);
	const struct uf_config_map *object = uf_cache_get(&secret->cache, name);

	if (!object && secret->knowledge == UNREADABLE)
		uf_fault_set(
			fault, UF_SECRET_UNREADABLE,
			"The hook cannot read the Secret %s/%s. Bind the Role "
			"unifabric-switches to each hook that may lead. Its log has the cause.",
			keyring->cluster->namespace, name);
	if (!object && secret->knowledge == KNOWN)
		uf_fault_set(fault, UF_SECRET_MISSING,
			     "There is no Secret %s in the namespace %s. Create it there, or mend "
			     "spec.connection.gnmi.secretName.",
			     name, keyring->cluster->namespace);
	return object;
}

int64_t uf_keyring_run(struct uf_keyring *keyring, int64_t now_ms)
{
	int64_t wake_ms = UF_NEVER;

	UF_MAP_EACH (each, &keyring->secrets) {
		struct secret *secret = each->value;
		int64_t due_ms = uf_cache_run(&secret->cache, now_ms);
		enum knowledge knowledge = secret->cache.current	 ? KNOWN
					   : *secret->cache.problem.text ? UNREADABLE
									 : AWAITED;

		keyring->changed |= knowledge > secret->knowledge;
		secret->knowledge = MAX(secret->knowledge, knowledge);
		wake_ms = MIN(wake_ms, due_ms);
	}
	return wake_ms;
}
