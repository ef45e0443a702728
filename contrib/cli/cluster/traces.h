/* All that Unifabric has put into a cluster. */
#pragma once

#include "contrib/cli/cluster/cluster.h"

/* An object of ours, a Node with labels of ours, or all objects with a label. */
struct uf_trace {
	const struct uf_kind *kind;
	const char *name;
	struct uf_strings labels;
	const char *selector; /* That label's key. */
	size_t instances;     /* Of a CRD, or with that label. */
};

struct uf_traces {
	/* In the order of removal, in which whatever is left always leads to the rest. What a Helm
	 * release would remove is not listed. */
	struct UF_LIST(struct uf_trace) all;
	struct uf_strings writers; /* Who leads, or publishes a fabric or switches. */
	const char *helm_release;  /* As the arguments of "helm uninstall". */
};

/* Fills the zeroed 'traces' from 'cli->arena'. */
int uf_traces_find(struct uf_cli *cli, struct uf_traces *traces);
