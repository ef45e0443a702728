/* Where a switch is and who we are to it, from a SwitchEndpoint's spec and its Secret. */
#pragma once

#include "lldpd-hook/gnmi/dialect.h"
#include "lldpd-hook/gnmi/sighting.h"

struct uf_target {
	struct uf_arena arena;
	const struct uf_dialect *dialect;
	const char *address; /* HOST:PORT, safe in a URL. */
	enum uf_tls tls;     /* Never unset. */
	/* From the Secret. Each may be NULL. The last two are safe in a header. */
	const char *authority, *certificate, *key;
	const char *username, *password;
};

/* Fills the zeroed 'target' from all but the Secret. The caller frees its arena, and checks it for
 * failure. A fault never quotes a credential. */
void uf_target_read_spec(struct uf_target *target, const struct uf_switch_spec *spec,
			 struct uf_fault *fault);

/* Adds the rest. */
void uf_target_read_secret(struct uf_target *target, const struct uf_config_map *secret,
			   struct uf_fault *fault);

/* The caller frees the copy's arena, and checks it for failure. */
struct uf_target uf_target_copy(const struct uf_target *target);

/* Checks the certificates and the key, which takes a millisecond or two. */
void uf_target_check_pem(const struct uf_target *target, struct uf_fault *fault);

/* Returns a number that differs if anything in the target does. */
uint64_t uf_target_digest(const struct uf_target *target);
