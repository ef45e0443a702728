/* The fuzz targets. Each takes any bytes, and fails a cmocka assertion if a promise is broken. */
#pragma once

#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/ethernet/report.h"
#include "common/infiniband/view.h"
#include "k8s-sync/kinds.h"

struct input {
	struct uf_arena arena; /* Freed after the target. */
	char *text; /* The target may change it. A NUL follows, and it may hold others. */
	size_t size;
	struct uf_error err; /* Checked after the target: it must be fit for a terminal. */
};

/* Returns whether the input was accepted. */
typedef bool fuzz_function(struct input *input);

struct target {
	const char *name; /* Its seeds are in seeds/NAME. */
	fuzz_function *run;
};

extern const struct target targets[];
extern const size_t n_targets;

bool target_run(const struct target *target, const void *bytes, size_t size);

/* Returns the next line of the input, even an empty one, or "" when there is no more. */
char *input_line(struct input *input);

/* files.c */
fuzz_function fuzz_scan, fuzz_scan_check, fuzz_node_name_map, fuzz_host_map, fuzz_config,
	fuzz_kubeconfig, fuzz_sysfs;

/* values.c */
fuzz_function fuzz_filter, fuzz_duration, fuzz_host_pattern, fuzz_host_list, fuzz_inventory,
	fuzz_plugin_options, fuzz_exec_credential, fuzz_mstflint;

/* wire.c */
fuzz_function fuzz_lldp, fuzz_descriptions, fuzz_watch, fuzz_resources;

/* actions.c */
fuzz_function fuzz_action;

/* answers.c */
fuzz_function fuzz_answer;

/* ceph.c */
fuzz_function fuzz_ceph_conf, fuzz_ceph_dump, fuzz_ceph_unit, fuzz_rack;

/* drains.c */
fuzz_function fuzz_drains;

/* host.c */
fuzz_function fuzz_cgroups, fuzz_module;

/* reports.c */
fuzz_function fuzz_log;

/* Takes the items as the answer to each question of a report. */
void check_page_traffic(struct uf_arena *arena, cJSON *items);

/* routes.c */
fuzz_function fuzz_routes, fuzz_routes_answer;

/* snapshots.c */
fuzz_function fuzz_plan, fuzz_snapshot;

/* gnmi.c */
fuzz_function fuzz_gnmi;

/* listing.c */
fuzz_function fuzz_listing;

/* checks.c */

/* Valid UTF-8 with nothing that a terminal or the API server's YAML parser acts on, or NULL. */
void check_text(const char *text);

/* The server would take the object as a request's body, and it would be read back the same. */
void check_body(const struct uf_kind *kind, const void *object);

/* The same for a FabricNode, whose group must also be a label's value. */
void check_verdict(const struct uf_host *host);

/* These two check every object that would be written, the leader's too. */
void check_report(struct uf_arena *arena, const struct uf_report *report);
void check_view(struct uf_arena *arena, const struct uf_view *view);
