#include "contrib/cli/maintenance/cordon.h"

#include <string.h>

#include "common/base/text.h"
#include "common/model/maintenance.h"
#include "contrib/cli/cluster/cluster.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

enum { MOST_ATTEMPTS = 5 }; /* A kubelet writes its Node too. */

struct node {
	struct uf_meta meta;
	struct node_spec {
		bool unschedulable;
	} spec;
};

static const struct uf_schema spec_schema = {
	sizeof(struct node_spec),
	(const struct uf_field[]){ { "unschedulable", 0, .type = UF_FIELD_BOOL, .always = true },
				   { 0 } },
};
static const struct uf_schema node_schema = {
	sizeof(struct node),
	(const struct uf_field[]){ { "metadata", offsetof(struct node, meta), UF_FIELD_OBJECT,
				     .schema = &uf_meta_schema },
				   { "spec", offsetof(struct node, spec), UF_FIELD_OBJECT,
				     .always = true, .schema = &spec_schema },
				   { 0 } },
};
static const struct uf_kind node_kind = { "v1", "Node", "nodes", .schema = &node_schema };

/* Returns the Node as it should be, with no version if it is so already. */
static struct node plan(struct uf_arena *arena, const struct node *stored, const char *maintenance,
			bool cordon)
{
	struct uf_strings were = uf_strings_split(
		arena, uf_or(uf_pairs_get(stored->meta.annotations, UF_CORDON_ANNOTATION), ""),
		",");
	struct uf_strings are = { 0 };
	struct node wanted = { .meta.resource_version = stored->meta.resource_version };
	bool listed = uf_strings_have(were, maintenance), closed = stored->spec.unschedulable;

	if (cordon ? closed && (listed || !were.n) : !listed)
		return (struct node){ 0 };
	UF_EACH (name, were)
		if (!uf_same(*name, maintenance))
			uf_strings_add(arena, &are, *name);
	if (cordon)
		uf_strings_add(arena, &are, maintenance);
	UF_APPEND(arena, &wanted.meta.annotations,
		  { UF_CORDON_ANNOTATION, are.n ? uf_strings_join(arena, are, ",") : NULL });
	wanted.spec.unschedulable = cordon || (are.n && closed);
	return wanted;
}

static int set(struct uf_cli *cli, const char *name, const char *maintenance, bool cordon,
	       struct uf_strings *changed)
{
	const char *path = uf_kind_path(&cli->arena, &node_kind, NULL, name);
	struct node stored, wanted;
	bool conflict = true;
	int status = 0;

	for (int attempt = 0; conflict && attempt < MOST_ATTEMPTS; attempt++) {
		if ((status = uf_cluster_get(cli, &node_kind, name, &stored)))
			return status;
		wanted = plan(&cli->arena, &stored, maintenance, cordon);
		if (!wanted.meta.resource_version)
			return 0;
		status = uf_cluster_send(cli, &node_kind, "PATCH", path,
					 uf_encode(&node_schema, &wanted, UF_ENCODE_PLAIN),
					 &conflict);
	}
	if (!status && (cordon || stored.spec.unschedulable != wanted.spec.unschedulable))
		uf_strings_add(&cli->arena, changed, name);
	return status;
}

/* No role of ours has the right, so the usual advice would mislead. */
static int explain(struct uf_cli *cli, int status, const char *verb)
{
	char *advice = status ? strstr(cli->err.text, "; grant it as ") : NULL;

	if (advice)
		*advice = '\0';
	return status ? uf_wrap(&cli->err, status, "cannot %s Nodes with this kubeconfig", verb)
		      : 0;
}

int uf_cordon(struct uf_cli *cli, const char *maintenance, struct uf_strings nodes,
	      struct uf_strings *changed)
{
	int status = 0;

	UF_EACH (node, nodes)
		status = status ?: set(cli, *node, maintenance, true, changed);
	return explain(cli, status, "cordon");
}

struct search {
	struct uf_arena *arena;
	struct uf_strings nodes;
};

static int take_node(void *context, const cJSON *item)
{
	struct search *search = context;
	const cJSON *meta = cJSON_GetObjectItemCaseSensitive(item, "metadata");

	if (uf_json_string(cJSON_GetObjectItemCaseSensitive(meta, "annotations"),
			   UF_CORDON_ANNOTATION))
		uf_strings_add(search->arena, &search->nodes,
			       uf_strdup(search->arena, uf_json_string(meta, "name")));
	return search->arena->failed ? -ENOMEM : 0;
}

int uf_uncordon(struct uf_cli *cli, const char *maintenance, struct uf_strings *changed)
{
	struct search search = { .arena = &cli->arena };
	struct uf_listing listing = { cli->client, &uf_node_kind, .on_item = take_node,
				      .context = &search };
	int status = uf_listing_run(&listing, &cli->err) < 0 ? UF_EXIT_UNREACHABLE : 0;

	UF_EACH (node, search.nodes)
		status = status ?: set(cli, *node, maintenance, false, changed);
	return explain(cli, status, "uncordon");
}

int uf_cordon_note(struct uf_cli *cli, const char *maintenance)
{
	struct uf_meta meta = { 0 };

	UF_APPEND(&cli->arena, &meta.annotations, { UF_CORDON_ANNOTATION, maintenance });
	return uf_cluster_write(cli, &uf_maintenance_kind, maintenance,
				uf_encode(&uf_node_schema, &meta, UF_ENCODE_PLAIN));
}
