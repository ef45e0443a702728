/* The plugin's own thread. It owns the sync, hands it what OpenSM has seen while OpenSM is master,
 * follows up traps with the probe, keeps descriptions fresh, and tends the telemetry. */
#pragma once

#include "common/base/error.h"
#include "opensm-plugin/mailbox.h"
#include "opensm-plugin/telemetry.h"

struct osm_opensm;
struct uf_isolator;
struct uf_supervisor;

/* Copies both paths, which may be NULL. The thread does nothing until the first news. */
int uf_supervisor_start(struct osm_opensm *osm, const char *config_path, const char *node_name_map,
			struct uf_supervisor **supervisor, struct uf_error *err);

/* Ends the thread and the sync, and frees 'supervisor'. */
void uf_supervisor_stop(struct uf_supervisor *supervisor);

/* These lend until the supervisor is stopped. */
struct uf_isolator *uf_supervisor_isolator(struct uf_supervisor *supervisor);
struct uf_mailbox *uf_supervisor_mailbox(struct uf_supervisor *supervisor);
struct uf_telemetry *uf_supervisor_telemetry(struct uf_supervisor *supervisor);
