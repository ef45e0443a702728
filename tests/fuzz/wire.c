/* Targets for what others send us: switches, adapters and the API server. */
#include "common/derive/health.h"
#include "common/ethernet/neighbor.h"
#include "k8s-sync/codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/client/loopback.h"
#include "tests/unit/infiniband/site.h"

/* Cleans each string as the hook does when it takes it from liblldpctl. */
static struct uf_heard hear(struct input *input)
{
	struct uf_arena *arena = &input->arena;
	struct uf_heard heard = { .ttl_s = 120 };

	heard.forwards = heard.has_capabilities = uf_same(input_line(input), "bridge");
	heard.chassis_id = uf_text_clean(arena, input_line(input));
	heard.system_name = uf_text_clean(arena, input_line(input));
	heard.system_description = uf_text_clean(arena, input_line(input));
	heard.port_id = uf_text_clean(arena, input_line(input));
	heard.port_description = uf_text_clean(arena, input_line(input));
	uf_strings_add(arena, &heard.management_addresses, uf_text_clean(arena, input_line(input)));
	return heard;
}

/* Seven lines are one neighbour. Two NICs take turns to hear them. */
bool fuzz_lldp(struct input *input)
{
	struct uf_seen_nic nics[] = { { "ens1", .carrier = true }, { "ens2", .carrier = true } };
	struct uf_report report = { .nics = { .items = nics, .n = UF_COUNT(nics) } };
	struct uf_heard_list heard[UF_COUNT(nics)] = { 0 };

	for (size_t i = 0; *input->text; i++)
		UF_APPEND(&input->arena, &heard[i % UF_COUNT(nics)], hear(input));
	for (size_t i = 0; i < UF_COUNT(nics); i++)
		nics[i].neighbor = uf_neighbor_choose(&input->arena, nics[i].name, heard[i],
						      (struct uf_strings){ 0 }, &report.findings);
	check_report(&input->arena, &report);
	return nics[0].neighbor.switch_id;
}

/* Each line describes one node: a spine, then two leaves, each followed by its two adapters. The
 * next seven lines are what they say after a cable has been pulled. */
bool fuzz_descriptions(struct input *input)
{
	struct site *site = site_new(2, 2);

	for (int look = 0; look < 2; look++) {
		UF_EACH (each, site->nodes)
			if (*input->text)
				site_describe(site, each->node.guid, input_line(input));
		check_view(&input->arena, site_look(site));
		site_pull(site, ADAPTER_GUID(1, 0), 1);
	}

	bool has_hosts = site->view->hosts.n;

	site_free(site);
	return has_hosts;
}

struct stream {
	cJSON *events;
	bool ok;
};

static void keep_event(void *context, const cJSON *event)
{
	cJSON_AddItemToArray(((struct stream *)context)->events, cJSON_Duplicate(event, true));
}

static void keep_reply(void *context, const struct uf_reply *reply)
{
	((struct stream *)context)->ok = uf_reply_ok(reply);
	check_text(reply->problem.text);
}

/* Returns the events as one JSON array. */
static const char *receive(struct input *input, int status, size_t piece, bool *ok)
{
	struct stream stream = { .events = cJSON_CreateArray() };
	const struct uf_request request = { "GET", "/", .on_event = keep_event,
					    .on_reply = keep_reply, .context = &stream };
	struct uf_client *client;

	require(!uf_client_open(&(struct uf_client_options){ .kubeconfig = loopback_kubeconfig() },
				&client, &input->err));
	require(loopback_call(client, &request,
			      (struct loopback_answer){ status, input->text, input->size, piece }));
	uf_client_close(client);

	char *printed = cJSON_PrintUnformatted(stream.events);
	const char *events = uf_strdup(&input->arena, printed);

	cJSON_free(printed);
	cJSON_Delete(stream.events);
	*ok = stream.ok;
	return events;
}

/* A stream gives the same events however it is cut up, and the same bytes as an error give none. */
bool fuzz_watch(struct input *input)
{
	bool whole_ok, pieces_ok, error_ok;
	const char *whole = receive(input, 200, 0, &whole_ok);

	assert_string_equal(receive(input, 200, 1 + input->size / 16, &pieces_ok), whole);
	assert_string_equal(receive(input, 500, 0, &error_ok), "[]");
	require(whole_ok == pieces_ok && !error_ok);
	return whole_ok;
}

