/* The names that FabricActions give to the switches of one fabric. */
#pragma once

#include "common/infiniband/view.h"
#include "k8s-sync/cache.h"

/* Fills the empty 'renames' for a view's input. Returns 0 or -ENOMEM. */
int uf_renames_collect(const struct uf_cache *actions, const char *fabric, struct uf_map *renames);

/* Whether a switch of 'view' is to get a name, or lose one. If memory runs out, that is assumed. */
bool uf_renames_differ(const struct uf_cache *actions, const struct uf_view *view);
