/* Which of Slurm's nodes to drain, and which to give back. All that must be remembered is in Slurm:
 * a drain is ours if its reason starts with UF_DRAIN_PREFIX. */
#pragma once

#include "common/model/resources.h"

#define UF_DRAIN_PREFIX "unifabric: "

struct uf_slurm_node {
	const char *name;
	const char *state;  /* Words joined by '+', as in IDLE+DRAIN. */
	const char *reason; /* Its first line, less who set it. NULL if there is none. */
};
struct uf_slurm_nodes UF_LIST(struct uf_slurm_node);

/* Reads what "scontrol show nodes" prints. Nodes that come without a state are left out. */
struct uf_slurm_nodes uf_slurm_nodes_read(struct uf_arena *arena, const char *text);

bool uf_drain_is_ours(const struct uf_slurm_node *node);

/* Says why the node has or can get a job, in words that follow its name, or returns NULL. */
const char *uf_slurm_node_occupation(const struct uf_slurm_node *node);

/* The last three change something. */
enum uf_drain_action {
	UF_DRAIN_NOTHING, /* All is as it should be. */
	UF_DRAIN_LEAVE,	  /* It is not, or may not be, but we must not act. */
	UF_DRAIN_KEEP,	  /* Our drain stays. */
	UF_DRAIN_START,
	UF_DRAIN_REWORD, /* Our drain stays, for another reason. */
	UF_DRAIN_END,
};

struct uf_drain_step {
	enum uf_drain_action action;
	const char *reason; /* For Slurm, in plain ASCII with no quotes; or NULL. */
	const char *why;    /* For people, when nothing is done. */
};

/* 'host' is NULL if we know of none by the node's name. It is 'stale' if its verdict is not being
 * kept current. A failure shows in the arena. */
struct uf_drain_step uf_drain_decide(struct uf_arena *arena, const struct uf_slurm_node *node,
				     const struct uf_host *host, bool stale);

/* Whether having so many of the hosts drained is more likely our mistake than their fault. One
 * host never is. */
static inline bool uf_drain_is_excessive(size_t drained, size_t hosts, int64_t most_percent)
{
	return drained > 1 && drained * 100 > hosts * (size_t)most_percent;
}
