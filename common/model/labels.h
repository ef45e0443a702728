/* The keys of Node labels. Schedulers and users' manifests depend on them. */
#pragma once

/* The default of rdmaNeighbor.nodeTopoZoneLabelKey. */
#define UF_LABEL_GROUP "dce.unifabric.io/scaleout-group"

/* On every Node that we label, so it also tells which Nodes those are. */
#define UF_LABEL_HEALTHY "unifabric.io/healthy"

/* Set by NVIDIA's GPU operator. We only read it. */
#define UF_LABEL_CLIQUE "nvidia.com/gpu.clique"
