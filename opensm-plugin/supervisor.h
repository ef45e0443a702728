/* The plugin's own thread. It owns the sync, hands it what OpenSM has seen while OpenSM is master,
 * follows up traps with the probe, and keeps descriptions fresh. */
#pragma once

#include "common/base/error.h"
#include "opensm-plugin/inquiry.h"

struct osm_opensm;
struct uf_supervisor;

/* Copies both paths, which may be NULL. The thread does nothing until the first news. */
int uf_supervisor_start(struct osm_opensm *osm, const char *config_path, const char *node_name_map,
			struct uf_supervisor **supervisor, struct uf_error *err);

/* Ends the thread and the sync, and frees 'supervisor'. */
void uf_supervisor_stop(struct uf_supervisor *supervisor);

enum uf_news {
	UF_NEWS_SWEEPING = 1 << 0,
	UF_NEWS_SUBNET_UP = 1 << 1, /* With a subnet. */
	UF_NEWS_CUT_OFF = 1 << 2,   /* With a subnet: OpenSM's own link is down. */
	UF_NEWS_STANDBY = 1 << 3,
	UF_NEWS_DESCRIPTION = 1 << 4, /* OpenSM has asked a node for its new description. */
};

/* These are for OpenSM's threads, whatever lock they hold: they only leave a note. */

void uf_supervisor_tell(struct uf_supervisor *supervisor, enum uf_news news);

/* Takes ownership of 'subnet'. The newest wins. */
void uf_supervisor_tell_subnet(struct uf_supervisor *supervisor, enum uf_news news,
			       struct uf_subnet *subnet, const struct uf_sweep *sweep);

/* The switch at 'lid' says that one of its links has changed. Such traps are numbered from 1. */
void uf_supervisor_tell_trap(struct uf_supervisor *supervisor, uint16_t lid, uint64_t trap);
