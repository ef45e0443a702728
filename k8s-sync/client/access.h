/* Where an API server is and who we are to it, as a kubeconfig or a pod's service account says.
 * Every file that they name has been read, so that loading it again is all that rotation takes. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

enum { UF_CREDENTIAL_SIZE_LIMIT = 1 << 20 };

/* Each may be NULL. Certificates and keys are PEM. */
struct uf_identity {
	const char *token, *certificate, *key;
};

enum uf_terminal_need { UF_TERMINAL_IF_AVAILABLE, UF_TERMINAL_NEVER, UF_TERMINAL_ALWAYS };

/* A credential plugin. There is none if 'argv' is empty. */
struct uf_exec_config {
	struct uf_strings argv;
	struct uf_strings env; /* NAME=VALUE */
	const char *api_version, *install_hint;
	enum uf_terminal_need terminal;
	const char *cluster_info; /* JSON, if the plugin asks for it. */
};

struct uf_access {
	struct uf_arena arena;
	const char *context; /* NULL in a pod. */

	const char *server; /* A URL with no '/' at its end. */
	const char *url;    /* The same, but for the host if that is not the certificate's name. */
	const char *connect_to; /* The true host then, for CURLOPT_CONNECT_TO. */
	const char *proxy;
	const char *authority; /* PEM. NULL: the system's. */
	bool encrypted, insecure;
	bool proxy_from_environment; /* Never for a cluster. */

	struct uf_identity identity;
	struct uf_exec_config exec;
	struct uf_strings headers; /* For every request. */
};

/* 'kubeconfig' and 'context' are as in struct uf_client_options. After a success the caller frees
 * the arena. An error never quotes a secret. */
int uf_access_load(const char *kubeconfig, const char *context, struct uf_access *access,
		   struct uf_error *err);
