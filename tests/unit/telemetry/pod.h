/* A small fabric, its ledger and a clock. Every link carries a gigabyte a second.
 *
 *     gpu-1:mlx5_0 - 1:leaf:3 - 1:spine:2 - 1:core
 *     gpu-2:mlx5_0 - 2:leaf
 */
#pragma once

#include "tests/unit/unit.h"

#include <cJSON.h>
#include <stdio.h>

#include "common/telemetry/counters.h"
#include "common/telemetry/ledger.h"

enum { GPU_1, LEAF_1, GPU_2, LEAF_2, LEAF_3, SPINE_1, SPINE_2, CORE_1, N_PORTS };
enum { N_DEVICES = 5 };

#define GB UINT64_C(1000000000)
#define TICKS_A_SECOND (GB / 8)
#define INTERVAL_MS (30 * UF_SECOND)
#define EPOCH_MS INT64_C(1800000000000) /* When the monotonic clock was 0. */

struct pod {
	struct uf_ledger *ledger;
	struct uf_ledger_settings settings;
	struct uf_layout_device devices[N_DEVICES];
	struct uf_layout_port ports[N_PORTS];
	bool absent[N_PORTS]; /* From the layout. */
	uint32_t given;
	uint64_t hardware[N_PORTS][UF_N_COUNTERS];
	uint32_t saturated[N_PORTS];
	int64_t now_ms;
	struct uf_review review;
	char *text;
	cJSON *json;
};
extern struct pod pod;

/* It has no layout yet. Its ports give InfiniBand's counters. */
void pod_open(enum uf_monitor_scope scope);
int pod_close(void **state);
#define pod_test(name) cmocka_unit_test_teardown(name, pod_close)

/* The same for a subnet, with a layout and a first reading. */
void pod_start(void);

/* Its arena is empty, and it is lent until the next call. */
struct uf_layout pod_layout(void);
void pod_lay_out(void);
void pod_set_link(int port, bool up);

struct uf_reading pod_reading(int port);
void pod_read(int port);

/* Lets time pass, with a review whenever one is due, and then another. */
void pod_wait(int64_t ms);

/* Waits an interval, and reads every port in the layout. */
void pod_pass(void);
void pod_passes(int n);

/* Takes a copy. Each of 'devices' and 'ports' is split at spaces. */
struct uf_device_group *pod_add_group(struct uf_group_input *input, const char *name,
				      const char *devices, const char *ports);

/* Returns the metrics, and fails if a series or a family repeats. */
const char *pod_scrape(void);
void assert_no_repeats(const char *metrics);

/* The value of the one series of unifabric_NAME whose labels contain 'labels', or NAN. */
double pod_metric(const char *name, const char *labels);

/* Asks as in "ports device=leaf port=1", and returns the status. */
unsigned int pod_ask(const char *request);

/* Follows a path such as "items.0.load.max" through the last answer. */
const cJSON *pod_at(const char *path);
#define pod_number(path) cJSON_GetNumberValue(pod_at(path))
const char *pod_string(const char *path);

#define assert_near(value, expected) assert_within(value, expected, 1e-5)
#define assert_within(value, expected, share) check_within(value, expected, share, #value, __LINE__)
void check_within(double value, double expected, double share, const char *what, int line);
