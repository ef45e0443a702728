/* Reads ports' P_Keys and alias GUIDs from OpenSM's tables, when somebody asks. */
#pragma once

#include "k8s-sync/subnet/shelf.h"

/* Its context is OpenSM. It waits a moment for the read lock, and no longer. */
uf_shelf_source uf_partitions_read;
