#include "k8s-sync/client/access.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/text.h"
#include "k8s-sync/client/kubeconfig.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/client/url.h"

#define ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount"

static const char *variable(const char *name)
{
	return uf_or(getenv(name), NULL);
}

static int load_in_cluster(const char *host, struct uf_access *access, struct uf_error *err)
{
	struct uf_arena *arena = &access->arena;
	const char *server = uf_sprintf(arena, "https://%s:%s", uf_or(uf_url_host(arena, host), ""),
					uf_or(variable("KUBERNETES_SERVICE_PORT"), "443"));
	int rc = server ? uf_access_set_server(access, server, NULL, err) : uf_no_memory(err);

	if (rc || (rc = uf_secret_read(arena, ACCOUNT "/token", &access->identity.token, err)) ||
	    (rc = uf_secret_read(arena, ACCOUNT "/ca.crt", &access->authority, err)) ||
	    (rc = uf_authority_check(access->authority, err)) ||
	    (rc = uf_identity_check(&access->identity, err)))
		return uf_wrap(err, rc, "the pod's service account");
	return 0;
}

static int load_file(const char *path, const char *context, struct uf_access *access,
		     struct uf_error *err)
{
	return uf_kubeconfig_read((struct uf_strings){ &path, 1, 1 }, context, access, err);
}

static int load_default(const char *context, struct uf_access *access, struct uf_error *err)
{
	const char *list = variable("KUBECONFIG"), *home = variable("HOME");
	const char *host = variable("KUBERNETES_SERVICE_HOST");
	int rc = -ENOENT;

	if (list) {
		rc = uf_kubeconfig_read(uf_strings_split(&access->arena, list, ":"), context,
					access, err);
		if (rc == -ENOENT)
			uf_error_set(err, "KUBECONFIG is %s, and no such file exists", list);
		return rc;
	}
	if (host && !context && !faccessat(AT_FDCWD, ACCOUNT "/token", F_OK, 0))
		return load_in_cluster(host, access, err);

	const char *path = home ? uf_sprintf(&access->arena, "%s/.kube/config", home) : NULL;

	if (path)
		rc = load_file(path, context, access, err);
	if (rc == -ENOENT)
		uf_error_set(err,
			     "no cluster is configured: %s does not exist%s; set KUBECONFIG, or "
			     "kubernetes.kubeconfig in the config",
			     uf_or(path, "~/.kube/config"),
			     host ? ", and the pod has no service account token" : "");
	return rc;
}

int uf_access_load(const char *kubeconfig, const char *context, struct uf_access *access,
		   struct uf_error *err)
{
	*access = (struct uf_access){ 0 };
	context = uf_or(context, NULL);

	int rc = uf_or(kubeconfig, NULL) ? load_file(kubeconfig, context, access, err)
					 : load_default(context, access, err);

	if (access->arena.failed)
		rc = uf_no_memory(err);
	if (rc < 0)
		uf_arena_free(&access->arena);
	return rc;
}
