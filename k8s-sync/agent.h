/* The roles that this process plays in one cluster: a publisher, and perhaps a candidate for
 * leader and a role of the program's own. One thread owns an agent, and blocks in it. */
#pragma once

#include "common/ethernet/report.h"
#include "common/infiniband/cuts.h"
#include "common/infiniband/guid-index.h"
#include "k8s-sync/progress.h"
#include "k8s-sync/setup.h"

struct uf_agent;

int uf_agent_open(const struct uf_agent_setup *setup, struct uf_agent **agent,
		  struct uf_error *err);

/* Gives up the Leases, waiting a second at most, and frees 'agent'. Accepts NULL. */
void uf_agent_close(struct uf_agent *agent);

/* Takes whichever of the two its source makes. The other is NULL. */
void uf_agent_offer(struct uf_agent *agent, struct uf_subnet *subnet, struct uf_report *report);

/* Says what the last offered subnet has lost. Returns 0, or -ENOMEM if it must be offered again. */
int uf_agent_cut(struct uf_agent *agent, const struct uf_cut *cut);

/* Lends the node GUIDs of the adapters that have no host, until the next offer or run. */
struct uf_guid_index uf_agent_unresolved(const struct uf_agent *agent);

/* Does all that is due, and returns how long it can then wait. */
int64_t uf_agent_run(struct uf_agent *agent);

/* Waits until the cluster has news, 'wake_fd' is readable, or 'timeout_ms' have passed. */
void uf_agent_wait(struct uf_agent *agent, int wake_fd, int64_t timeout_ms);

/* How things stand after uf_agent_run(). */
struct uf_sync_progress uf_agent_progress(const struct uf_agent *agent);
