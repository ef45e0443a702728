/* What a hook sees of its host at one moment, before anything is remembered or classified. */
#pragma once

#include "common/config/config.h"
#include "common/model/resources.h"
#include "common/model/schema.h"

/* A physical Ethernet port that can do RDMA. */
struct uf_seen_nic {
	const char *name, *rdma_device, *guid, *bond;
	bool carrier;
	struct uf_strings interfaces; /* Its own name, and the bonds and VLANs above it. */
	struct uf_strings addresses;  /* Of all those, as ADDRESS/PREFIX, the nearest first. */
	struct uf_neighbor neighbor;  /* The switch that lldpd hears now, if any. */
};
struct uf_seen_nics UF_LIST(struct uf_seen_nic);
extern const struct uf_schema uf_seen_nic_schema;

/* The outcome of the doctor's checks. */
struct uf_checkup {
	bool done;
	bool ceph_unread;	     /* One of Ceph's files could not be used. */
	struct uf_findings findings; /* Warnings and worse. */
	struct uf_findings unknown;  /* The checks that could not be made. */
	struct uf_ceph_devices ceph;
};
extern const struct uf_schema uf_checkup_schema;

/* It points to nothing outside its arena, and all its text has been cleaned. */
struct uf_report {
	struct uf_arena arena;
	struct uf_seen_nics nics;
	struct uf_adapters adapters;
	bool plugs_read; /* Until then the adapters have none. */
	struct uf_findings findings;
	const char *lldpd_problem; /* Why lldpd cannot be read, or NULL. */
	struct uf_checkup checkup;
};

/* Both return NULL if memory ran out. */
struct uf_report *uf_report_new(void);
struct uf_report *uf_report_clone(const struct uf_report *report);

bool uf_report_equal(const struct uf_report *a, const struct uf_report *b);

/* Lends the NIC of that name, or returns NULL. */
const struct uf_seen_nic *uf_report_nic(const struct uf_report *report, const char *name);

/* Gives each adapter copies of the modules in its interfaces. The caller checks the arena. */
void uf_report_fit_plugs(struct uf_report *report, struct uf_plugs plugs);

/* Returns the role that the filters give 'nic'. The caller checks the arena. */
enum uf_nic_role uf_report_classify(struct uf_arena *arena, const struct uf_report *report,
				    const struct uf_config *config, const struct uf_seen_nic *nic);

/* Accepts NULL. */
void uf_report_free(struct uf_report *report);
