/* The keys of Node labels. Schedulers and users' manifests depend on them. */
#pragma once

#include <stddef.h>

/* The default of rdmaNeighbor.nodeTopoZoneLabelKey. */
#define UF_LABEL_GROUP "dce.unifabric.io/scaleout-group"

/* On every Node that we label, so it also tells which Nodes those are. */
#define UF_LABEL_HEALTHY "unifabric.io/healthy"

/* A Node's domains. Each Node that we label has them all, healthy or not. */
enum { UF_LABELLED_TIERS = 3 };
#define UF_LABEL_TIER_PREFIX "unifabric.io/tier-"

/* 'tier' is from 1 to UF_LABELLED_TIERS. */
static inline const char *uf_tier_label_key(size_t tier)
{
	static const char *const keys[UF_LABELLED_TIERS] = { UF_LABEL_TIER_PREFIX "1",
							     UF_LABEL_TIER_PREFIX "2",
							     UF_LABEL_TIER_PREFIX "3" };

	return keys[tier - 1];
}

/* Set by NVIDIA's GPU operator. We only read it. */
#define UF_LABEL_CLIQUE "nvidia.com/gpu.clique"
