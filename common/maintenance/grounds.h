/* The stored cabling, as maintenances are judged by it. */
#pragma once

#include "common/base/text.h"
#include "common/cabling/cables.h"
#include "common/model/device-group.h"
#include "common/model/maintenance.h"
#include "common/model/names.h"

struct uf_cable_indexes UF_LIST(size_t);

struct uf_grounds {
	struct uf_hosts hosts; /* In the order of uf_meta_compare(). */
	struct uf_device_groups groups;
	struct uf_cabling cabling;
	struct uf_cable_indexes *cables_of; /* For each switch, by its index. */
	struct uf_name_index names;	    /* Of the hosts. */
};

/* The result lives in 'arena', where a failure shows, and lends from the arguments. The hosts must
 * be sorted. Clear it in either case. */
struct uf_grounds uf_grounds_build(struct uf_arena *arena, const struct uf_cabling_input *input,
				   struct uf_device_groups groups);
void uf_grounds_clear(struct uf_grounds *grounds);

/* Finds a host by its name in any letter case, by its Node's, or by a short name that fits only it.
 */
const struct uf_host *uf_grounds_host(struct uf_arena *arena, const struct uf_grounds *grounds,
				      const char *name);

/* Whether end B is an adapter, with or without a FabricNode. */
static inline bool uf_cable_has_adapter(const struct uf_cable *cable)
{
	return !cable->b.at && (cable->b.kind == UF_PEER_HOST || !cable->b.kind);
}

static inline bool uf_cable_ends_at(const struct uf_cable *cable,
				    const struct uf_cabled_switch *device, const char *port)
{
	return (cable->a.at == device && uf_same(cable->a.port, port)) ||
	       (cable->b.at == device && uf_same(cable->b.port, port));
}

/* Some of the switches and cables, by their indexes. A switch takes its cables along. */
struct uf_marks {
	bool *switches, *cables;
};

/* Marks nothing. It may be used only if 'arena' has not failed. */
struct uf_marks uf_marks_new(struct uf_arena *arena, const struct uf_grounds *grounds);
void uf_mark_switch(const struct uf_grounds *grounds, struct uf_marks marks, size_t index);

/* What is no longer known is passed over. */
void uf_mark_scope(const struct uf_grounds *grounds, struct uf_marks marks,
		   const struct uf_scope *scope);

/* "leaf-1 port 7" or "gpu-01 mlx5_0". */
const char *uf_cable_end_words(struct uf_arena *arena, const struct uf_cable_end *end);
