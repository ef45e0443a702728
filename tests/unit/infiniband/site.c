#include "tests/unit/infiniband/site.h"

#include <stdio.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/model/schemas.h"

struct site *site_new(unsigned hosts, unsigned rails)
{
	struct site *site = calloc(1, sizeof(*site));

	require(site);
	site->now_ms = INT64_C(1700000000123);
	site_configure(site, "");
	site_add(site, UF_IB_SWITCH, SPINE, "spine");
	for (unsigned rail = 0; rail < rails; rail++) {
		site_add(site, UF_IB_SWITCH, LEAF_GUID(rail),
			 uf_sprintf(&site->arena, "leaf-%u", rail));
		site_plug(site, LEAF_GUID(rail), SITE_PORTS, SPINE, rail + 1);
		for (unsigned host = 1; host <= hosts; host++) {
			site_add(site, UF_IB_ADAPTER, ADAPTER_GUID(host, rail),
				 uf_sprintf(&site->arena, "gpu-%u mlx5_%u", host, rail));
			site_plug(site, ADAPTER_GUID(host, rail), 1, LEAF_GUID(rail), host);
		}
	}
	return site;
}

void site_free(struct site *site)
{
	uf_view_free(site->view);
	uf_config_free(site->config);
	uf_guid_map_free(site->name_map);
	uf_guid_map_free(site->host_map);
	uf_name_index_clear(&site->cluster_nodes);
	uf_arena_free(&site->arena);
	free(site);
}

void site_configure(struct site *site, const char *yaml)
{
	uf_config_free(site->config);
	if (uf_config_parse("test", yaml, &site->config, &site->err) < 0)
		fail_msg("%s", site->err.text);
}

int load_map(const char *text, enum uf_guid_map_format format, struct uf_guid_map **map,
	     struct uf_error *err)
{
	char path[] = "map-XXXXXX";
	int fd = mkstemp(path);

	require(fd >= 0 && dprintf(fd, "%s", text) >= 0 && !close(fd));

	int rc = uf_guid_map_load(path, format, map, err);

	unlink(path);
	return rc;
}

void site_map(struct site *site, enum uf_guid_map_format format, const char *text)
{
	struct uf_guid_map **map = format == UF_HOST_MAP ? &site->host_map : &site->name_map;

	uf_guid_map_free(*map);
	if (load_map(text, format, map, &site->err) < 0)
		fail_msg("%s", site->err.text);
}

void site_join(struct site *site, const char *node_name)
{
	assert_int_equal(uf_name_index_add(&site->cluster_nodes, node_name), 0);
}

struct site_node *site_add(struct site *site, enum uf_ib_kind kind, uint64_t guid, const char *text)
{
	UF_APPEND(&site->arena, &site->nodes, { .node = { .guid = guid, .kind = kind } });
	site_describe(site, guid, text);
	return site_node(site, guid);
}

struct site_node *site_node(struct site *site, uint64_t guid)
{
	UF_EACH (node, site->nodes)
		if (node->node.guid == guid)
			return node;
	fail_msg("no node has the GUID %s", uf_guid_text(guid).text);
	abort();
}

void site_describe(struct site *site, uint64_t guid, const char *text)
{
	struct uf_ib_node *node = &site_node(site, guid)->node;

	snprintf(node->description, sizeof(node->description), "%s", text);
}

void site_pull(struct site *site, uint64_t node, uint8_t port)
{
	struct site_end *far = &site_node(site, node)->peers[port];

	if (far->node)
		site_node(site, far->node)->peers[far->port] = (struct site_end){ 0 };
	*far = (struct site_end){ 0 };
}

void site_pull_all(struct site *site, uint64_t node)
{
	for (unsigned port = 1; port <= SITE_PORTS; port++)
		site_pull(site, node, port);
}

void site_plug(struct site *site, uint64_t a, uint8_t a_port, uint64_t b, uint8_t b_port)
{
	site_pull(site, a, a_port);
	site_pull(site, b, b_port);
	site_node(site, a)->peers[a_port] = (struct site_end){ b, b_port };
	site_node(site, b)->peers[b_port] = (struct site_end){ a, a_port };
}

struct uf_host *site_hook(struct site *site, const char *name)
{
	struct uf_host host = { .meta.name = name };

	UF_EACH (stored, site->stored)
		if (uf_same(stored->meta.name, name))
			return stored;
	UF_APPEND(&site->arena, &host.facts.sources, { .name = UF_ETHERNET });
	UF_APPEND(&site->arena, &site->stored, host);
	return &site->stored.items[site->stored.n - 1];
}

