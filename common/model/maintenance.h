/* FabricMaintenance, in the manner of resources.h. docs/maintenance.md tells its course. */
#pragma once

#include "common/model/schemas.h"

/* The label of those that the leader made for an alarm. */
#define UF_AUTOMATIC_LABEL "unifabric.io/automatic"
/* On a Node that the CLI cordoned, the names of the FabricMaintenances, and on each of those its
 * own. */
#define UF_CORDON_ANNOTATION "unifabric.io/cordoned-for"

enum { UF_SCOPE_LIMIT = 2048 }; /* Of switches and links together, in one maintenance. */
enum { UF_MAINTENANCE_REASON_LIMIT = 255 };

/* Either end of a cable. A device is a switch's name or ID, or a host. */
struct uf_link_spec {
	const char *device, *port;
};

/* Exactly one of the first five is set, and cannot be changed. */
struct uf_maintenance_spec {
	struct uf_link_spec link;
	const char *switch_name, *host, *domain, *device_group;
	const char *reason;
	int64_t until_ms;
	bool force; /* It does not wait for jobs. It is refused like any other. */
};

/* A new one has no phase. Only the three in the middle have any effect. */
enum uf_maintenance_phase {
	UF_MAINTENANCE_REFUSED = 1, /* Or given up later. It stays so until its spec changes. */
	UF_MAINTENANCE_WAITING,	    /* The labels go, and the hosts' jobs run out. */
	UF_MAINTENANCE_ISOLATING,   /* The parts may be isolated, and a publisher is to answer. */
	UF_MAINTENANCE_DRAINED,
	UF_MAINTENANCE_ENDED, /* 'until' has passed. */
};

/* The reasons of a maintenance that is drained. */
#define UF_DRAINED_ISOLATED "Isolated"	     /* The routes are off every part. */
#define UF_DRAINED_IDLE "HostsIdle"	     /* No routes were moved, and only idle hosts use it. */
#define UF_DRAINED_UNMOVED "TrafficNotMoved" /* Other hosts' traffic may still cross it. */

/* The reason of one that was drained, and is in use again. Its phase is Isolating. */
#define UF_DRAIN_LIFTED "Lifted"

/* A switch, which is 'at' with no port, or a cable. 'at' is always a switch, with its ID: on
 * InfiniBand its node GUID, and its port a number. 'peer' is as things stood at the start. */
struct uf_piece {
	const char *fabric;
	struct uf_end at, peer;
};
struct uf_pieces UF_LIST(struct uf_piece);

/* What is taken out. It is fixed when the maintenance is admitted. */
struct uf_scope {
	struct uf_pieces switches;
	struct uf_pieces links;	 /* Each once, and none that ends on one of 'switches'. */
	struct uf_strings hosts; /* Those that are taken whole. Their cables are among the above. */
};

struct uf_busy_host {
	const char *name, *message;
	bool unknown; /* No job was seen, but nor is it known to be idle. */
};
struct uf_busy_hosts UF_LIST(struct uf_busy_host);

/* The part of the status that the leader writes. */
struct uf_maintenance_status {
	enum uf_maintenance_phase phase;
	const char *reason, *message;
	const char *target;  /* Such as "switch leaf-01". */
	const char *spec;    /* A digest of the spec that was refused. */
	const char *request; /* Unlike that of any other maintenance, or admission of this one. */
	bool forced;	     /* It was released with no look at its hosts' jobs. */
	int64_t drained_ms;  /* When it was first drained. Whole seconds. */
	struct uf_scope scope;
	struct uf_strings hosts; /* All that lose a link, and so their label. A set. */
	/* Those of them whose jobs were not looked for, since that link was down or came later. */
	struct uf_strings unchecked;
	struct uf_busy_hosts busy; /* The first few that it waits for. */
};

enum uf_isolation_state {
	UF_ISOLATION_WORKING = 1,
	UF_ISOLATION_DONE, /* The routes are off it, and the tables were traced. */
	/* After either of these two the leader refuses the maintenance, with the same message,
	 * unless it has been drained before. Then, as after the third, the order stands. */
	UF_ISOLATION_REFUSED,
	UF_ISOLATION_ROLLED_BACK,
	UF_ISOLATION_LIFTED, /* A later fault made the part necessary. */
	UF_ISOLATION_OFF,    /* This publisher moves no routes. */
};

/* What one fabric's publisher answers. It counts only while 'request' is that of the status. */
struct uf_isolation {
	const char *fabric, *request;
	enum uf_isolation_state state;
	const char *message; /* A clause in lower case, with no time in it. */
};
struct uf_isolations UF_LIST(struct uf_isolation);

enum uf_slurm_state {
	UF_SLURM_BUSY = 1, /* It has jobs, or can get them. */
	UF_SLURM_IDLE,
	UF_SLURM_ABSENT, /* Slurm has no such node. */
};

struct uf_slurm_host {
	const char *name;
	enum uf_slurm_state state;
	const char *message;
};
struct uf_slurm_hosts UF_LIST(struct uf_slurm_host); /* In the order of the status's 'hosts'. */

/* What slurm-sync answers, in the same way. */
struct uf_slurm_answer {
	const char *request;
	struct uf_slurm_hosts hosts;
};

struct uf_maintenance_answers {
	struct uf_isolations fabrics;
	struct uf_slurm_answer slurm;
};

struct uf_maintenance {
	struct uf_meta meta;
	struct uf_maintenance_spec spec;
	struct uf_maintenance_status status;
	struct uf_maintenance_answers answers;
};
struct uf_maintenances UF_LIST(struct uf_maintenance);
struct uf_maintenance_refs UF_LIST(const struct uf_maintenance *);

extern const struct uf_schema uf_maintenance_schema, uf_maintenance_spec_schema,
	uf_maintenance_status_schema, uf_maintenance_answers_schema, uf_isolation_schema,
	uf_slurm_answer_schema;

/* "Waiting" and so on, and "Pending" for 0. */
const char *uf_maintenance_phase_name(enum uf_maintenance_phase phase);

/* Whether its hosts are without their labels. */
static inline bool uf_maintenance_is_active(const struct uf_maintenance_status *status)
{
	return status->phase >= UF_MAINTENANCE_WAITING && status->phase <= UF_MAINTENANCE_DRAINED;
}

/* Whether its scope may be isolated. Nothing else permits that. */
static inline bool uf_maintenance_is_released(const struct uf_maintenance_status *status)
{
	return status->phase == UF_MAINTENANCE_ISOLATING || status->phase == UF_MAINTENANCE_DRAINED;
}

static inline bool uf_maintenance_has_expired(const struct uf_maintenance *maintenance,
					      int64_t wall_ms)
{
	return maintenance->spec.until_ms && maintenance->spec.until_ms <= wall_ms;
}

static inline bool uf_maintenance_is_automatic(const struct uf_maintenance *maintenance)
{
	return uf_pairs_get(maintenance->meta.labels, UF_AUTOMATIC_LABEL);
}

/* A set, whose strings are lent. */
struct uf_strings uf_scope_fabrics(struct uf_arena *arena, const struct uf_scope *scope);
bool uf_scope_has_fabric(const struct uf_scope *scope, const char *fabric);

/* Lends the answer of the fabric's publisher to the present request, or returns NULL. */
const struct uf_isolation *uf_maintenance_isolation(const struct uf_maintenance *maintenance,
						    const char *fabric);
