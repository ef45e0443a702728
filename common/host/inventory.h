/* This host's RDMA ports and the network interfaces on them, from sysfs. */
#pragma once

#include "common/base/error.h"
#include "common/ethernet/report.h"

/* How many interfaces, such as VLANs, are followed above or below one other. */
enum { UF_STACK_LIMIT = 256 };

/* Reads the tree at 'root' into a new report, which lacks carrier, addresses and neighbours. A host
 * with no RDMA driver has an empty one, but a tree that cannot be read is an error.
 *
 * Virtual functions, subfunctions and representors are left out. In a virtual machine nothing marks
 * a virtual function as one, and it is listed: it is the guest's port. */
int uf_inventory_read(const char *root, struct uf_report **inventory, struct uf_error *err);

/* Returns each interface that 'inventory' names, once. The names are lent. */
struct uf_strings uf_inventory_interfaces(struct uf_arena *arena,
					  const struct uf_report *inventory);

/* Whether an interface that 'inventory' lacks could belong in it: it is hardware, or sits on an
 * interface that is there. This looks at one directory, and says no to a pod's veth. */
bool uf_inventory_may_gain(const char *root, const struct uf_report *inventory,
			   const char *interface);
