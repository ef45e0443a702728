/* What 'forget' has chosen, and how each owner is asked to drop it. */
#pragma once

#include "contrib/cli/cluster/inventory.h"

/* One request, to a fabric's publisher or to a host's hook. */
struct uf_farewell {
	const struct uf_kind *kind; /* Of the object whose spec carries it: Fabric or FabricNode. */
	const char *name;
	struct uf_forget forget;
	struct uf_strings labels; /* What is forgotten, as the user knows it. */
};
struct uf_farewells UF_LIST(struct uf_farewell);

/* Writes every request, then waits briefly for the answers and notes the outcomes. */
int uf_farewells_send(struct uf_cli *cli, struct uf_farewells farewells);
