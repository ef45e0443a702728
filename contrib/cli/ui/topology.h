/* The document that the web view draws its map and tables from. There is no I/O, and no clock. */
#pragma once

#include "contrib/cli/cluster/inventory.h"
#include "contrib/cli/ui/sheet.h"

/* Adds the members "fabrics", "hosts", "switches", "domains" and "links". */
void uf_topology_write(struct uf_sheet *sheet, const struct uf_inventory *inventory);
