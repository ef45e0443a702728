/* Keeps a monitor's layout in step with a subnet, on a thread of its own.
 *
 * It draws from the view of the first cluster's publisher, which knows what the hosts are called
 * there. While that cluster is out of reach it builds views itself. No function but the last waits.
 */
#pragma once

#include "common/infiniband/cuts.h"
#include "common/infiniband/view.h"
#include "k8s-sync/monitor/monitor.h"
#include "k8s-sync/options.h"

struct uf_plotter;

/* 'monitor' and the strings of 'options' must outlive it. */
int uf_plotter_start(const struct uf_sync_options *options, struct uf_monitor *monitor,
		     struct uf_plotter **plotter, struct uf_error *err);

/* For the source */

/* Shares 'subnet', and copies what it has lost. NULL empties the layout. */
void uf_plotter_offer(struct uf_plotter *plotter, struct uf_subnet *subnet, struct uf_cuts cuts);

void uf_plotter_set_cluster_away(struct uf_plotter *plotter, bool away);
void uf_plotter_note_reload(struct uf_plotter *plotter);

/* Whether the layout has ports. An import's has none while another publishes the fabric. */
bool uf_plotter_has_ports(struct uf_plotter *plotter);

/* Copies the owner of 'lid' to 'arena'. It is all zero if that is not known. */
struct uf_end uf_plotter_name(struct uf_plotter *plotter, uint16_t lid, struct uf_arena *arena);

/* For the publisher */

/* Takes 'view', which is NULL if the publisher has none, and shares the subnet that it is of. */
void uf_plotter_show(struct uf_plotter *plotter, struct uf_view *view, struct uf_subnet *subnet,
		     bool publishing);

/* Call this after the sync has stopped. Accepts NULL. */
void uf_plotter_stop(struct uf_plotter *plotter);
