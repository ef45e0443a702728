/* The hierarchy as people look at it: the domain tree with its switches, and all that the tree
 * leaves out. */
#pragma once

#include "common/cabling/cables.h"

enum uf_branch_kind {
	UF_BRANCH_FABRIC,
	UF_BRANCH_DOMAIN,
	UF_BRANCH_GROUP,
	UF_BRANCH_UNGROUPED, /* A fabric's hosts that have compute NICs and no domain. */
	UF_BRANCH_STORAGE,   /* Those that have storage NICs on it. */
};

struct uf_branches UF_LIST(struct uf_branch *);

struct uf_branch {
	enum uf_branch_kind kind;
	const char *name; /* Of a fabric, a domain or a group. */
	const char *fabric;
	int64_t tier; /* Of a domain or a group. */
	struct uf_branch *parent;
	struct uf_branches children; /* Domains in the order of their first hosts, then the rest. */
	struct uf_host_refs hosts;   /* Its own, so none in a fabric or a domain. By name. */
	/* By tier and name. A fabric has those that are in no domain. Groups may share a leaf. */
	struct uf_cabled_switches switches;
	/* Hosts below it. Storage counts toward a fabric that has nothing else. */
	size_t healthy, total;
};

/* Returns the fabrics, by name. They live in 'arena', where a failure shows, and lend from the
 * rest. */
struct uf_branches uf_outline_build(struct uf_arena *arena, struct uf_hosts hosts,
				    struct uf_groups groups, const struct uf_cabling *cabling);

/* Whether 'host' counts as healthy in 'branch'. In a storage branch only its storage NICs on that
 * fabric count, and elsewhere only its compute NICs. */
bool uf_branch_finds_healthy(const struct uf_branch *branch, const struct uf_host *host);

/* Returns the first storage NIC on 'fabric' that has lost its link or hears no switch, or NULL. */
const struct uf_nic *uf_faulty_storage_nic(const struct uf_host *host, const char *fabric);
