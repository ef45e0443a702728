/* The URLs of a kubeconfig, made ready for libcurl. An error never quotes a URL, which may hold a
 * password. */
#pragma once

#include "k8s-sync/client/access.h"

/* 'tls_name' is the name that the server's certificate has, or NULL if it is that of 'server'. */
int uf_access_set_server(struct uf_access *access, const char *server, const char *tls_name,
			 struct uf_error *err);

int uf_access_set_proxy(struct uf_access *access, const char *proxy, struct uf_error *err);

/* Returns 'host' as a URL has it, with brackets round an IPv6 address. */
const char *uf_url_host(struct uf_arena *arena, const char *host);
