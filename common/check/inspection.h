/* One fabric while it is checked, and the checks. Private to this folder.
 *
 * Checks return no error. A failed allocation shows in the arena, and no further check runs. */
#pragma once

#include "common/base/text.h"
#include "common/check/check.h"

/* The parallel cables from one switch to another. */
struct uf_bundle {
	struct uf_box *far;
	size_t cables;
};
struct uf_bundles UF_LIST(struct uf_bundle);

/* A switch, with its cables sorted out. The lists hold those that are down too, and no loop-back.
 * Those of which the switch is end A are in the order of its ports. */
struct uf_box {
	const struct uf_cabled_switch *device;
	struct uf_cables adapters;	  /* To hosts, be they named or not. */
	struct uf_cables up, down;	  /* To the next tier above, and below. */
	struct uf_bundles uppers, lowers; /* The same, by the index of the far switch. */
	size_t across;			  /* Cables to any other switch. */
	bool aggregates;		  /* It has an aggregation node. */
	bool dead;
	bool followed; /* It lives, and tells of all its ports. */
};
struct uf_boxes UF_LIST(struct uf_box);
struct uf_box_refs UF_LIST(struct uf_box *);

struct uf_inspection {
	struct uf_arena *arena;
	const struct uf_check_input *input;
	struct uf_flaws *flaws;
	const char *check; /* The one that is running. */

	const char *fabric;
	const struct uf_fabric *resource; /* NULL on Ethernet. */
	bool ethernet;
	struct uf_boxes boxes;
	struct uf_cables cables;
	struct uf_box *all; /* Of every fabric, by index. */
};

/* Returns a box for each switch of 'cabling', by index, or NULL if memory ran out. */
struct uf_box *uf_boxes_build(struct uf_arena *arena, const struct uf_cabling *cabling);

static inline struct uf_box *uf_box_at(const struct uf_inspection *inspection,
				       const struct uf_cable_end *end)
{
	return end->at ? &inspection->all[end->at->index] : NULL;
}

/* Returns the cable in a port that leads to a host or upwards, or NULL. */
const struct uf_cable *uf_box_cable(const struct uf_box *box, const char *port);

/* Returns the FabricNode at the far end of 'cable', or NULL. */
const struct uf_host *uf_cable_host(const struct uf_inspection *inspection,
				    const struct uf_cable *cable);

static inline struct uf_end uf_end_on(const struct uf_cabled_switch *device, const char *port)
{
	return (struct uf_end){ device->name, device->id, port };
}

static inline const char *uf_plural(size_t count, const char *one, const char *more)
{
	return count == 1 ? one : more;
}

/* Adds a flaw of the running check, unless it names another, and of this fabric. Its severity is
 * UF_WARNING unless it is set. */
void uf_flaw_add(struct uf_inspection *inspection, struct uf_flaw flaw);
#define UF_FLAW(inspection, ...) uf_flaw_add(inspection, (struct uf_flaw){ __VA_ARGS__ })
#define UF_ON_CABLE(cable) .at = uf_end_of(&(cable)->a), .peer = uf_end_of(&(cable)->b)
#define UF_UNCHECKED(inspection, why) \
	UF_FLAW(inspection, .severity = UF_INFO, .unknown = true, .message = (why))

/* A cable that is plugged into the wrong switch. */
struct uf_stray {
	const struct uf_cable *cable;
	const struct uf_cable_end *plug; /* The end to move. */
	const struct uf_cabled_switch *wanted;
	const char *wanted_port; /* May be NULL. */
	const char *message, *remedy;
};
struct uf_strays UF_LIST(struct uf_stray);

/* Adds a flaw for each, which says which cables to swap or where to move it. */
void uf_strays_report(struct uf_inspection *inspection, struct uf_strays strays, const char *check,
		      const char *title);

typedef void uf_checker(struct uf_inspection *inspection);
uf_checker uf_check_coverage, uf_check_down, uf_check_loopbacks, uf_check_hosts_on_spines,
	uf_check_stray_cables, uf_check_rates, uf_check_uplinks, uf_check_oversubscription,
	uf_check_rails, uf_check_unnamed_adapters, uf_check_unnamed_switches, uf_check_duplicates,
	uf_check_firmware, uf_check_errors, uf_check_engine, uf_check_fallback, uf_check_standby;