struct uf_adapter *site_claim(struct site *site, const char *host, const char *device,
			      uint64_t node)
{
	struct uf_adapter *adapter = UF_PUSH(&site->arena, &site_hook(site, host)->facts.adapters);

	require(adapter);
	adapter->device = device;
	adapter->port = 1;
	adapter->node_guid = uf_strdup(&site->arena, uf_guid_text(node).text);
	adapter->guid = uf_strdup(&site->arena, uf_guid_text(node + 1).text);
	return adapter;
}

static void add_node(struct uf_subnet *subnet, const struct site_node *from)
{
	struct uf_ib_node node = from->node;

	node.first_port = subnet->n_ports;
	for (unsigned number = 1; number <= SITE_PORTS; number++)
		if (from->peers[number].node)
			subnet->ports[subnet->n_ports++] = (struct uf_ib_port){
				.guid = node.kind == UF_IB_SWITCH ? 0 : node.guid + number,
				.node = subnet->n_nodes,
				.number = number,
				.lanes = 4,
				.speed = UF_IB_NDR,
				.inactive = from->inactive,
			};
	node.n_ports = subnet->n_ports - node.first_port;
	if (node.n_ports)
		subnet->nodes[subnet->n_nodes++] = node;
}

struct uf_subnet *site_subnet(struct site *site, bool reversed)
{
	size_t n = site->nodes.n;
	struct uf_subnet *subnet = uf_subnet_new(n, n * SITE_PORTS);

	require(subnet && n);
	for (size_t i = 0; i < n; i++)
		add_node(subnet, &site->nodes.items[reversed ? n - 1 - i : i]);
	for (size_t i = 0; i < subnet->n_ports; i++) {
		struct uf_ib_port *port = &subnet->ports[i];
		struct site_end far =
			site_node(site, subnet->nodes[port->node].guid)->peers[port->number];

		for (size_t j = 0; j < subnet->n_nodes; j++)
			if (subnet->nodes[j].guid == far.node)
				port->peer = uf_subnet_port(subnet, &subnet->nodes[j], far.port) -
					     subnet->ports;
	}
	if (!subnet->n_nodes)
		subnet->nodes[subnet->n_nodes++] = site->nodes.items[n - 1].node;
	snprintf(subnet->partial, sizeof(subnet->partial), "%s", uf_or(site->partial, ""));
	return subnet;
}

struct uf_view_input site_input(struct site *site, const struct uf_subnet *subnet)
{
	struct uf_view_input input = {
		.fabric = "ib0",
		.subnet = subnet,
		.config = site->config,
		.name_map = site->name_map,
		.host_map = site->host_map,
		.now_ms = site->now_ms,
		.previous = site->view,
		.spec = site->spec,
		.nodes = &site->cluster_nodes,
	};

	UF_EACH (host, site->stored)
		UF_APPEND(&site->arena, &input.stored, host);
	return input;
}

int site_build(struct site *site, const struct uf_subnet *subnet, struct uf_view **view)
{
	struct uf_view_input input = site_input(site, subnet);

	return uf_view_build(&input, view, &site->err);
}

void assert_same_view(const struct uf_view *a, const struct uf_view *b)
{
	assert_int_equal(a->hosts.n, b->hosts.n);
	assert_int_equal(a->switches.n, b->switches.n);
	for (size_t i = 0; i < a->hosts.n; i++)
		if (!uf_equal(&uf_host_schema, &a->hosts.items[i], &b->hosts.items[i]))
			fail_msg("host %s differs", a->hosts.items[i].meta.name);
	for (size_t i = 0; i < a->switches.n; i++)
		if (!uf_equal(&uf_switch_schema, &a->switches.items[i], &b->switches.items[i]))
			fail_msg("switch %s differs", a->switches.items[i].status.name);
	assert_true(uf_equal(&uf_fabric_schema, &a->fabric, &b->fabric));
}

static void assert_builds(struct uf_view_input input, const struct uf_view *expected)
{
	struct uf_view *view;
	struct uf_error err;

	require(!uf_view_build(&input, &view, &err));
	assert_same_view(view, expected);
	uf_view_free(view);
}

#define REVERSE(list)                                               \
	for (size_t i_ = 0; i_ < (list).n / 2; i_++) {              \
		__typeof__(*(list).items) item_ = (list).items[i_]; \
		(list).items[i_] = (list).items[(list).n - 1 - i_]; \
		(list).items[(list).n - 1 - i_] = item_;            \
	}