static void *decode(struct uf_arena *arena, const struct uf_kind *kind, const cJSON *json)
{
	void *object = uf_alloc(arena, 1, kind->schema->size);

	require(object);
	uf_decode(arena, kind->schema, json, object);
	return object;
}

struct cluster {
	struct uf_hosts hosts;
	struct uf_group_refs groups;
	struct uf_switch_refs switches;
	const struct uf_fabric *fabric;
	struct uf_name_index nodes;
	struct uf_strings seen;
};

/* As the caches do, this takes one object of each valid name. */
static void store(struct uf_arena *arena, struct cluster *cluster, const cJSON *json)
{
	const char *kind = uf_or(uf_json_string(json, "kind"), "");
	const struct uf_meta *meta = decode(arena, &uf_node_kind, json);
	const char *key = uf_sprintf(arena, "%s/%s", kind, uf_or(meta->name, ""));

	if (!uf_is_object_name(meta->name) || uf_strings_have(cluster->seen, key))
		return;
	uf_strings_add(arena, &cluster->seen, key);
	if (uf_same(kind, uf_host_kind.name))
		UF_APPEND(arena, &cluster->hosts,
			  *(struct uf_host *)decode(arena, &uf_host_kind, json));
	else if (uf_same(kind, uf_group_kind.name))
		UF_APPEND(arena, &cluster->groups, decode(arena, &uf_group_kind, json));
	else if (uf_same(kind, uf_switch_kind.name))
		UF_APPEND(arena, &cluster->switches, decode(arena, &uf_switch_kind, json));
	else if (uf_same(kind, uf_fabric_kind.name))
		cluster->fabric = decode(arena, &uf_fabric_kind, json);
	else if (uf_same(kind, uf_node_kind.name))
		require(!uf_name_index_add(&cluster->nodes, meta->name));
	else
		decode(arena, &uf_lease_kind, json);
}

static void lead(struct uf_arena *arena, const struct cluster *cluster)
{
	struct uf_link *links = uf_link_hosts(arena, cluster->hosts, &cluster->nodes);
	struct uf_grouping *grouping = uf_group_hosts(&(struct uf_grouping_input){
		.hosts = cluster->hosts, .previous = cluster->groups });

	require(links && grouping);
	for (size_t i = 0; i < cluster->hosts.n; i++) {
		const struct uf_host *host = &cluster->hosts.items[i];
		struct uf_host judged = { .meta.name = host->meta.name };

		judged.verdict = uf_judge(arena, &(struct uf_hearing){
							 &host->facts,
							 &host->verdict,
							 &grouping->placements[i],
							 links[i],
							 .restore_delay_ms = 10 * UF_SECOND,
							 .now_ms = INT64_C(1700000000000),
						 });
		check_verdict(&judged);
	}
	UF_EACH (group, grouping->groups)
		check_body(&uf_group_kind, group);
	uf_grouping_free(grouping);
}

static void publish(struct uf_arena *arena, const struct cluster *cluster)
{
	struct site *site = site_new(2, 1);
	struct uf_subnet *subnet = site_subnet(site, false);
	struct uf_host_refs hosts = { 0 };
	struct uf_view *view;

	UF_EACH (host, cluster->hosts)
		UF_APPEND(arena, &hosts, host);
	site->stored = cluster->hosts;
	site->view = uf_view_recall("ib0", cluster->fabric, hosts, cluster->switches);
	if (cluster->fabric)
		site->spec = cluster->fabric->spec;

	int rc = site_build(site, subnet, &view);

	require(!rc || rc == -EEXIST);
	if (!rc)
		uf_view_free(view);
	uf_subnet_free(subnet);
	site_free(site);
}

/* An array of objects as any host may have written them, for a new leader and a new publisher. */
bool fuzz_resources(struct input *input)
{
	cJSON *json = cJSON_Parse(input->text), *item;
	struct cluster cluster = { 0 };

	cJSON_ArrayForEach (item, json)
		store(&input->arena, &cluster, item);
	cJSON_Delete(json);
	lead(&input->arena, &cluster);
	publish(&input->arena, &cluster);
	uf_name_index_clear(&cluster.nodes);
	return cluster.hosts.n;
}
