/* --hosts, where it narrows a command down to a scheduler's hosts. */
#pragma once

#include "contrib/cli/cluster/inventory.h"

/* Sets 'names' to those that --hosts gives. They are empty only without the flag. */
int uf_selection_parse(struct uf_cli *cli, struct uf_strings *names);

/* Adds the hosts that 'names' mean to 'hosts', and the name that each was given by to 'spellings',
 * which the caller clears. A name that is unknown gets a warning, since a scheduler has hosts
 * without RDMA; it is an error if all are. With no names, it adds every host and no spelling. */
int uf_selection_find(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_strings names,
		      struct uf_host_refs *hosts, struct uf_map *spellings);
