/* Single requests to the cluster. Objects are decoded into 'cli->arena'. */
#pragma once

#include "contrib/cli/cli.h"
#include "k8s-sync/kinds.h"

/* Kubernetes Events, of which we read only the metadata. */
extern const struct uf_kind uf_kubernetes_event_kind;

/* Of several clusters, the one whose kubeconfig the flag names, and else the first. */
const struct uf_cluster_config *uf_cluster_choose(const struct uf_cli *cli);

/* The file that is used, or NULL if it is the one that kubectl would find. */
const char *uf_cluster_kubeconfig(const struct uf_cli *cli);

/* Reads the kubeconfig, unless that has been done. The other functions here need it. */
int uf_cluster_connect(struct uf_cli *cli);

/* Replaces '*object' with the stored one or, if there is none, with zeroes. */
int uf_cluster_get(struct uf_cli *cli, const struct uf_kind *kind, const char *name, void *object);

/* Appends every object of 'kind' to a list of them, and sorts that by name. */
int uf_cluster_list(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list);

/* The same, where a cluster that lacks the CRD has none. */
int uf_cluster_list_if_known(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list);

/* Returns the merge patch that makes one struct of 'schema' into another, or NULL. */
cJSON *uf_merge_patch(const struct uf_schema *schema, const void *stored, const void *wanted);

/* Merges 'json' into the object 'name' or, with NULL, creates it. It deletes 'json'. */
int uf_cluster_write(struct uf_cli *cli, const struct uf_kind *kind, const char *name, cJSON *json);

/* Merges {"spec": {KEY: VALUE}} into the object, and deletes 'value'. With a 'conflict' to set, it
 * does so only if the object still has the resource version in 'meta'. */
int uf_cluster_set_spec(struct uf_cli *cli, const struct uf_kind *kind, const struct uf_meta *meta,
			const char *key, cJSON *value, bool *conflict);

/* Sends 'body', which it deletes, by POST or as a merge PATCH. 'conflict' may be NULL. */
int uf_cluster_send(struct uf_cli *cli, const struct uf_kind *kind, const char *method,
		    const char *path, cJSON *body, bool *conflict);

/* Takes all that the publisher of 'fabric', or with UF_ETHERNET the hook, wrote out of a
 * FabricNode. For this and the next four, an object that is gone already is no fault. */
int uf_cluster_withdraw(struct uf_cli *cli, const char *host, const char *fabric);

/* Merges 'patch', which it deletes, into the object. 'gone' may be NULL. */
int uf_cluster_amend(struct uf_cli *cli, const struct uf_kind *kind, const char *name, cJSON *patch,
		     bool *gone);

int uf_cluster_delete(struct uf_cli *cli, const struct uf_kind *kind, const char *name);

/* Deletes all objects of 'kind' that have the label 'key'. */
int uf_cluster_delete_labelled(struct uf_cli *cli, const struct uf_kind *kind, const char *key);

int uf_cluster_remove_labels(struct uf_cli *cli, const char *node, struct uf_strings keys);

/* Returns whoever holds the Lease by this host's clock, or NULL. */
const char *uf_cluster_holder_of(const struct uf_lease *lease);

/* Sets '*holder' to the same for the Lease PREFIXNAME. */
int uf_cluster_lease_holder(struct uf_cli *cli, const char *prefix, const char *name,
			    const char **holder);
