#include "common/base/log.h"
#include "tests/fuzz/fuzz.h"

const struct target targets[] = {
	{ "action", fuzz_action },
	{ "answer", fuzz_answer },
	{ "ceph-conf", fuzz_ceph_conf },
	{ "ceph-dump", fuzz_ceph_dump },
	{ "ceph-unit", fuzz_ceph_unit },
	{ "cgroups", fuzz_cgroups },
	{ "config", fuzz_config },
	{ "descriptions", fuzz_descriptions },
	{ "drains", fuzz_drains },
	{ "duration", fuzz_duration },
	{ "exec-credential", fuzz_exec_credential },
	{ "filter", fuzz_filter },
#ifdef WITH_LLDPD_HOOK
	{ "gnmi", fuzz_gnmi },
#endif
	{ "host-list", fuzz_host_list },
	{ "host-map", fuzz_host_map },
	{ "host-pattern", fuzz_host_pattern },
	{ "inventory", fuzz_inventory },
	{ "kubeconfig", fuzz_kubeconfig },
#ifdef WITH_LLDPD_HOOK
	{ "listing", fuzz_listing },
#endif
	{ "lldp", fuzz_lldp },
	{ "log", fuzz_log },
	{ "module", fuzz_module },
	{ "mstflint", fuzz_mstflint },
	{ "node-name-map", fuzz_node_name_map },
	{ "plan", fuzz_plan },
	{ "plugin-options", fuzz_plugin_options },
	{ "rack", fuzz_rack },
	{ "resources", fuzz_resources },
	{ "routes", fuzz_routes },
	{ "routes-answer", fuzz_routes_answer },
	{ "scan-check", fuzz_scan_check },
	{ "scan-ports", fuzz_scan },
	{ "scan-topology", fuzz_scan },
	{ "snapshot", fuzz_snapshot },
	{ "sysfs", fuzz_sysfs },
	{ "watch", fuzz_watch },
};
const size_t n_targets = UF_COUNT(targets);

bool target_run(const struct target *target, const void *bytes, size_t size)
{
	struct input input = { .size = size };

	uf_log_setup(NULL, NULL, UF_LOG_ERROR);
	input.text = uf_alloc(&input.arena, size + 1, 1);
	require(input.text);
	memcpy(input.text, bytes, size);

	bool accepted = target->run(&input);

	check_text(input.err.text);
	uf_arena_free(&input.arena);
	return accepted;
}

char *input_line(struct input *input)
{
	char *line = input->text, *end = strchrnul(line, '\n');

	input->text = end + (*end != '\0');
	*end = '\0';
	return line;
}
