#include "contrib/cli/cluster/traces.h"

#include "common/base/text.h"
#include "common/model/event.h"
#include "common/model/labels.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

#define RBAC "rbac.authorization.k8s.io/v1"
#define ADMISSION "admissionregistration.k8s.io/v1"

static const struct uf_kind crd_kind = { "apiextensions.k8s.io/v1", "CustomResourceDefinition",
					 .plural = "customresourcedefinitions" };

static const struct uf_kind *const our_kinds[] = { &uf_host_kind,	 &uf_switch_kind,
						   &uf_fabric_kind,	 &uf_group_kind,
						   &uf_alarm_kind,	 &uf_device_group_kind,
						   &uf_maintenance_kind, &uf_action_kind };

/* Rights go before the policies that confine them. */
static const struct uf_kind access_kinds[] = {
	{ RBAC, "ClusterRoleBinding", "clusterrolebindings", .metadata_only = true },
	{ RBAC, "RoleBinding", "rolebindings", .namespaced = true, .metadata_only = true },
	{ RBAC, "ClusterRole", "clusterroles", .metadata_only = true },
	{ RBAC, "Role", "roles", .namespaced = true, .metadata_only = true },
	{ "v1", "Secret", "secrets", .namespaced = true, .metadata_only = true },
	{ "v1", "ServiceAccount", "serviceaccounts", .namespaced = true, .metadata_only = true },
	{ ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings",
	  .metadata_only = true },
	{ ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies",
	  .metadata_only = true },
};

/* An older rbac.yaml put no label on these. */
static const char *const role_names[] = { "unifabric-hook", "unifabric-publisher",
					  "unifabric-leader", "unifabric-switches",
					  "unifabric-operator" };

struct search {
	struct uf_cli *cli;
	struct uf_traces *traces;
	struct uf_strings label_keys;
	const struct uf_kind *kind; /* The one being listed. */
	bool found;
	size_t count;
};

static const cJSON *meta_of(const cJSON *item, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(item, "metadata"),
						key);
}

static const char *name_of(const cJSON *item)
{
	return cJSON_GetStringValue(meta_of(item, "name"));
}

static const char *label_of(const cJSON *item, const char *key)
{
	return uf_json_string(meta_of(item, "labels"), key);
}

