/* Targets for the files that we read. */
#include "common/check/check.h"
#include "common/config/yaml.h"
#include "common/derive/fresh.h"
#include "common/host/inventory.h"
#include "common/scan/scan.h"
#include "k8s-sync/client/access.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/scratch.h"

bool fuzz_scan(struct input *input)
{
	struct uf_subnet *subnet;
	struct uf_view *view;

	if (uf_scan_parse("scan", input->text, &subnet, &input->err) < 0)
		return false;
	for (size_t i = 0; i < subnet->n_ports; i++) {
		uint32_t peer = subnet->ports[i].peer;

		require(peer == UF_NO_PEER ||
			(peer < subnet->n_ports && subnet->ports[peer].peer == i));
	}

	struct site *site = site_new(0, 0);

	require(!site_build(site, subnet, &view));
	check_view(&input->arena, view);
	uf_view_free(view);
	site_free(site);
	uf_subnet_free(subnet);
	return true;
}

/* As `check` reads it, where devices may share a GUID. */
bool fuzz_scan_check(struct input *input)
{
	struct uf_arena *arena = &input->arena;
	struct uf_subnet *subnet;
	struct uf_groups groups;
	struct uf_view *view;

	if (uf_scan_load_twins(scratch_write("scan", input->text), NULL, &subnet, &input->err) < 0)
		return false;

	struct site *site = site_new(0, 0);

	require(!site_build(site, subnet, &view));
	require(!uf_derive_fresh(arena, &site->config->derive, view->hosts, &view->switches,
				 site->now_ms, &groups));

	struct uf_cabling cabling =
		uf_cabling_build(arena, &(struct uf_cabling_input){ .hosts = view->hosts,
								    .switches = view->switches });
	struct uf_flaws flaws =
		uf_check(arena, &(struct uf_check_input){ view->hosts,
							  view->switches,
							  { .items = &view->fabric, .n = 1 },
							  .cabling = &cabling });

	UF_EACH (flaw, flaws)
		require(*flaw->subject && *flaw->message && !strchr(flaw->message, '\033'));
	uf_cabling_clear(&cabling);
	uf_view_free(view);
	site_free(site);
	uf_subnet_free(subnet);
	return true;
}

/* Publishes a small subnet under a map or a config, which this takes. Any may be NULL. */
static bool publish(struct input *input, struct uf_guid_map *name_map, struct uf_guid_map *host_map,
		    struct uf_config *config)
{
	struct site *site = site_new(2, 2);

	site->name_map = name_map;
	site->host_map = host_map;
	if (config) {
		uf_config_free(site->config);
		site->config = config;
	}
	check_view(&input->arena, site_look(site));
	site_free(site);
	return true;
}

bool fuzz_node_name_map(struct input *input)
{
	struct uf_guid_map *map;

	return !uf_guid_map_load(scratch_write("map", input->text), UF_NODE_NAME_MAP, &map,
				 &input->err) &&
	       publish(input, map, NULL, NULL);
}

bool fuzz_host_map(struct input *input)
{
	struct uf_guid_map *map;

	return !uf_guid_map_load(scratch_write("map", input->text), UF_HOST_MAP, &map,
				 &input->err) &&
	       publish(input, NULL, map, NULL);
}

bool fuzz_config(struct input *input)
{
	struct uf_config *config;

	if (uf_config_parse("config", input->text, &config, &input->err) < 0)
		return false;
	require(config->clusters.n);
	check_text(config->derive.label_key);
	return publish(input, NULL, NULL, config);
}

static bool may_name_outside_file(const struct uf_yaml *node)
{
	UF_EACH (entry, node->entries)
		if (may_name_outside_file(entry->value))
			return true;
	return node->text &&
	       (node->text[strspn(node->text, " \t\n\v\f\r")] == '/' || strstr(node->text, ".."));
}

/* Loading connects to nothing and runs nothing. It does read files, which stay in our folder. */
bool fuzz_kubeconfig(struct input *input)
{
	const struct uf_yaml *root;
	struct uf_access access;

	if (uf_yaml_parse(&input->arena, "kubeconfig", input->text, &root, &input->err) < 0 ||
	    may_name_outside_file(root))
		return false;
	scratch_write("token", "secret\n");
	if (uf_access_load(scratch_write("kubeconfig", input->text), NULL, &access, &input->err) <
	    0)
		return false;
	/* A line break would start another header. */
	require(!strpbrk(uf_or(access.identity.token, ""), "\r\n") && !strpbrk(access.url, "\r\n"));
	UF_EACH (header, access.headers)
		require(!strpbrk(*header, "\r\n"));
	uf_arena_free(&access.arena);
	return true;
}

/* Each line of the input is one file. */
bool fuzz_sysfs(struct input *input)
{
	static const char *const files[] = {
		"infiniband/mlx5_0/node_guid",
		"infiniband/mlx5_0/parent",
		"infiniband/mlx5_0/ports/1/link_layer",
		"infiniband/mlx5_0/ports/1/gids/0",
		"infiniband/mlx5_0/ports/2/link_layer",
		"infiniband/mlx5_0/ports/2/gid_attrs/ndevs/0",
		"net/eth0/dev_port",
		"net/eth0/phys_port_name",
		"net/eth1/dev_port",
		"net/bond0/bonding/slaves",
	};
	struct uf_report *report;

	if (strstr(input->text, ".."))
		return false;
	scratch_write("sys/class/infiniband/mlx5_0/device/net/eth0", "");
	scratch_write("sys/class/infiniband/mlx5_0/device/net/eth1", "");
	for (size_t i = 0; i < UF_COUNT(files); i++)
		scratch_write(uf_sprintf(&input->arena, "sys/class/%s", files[i]),
			      input_line(input));
	if (uf_inventory_read(scratch_path("sys"), &report, &input->err) < 0)
		return false;
	check_report(&input->arena, report);

	bool found = report->adapters.n;

	uf_report_free(report);
	return found;
}
