/* The doctor's checks of one cluster, which need no right but those of any authenticated user.
 * docs/doctor.md describes each. */
#pragma once

#include "common/doctor/diagnosis.h"
#include "k8s-sync/client/client.h"

/* The roles of conf/rbac.yaml. */
enum { UF_ROLE_HOOK = 1, UF_ROLE_PUBLISHER = 2, UF_ROLE_LEADER = 4, UF_ROLE_ENDPOINT = 8 };

struct uf_visit {
	const char *subject;		  /* How diagnoses name the cluster. */
	const char *kubeconfig, *context; /* As in struct uf_client_options. */
	const char *namespace;
	const char *node_name; /* The config's, or NULL. */
	unsigned roles;
	const char *endpoint_secret; /* With UF_ROLE_ENDPOINT. */
	bool may_import;	     /* The publisher's role will do in place of the hook's. */
	bool reached;		     /* The result: the server took the credentials. */
};

void uf_examine_cluster(struct uf_exam *exam, struct uf_visit *visit);

/* Its parts. 'discovery' is the reply about UF_API_PATH, a success, a 403 or a 404. */
void uf_examine_crds(struct uf_exam *exam, const struct uf_visit *visit, struct uf_client *client,
		     const struct uf_reply *discovery);
void uf_examine_rights(struct uf_exam *exam, const struct uf_visit *visit,
		       struct uf_client *client);
