/* Between the table of metrics in families.c and the cursor that walks it. */
#pragma once

#include "common/metrics/exposition.h"
#include "common/telemetry/books.h"

/* What a family has series for. */
enum uf_subject { UF_OF_SOURCE, UF_OF_TIER, UF_OF_GROUP, UF_OF_DEVICE, UF_OF_PORT };

/* One of those, as its series are written. */
struct uf_visit {
	const struct uf_ledger *ledger;
	int64_t now_ms;
	const struct uf_usage *usage; /* Of a tier, group or device. */
	const uint64_t *sums;	      /* Of a group or device. */
	const struct uf_group_account *group;
	const struct uf_device *device;
	const struct uf_link_end *port;
	struct uf_metric_label labels[2]; /* The next sample's own. Their text must be clean. */
};

struct uf_family {
	struct uf_metric metric;
	enum uf_subject subject;
	enum uf_detail detail;
	void (*write)(struct uf_visit *visit, uint32_t which);
	uint32_t which;
	uint32_t needs; /* A ledger with none of these counters has no such series. */
};

extern const struct uf_family uf_families[];
extern const size_t uf_n_families;

/* Each writes one sample. NAN writes none. */
void uf_visit_count(struct uf_visit *visit, uint64_t value);
void uf_visit_real(struct uf_visit *visit, double value);
