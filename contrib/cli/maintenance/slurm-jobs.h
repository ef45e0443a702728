/* What slurm-sync tells the leader: that there is Slurm, and which hosts of a maintenance are idle.
 * Both poll the client, so a watch's inventory is gone afterwards. */
#pragma once

#include "common/base/map.h"
#include "common/schedule/drain.h"
#include "contrib/cli/cli.h"

/* Returns whether the leader has been told. A failure is only a warning. */
bool uf_slurm_announce(struct uf_cli *cli);

typedef int uf_slurm_reader(struct uf_cli *cli, const char *name, struct uf_slurm_nodes *nodes);

/* 'names' has Slurm's name for each host that it knows. Sets '*awaited' if a maintenance waits. */
int uf_slurm_answer(struct uf_cli *cli, const struct uf_map *names, uf_slurm_reader *read_nodes,
		    bool *awaited);
