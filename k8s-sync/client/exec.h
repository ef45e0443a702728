/* The ExecCredential protocol, by which a kubeconfig's plugin hands out a token or a certificate.
 */
#pragma once

#include "k8s-sync/client/access.h"
#include "k8s-sync/client/child.h"

/* 'interactive' is as in struct uf_client_options. */
int uf_exec_start(const struct uf_exec_config *config, bool interactive, struct uf_child *child,
		  struct uf_error *err);

/* Reads what the plugin printed, which may be NULL. '*expires_ms' is on the wall clock, or
 * UF_NEVER. */
int uf_exec_parse(struct uf_arena *arena, const struct uf_exec_config *config, const char *output,
		  struct uf_identity *identity, int64_t *expires_ms, struct uf_error *err);
