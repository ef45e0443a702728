/* The Secrets that SwitchEndpoints name. Each is watched alone, so that we hold no other, and so
 * that RBAC can limit us to them by name. */
#pragma once

#include "k8s-sync/cluster.h"
#include "lldpd-hook/gnmi/sighting.h"

struct uf_keyring {
	const struct uf_cluster *cluster; /* The owner sets this, and zeroes the rest. */
	struct uf_map secrets;
	bool changed; /* uf_keyring_get() may give another answer now. The owner clears it. */
};

/* Each Secret is watched while it has users. Returns 0 or -ENOMEM. */
int uf_keyring_hold(struct uf_keyring *keyring, const char *name);
void uf_keyring_release(struct uf_keyring *keyring, const char *name);

/* Lends a Secret that is held until the client is next polled. Otherwise returns NULL, and sets
 * 'fault' unless the answer is yet to come. */
const struct uf_config_map *uf_keyring_get(const struct uf_keyring *keyring, const char *name,
					   struct uf_fault *fault);

/* Returns when to be called again at the latest. */
int64_t uf_keyring_run(struct uf_keyring *keyring, int64_t now_ms);