/* A cluster keeps lists in any order, and beside what other fabrics and the leader wrote. */
static struct uf_view *store_and_recall(const struct uf_view *view)
{
	struct uf_arena arena = { 0 };
	struct uf_host_refs hosts = { 0 };
	struct uf_switch_refs switches = { 0 };
	struct uf_fabric fabric = view->fabric;
	struct uf_host elsewhere = { .meta.name = "elsewhere" };

	UF_EACH (host, view->hosts) {
		struct uf_host *copy = UF_NEW(&arena, struct uf_host, 1);

		*copy = *host;
		uf_adopt(&arena, &uf_host_schema, copy);
		UF_APPEND(&arena, &copy->facts.compute, { .name = "mlx5_0", .fabric = "ib1" });
		REVERSE(copy->facts.compute);
		copy->verdict.group = "group";
		UF_APPEND(&arena, &hosts, copy);
	}
	UF_EACH (device, view->switches) {
		struct uf_switch *copy = UF_NEW(&arena, struct uf_switch, 1);

		*copy = *device;
		uf_adopt(&arena, &uf_switch_schema, copy);
		REVERSE(copy->status.ports);
		UF_APPEND(&arena, &switches, copy);
	}
	UF_APPEND(&arena, &hosts, &elsewhere);
	REVERSE(hosts);
	REVERSE(switches);
	uf_adopt(&arena, &uf_fabric_schema, &fabric);
	UF_APPEND(&arena, &fabric.status.conditions, { .type = "Stale" });
	REVERSE(fabric.status.findings);

	struct uf_view *recalled = uf_view_recall("ib0", &fabric, hosts, switches);

	uf_arena_free(&arena);
	require(recalled);
	return recalled;
}

const struct uf_view *site_look(struct site *site)
{
	struct uf_subnet *subnet = site_subnet(site, false), *reversed = site_subnet(site, true);
	struct uf_view *view;

	site->now_ms += UF_MINUTE;
	if (site_build(site, subnet, &view) < 0)
		fail_msg("%s", site->err.text);

	struct uf_view_input input = site_input(site, reversed);
	struct uf_view *recalled = store_and_recall(view);
	struct uf_counts counts = view->fabric.status.counts;

	REVERSE(input.stored);
	assert_builds(input, view);
	assert_same_view(recalled, view);
	input.previous = recalled;
	input.now_ms += 1;
	assert_builds(input, view);
	assert_int_equal(counts.adapters, counts.host_adapters + counts.aggregation_nodes +
						  counts.unresolved_adapters);

	uf_view_free(recalled);
	uf_subnet_free(subnet);
	uf_subnet_free(reversed);
	uf_view_free(site->view);
	return site->view = view;
}

const struct uf_host *site_host(const struct site *site, const char *name)
{
	return UF_SEARCH(site->view->hosts, &(struct uf_meta){ .name = name }, uf_meta_compare);
}

const struct uf_switch_status *site_switch(const struct site *site, uint64_t guid)
{
	UF_EACH (device, site->view->switches)
		if (uf_same(device->status.switch_id, uf_guid_text(guid).text))
			return &device->status;
	return NULL;
}

const struct uf_port *site_port(const struct site *site, uint64_t guid, const char *name)
{
	const struct uf_switch_status *status = site_switch(site, guid);

	require(status);
	UF_EACH (port, status->ports)
		if (uf_same(port->name, name))
			return port;
	return NULL;
}

const char *site_held(const struct site *site)
{
	const struct uf_condition *held =
		uf_condition_find(site->view->fabric.status.conditions, "Held");

	require(held);
	return held->status == UF_TRUE ? held->reason : NULL;
}

static void add_words(struct uf_arena *arena, struct uf_strings *words, struct uf_nics nics)
{
	UF_EACH (nic, nics)
		uf_strings_add(arena, words,
			       uf_sprintf(arena, "%s%s@%s", nic->state == UF_UP ? "" : "!",
					  nic->name, uf_or(nic->neighbor.hostname, "")));
}

const char *site_nics(struct site *site, const char *host)
{
	const struct uf_host *found = site_host(site, host);
	struct uf_strings words = { 0 };

	if (!found)
		return "(no such host)";
	add_words(&site->arena, &words, found->facts.compute);
	if (found->facts.storage.n)
		uf_strings_add(&site->arena, &words, "|");
	add_words(&site->arena, &words, found->facts.storage);
	return uf_strings_join(&site->arena, words, " ");
}

const char *site_host_names(struct site *site)
{
	struct uf_strings names = { 0 };

	UF_EACH (host, site->view->hosts)
		uf_strings_add(&site->arena, &names, host->meta.name);
	return uf_strings_join(&site->arena, names, " ");
}
