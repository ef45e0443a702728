/* Watches a cluster, and posts what it holds. What can no longer be read stays, as stale. */
#pragma once

#include "contrib/cli/ui/board.h"
#include "contrib/cli/ui/leases.h"

enum { UF_MIRRORED_KINDS = 7 };

/* It must not move. */
struct uf_mirror {
	struct uf_cli *cli;
	struct uf_board *board;
	struct uf_mirrored {
		struct uf_cache cache;
		bool listed;  /* At least once. */
		bool changed; /* Since it was posted. */
		struct uf_error problem;
	} kinds[UF_MIRRORED_KINDS];
	struct uf_lease_poll leases;
	struct uf_settle settle;
	int64_t rested_ms; /* Nothing is posted before this. */
};

/* Reads the kubeconfig. Returns an exit status. The rest is done as 'cli->client' is polled. */
int uf_mirror_open(struct uf_mirror *mirror, struct uf_cli *cli, struct uf_board *board);

/* Returns when to be called again at the latest. */
int64_t uf_mirror_run(struct uf_mirror *mirror, int64_t now_ms);

/* Accepts one that is all zero. */
void uf_mirror_close(struct uf_mirror *mirror);
