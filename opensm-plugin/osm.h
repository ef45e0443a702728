/* OpenSM's headers. Without osm_config.h first they compile, but give its structs another layout.
 */
#pragma once

#include <opensm/osm_config.h>

#include <opensm/osm_opensm.h>
#include <opensm/osm_partition.h>
#include <opensm/osm_version.h>

/* OpenSM exports this, but no header declares it. The caller holds the read lock. */
void osm_req_get_node_desc(osm_sm_t *sm, osm_physp_t *physp);