/* A server too old to know a kind has none of it. */
static int visit(struct search *search, const struct uf_kind *kind, const char *only,
		 int (*on_item)(void *search, const cJSON *item))
{
	struct uf_cli *cli = search->cli;
	struct uf_listing listing = { cli->client,	  kind,
				      cli->namespace,	  only,
				      .on_item = on_item, .context = search };

	search->kind = kind;

	int rc = uf_listing_run(&listing, &cli->err);

	if (rc < 0 && rc != -ENOENT)
		return UF_EXIT_UNREACHABLE;
	*cli->err.text = '\0';
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

static void add(struct search *search, const cJSON *item, struct uf_strings labels)
{
	struct uf_arena *arena = &search->cli->arena;

	UF_APPEND(arena, &search->traces->all,
		  { search->kind, uf_text_clean(arena, name_of(item)), .labels = labels });
}

static void add_unless_helms(struct search *search, const cJSON *item)
{
	struct uf_arena *arena = &search->cli->arena;
	const cJSON *notes = meta_of(item, "annotations");
	const char *release = uf_json_string(notes, "meta.helm.sh/release-name");
	const char *namespace = uf_json_string(notes, "meta.helm.sh/release-namespace");

	if (release)
		search->traces->helm_release =
			uf_sprintf(arena, "%s -n %s", uf_shell_word(arena, release),
				   uf_shell_word(arena, namespace));
	else
		add(search, item, (struct uf_strings){ 0 });
}

static int take_crd(void *context, const cJSON *item)
{
	struct search *search = context;
	const cJSON *spec = cJSON_GetObjectItemCaseSensitive(item, "spec");

	search->found = uf_is_in_our_category(cJSON_GetObjectItemCaseSensitive(spec, "names"));
	return 0;
}

static int take_instance(void *context, const cJSON *item)
{
	struct search *search = context;
	struct uf_arena *arena = &search->cli->arena;
	const char *key =
		uf_json_string(cJSON_GetObjectItemCaseSensitive(item, "status"), "labelKey");

	search->count++;
	if (key && !uf_strings_have(search->label_keys, key))
		uf_strings_add(arena, &search->label_keys, uf_strdup(arena, key));
	return 0;
}

/* The groups say under which key they were published. */
static int find_crd(struct search *search, const struct uf_kind *kind, struct uf_traces *crds)
{
	struct uf_arena *arena = &search->cli->arena;
	const char *name = uf_sprintf(arena, "%s.unifabric.io", kind->plural);

	search->found = false;
	search->count = 0;

	int status =
		name ? visit(search, &crd_kind, name, take_crd) : uf_cli_no_memory(search->cli);

	if (status || !search->found)
		return status;
	status = visit(search, kind, NULL, take_instance);
	UF_APPEND(arena, &crds->all, { &crd_kind, name, .instances = search->count });
	return status;
}

/* On a Node that we never labelled, the group's key is somebody else's. */
static int take_node(void *context, const cJSON *item)
{
	struct search *search = context;
	struct uf_strings labels = { 0 };

	if (!label_of(item, UF_LABEL_HEALTHY))
		return 0;
	UF_EACH (key, search->label_keys)
		if (label_of(item, *key))
			uf_strings_add(&search->cli->arena, &labels, *key);
	add(search, item, labels);
	return 0;
}

static int find_labels(struct search *search)
{
	struct uf_arena *arena = &search->cli->arena;
	struct uf_strings *keys = &search->label_keys;

	if (!keys->n)
		uf_strings_add(arena, keys, search->cli->config->derive.label_key);
	uf_strings_add(arena, keys, UF_LABEL_HEALTHY);
	for (size_t tier = 1; tier <= UF_LABELLED_TIERS; tier++)
		uf_strings_add(arena, keys, uf_tier_label_key(tier));
	uf_strings_make_set(keys);
	return visit(search, &uf_node_kind, NULL, take_node);
}

static int take_access(void *context, const cJSON *item)
{
	struct search *search = context;
	bool is_role =
		uf_same(search->kind->name, "Role") || uf_same(search->kind->name, "ClusterRole");
	bool ours =
		label_of(item, "unifabric.io/identity") || label_of(item, "unifabric.io/component");

	for (size_t i = 0; is_role && i < UF_COUNT(role_names); i++)
		ours |= uf_same(name_of(item), role_names[i]);
	if (ours)
		add_unless_helms(search, item);
	return 0;
}

static int take_settings(void *search, const cJSON *item)
{
	add_unless_helms(search, item);
	return 0;
}

static int take_lease(void *context, const cJSON *item)
{
	struct search *search = context;
	struct uf_arena *arena = &search->cli->arena;
	const char *name = name_of(item);
	bool of_writer = uf_same(name, UF_LEADER_NAME) || uf_same(name, UF_SWITCHES_NAME) ||
			 uf_after(name, UF_FABRIC_LEASE_PREFIX);
	struct uf_lease lease = { 0 };

	if (of_writer || uf_same(name, UF_SLURM_NAME) || uf_after(name, UF_HOST_LEASE_PREFIX) ||
	    uf_after(name, UF_CLASH_LEASE_PREFIX))
		add(search, item, (struct uf_strings){ 0 });
	if (of_writer) {
		uf_decode(arena, uf_lease_kind.schema, item, &lease);
		uf_strings_add(arena, &search->traces->writers, uf_cluster_holder_of(&lease));
	}
	return 0;
}

static int take_event(void *context, const cJSON *item)
{
	struct search *search = context;

	search->count += label_of(item, UF_EVENT_KEY) != NULL;
	return 0;
}

/* There can be thousands, so they are one trace. */
static int find_events(struct search *search)
{
	search->count = 0;

	int status = visit(search, &uf_kubernetes_event_kind, NULL, take_event);

	if (search->count)
		UF_APPEND(&search->cli->arena, &search->traces->all,
			  { search->kind, "*", .selector = UF_EVENT_KEY,
			    .instances = search->count });
	return status;
}

int uf_traces_find(struct uf_cli *cli, struct uf_traces *traces)
{
	struct search search = { .cli = cli, .traces = traces };
	struct uf_traces crds = { 0 };
	int status = 0;

	for (size_t i = 0; i < UF_COUNT(our_kinds); i++)
		status = status ?: find_crd(&search, our_kinds[i], &crds);
	status = status ?: find_labels(&search);
	UF_EACH (crd, crds.all)
		UF_APPEND(&cli->arena, &traces->all, *crd);
	for (size_t i = 0; i < UF_COUNT(access_kinds); i++)
		status = status ?: visit(&search, &access_kinds[i], NULL, take_access);
	status = status ?: visit(&search, &uf_config_map_kind, UF_LEADER_NAME, take_settings);
	status = status ?: find_events(&search);
	status = status ?: visit(&search, &uf_lease_kind, NULL, take_lease);
	uf_strings_make_set(&traces->writers);
	return status;
}
