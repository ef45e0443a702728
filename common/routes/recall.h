/* A subnet made from what was published of it, to lay forwarding tables over. */
#pragma once

#include "common/model/resources.h"
#include "common/scan/subnet.h"

/* Returns the fabric's links that are up, or NULL if memory ran out. It has no LIDs, rates or
 * descriptions. Each port of an adapter is a node of its own, so node GUIDs may repeat, and
 * whatever is neither a switch nor a host's is a router. */
struct uf_subnet *uf_subnet_recall(const char *fabric, struct uf_switches switches);
