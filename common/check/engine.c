/* Which of OpenSM's routing engines suits a subnet. */
#include "common/base/abridge.h"
#include "common/check/inspection.h"

enum { ROOTS_SHOWN = 2, MOST_ROOTS = 4096 };

struct shape {
	int64_t depth;
	size_t switches;
	const struct uf_box *best_connected;
	const char *irregularity; /* Why it is no true fat tree, or NULL. */
	bool has_hosts_on_top;
	struct uf_strings roots;
};

static bool has_even_bundles(struct uf_bundles bundles, size_t cables)
{
	UF_EACH (bundle, bundles)
		if (bundle->cables != cables)
			return false;
	return true;
}

/* What ftree asks of a fabric. To it, an aggregation node is a host. */
static const char *irregularity(const struct uf_box *box, const struct uf_box *like)
{
	bool is_leaf = box->device->tier == 1;

	if (!is_leaf && box->adapters.n)
		return "hosts above the leaves";
	if (!is_leaf && box->aggregates)
		return "aggregation nodes above the leaves";
	if (box->across)
		return "cables that do not lead to the next tier";
	if (box->uppers.n != like->uppers.n || box->lowers.n != like->lowers.n ||
	    (like->uppers.n && !has_even_bundles(box->uppers, like->uppers.items->cables)))
		return "switches of one tier that are not cabled alike";
	UF_EACH (cable, box->up)
		if ((*cable)->state != UF_UP)
			return "uplinks that are down";
	return NULL;
}

static struct shape shape_of(struct uf_inspection *inspection)
{
	struct shape shape = { 0 };

	UF_EACH (box, inspection->boxes) {
		if (box->dead)
			continue;
		shape.switches++;
		shape.depth = MAX(shape.depth, box->device->tier);
		if (!shape.best_connected ||
		    box->device->neighbors.n > shape.best_connected->device->neighbors.n)
			shape.best_connected = box;
	}
	for (int64_t tier = 1; tier <= MIN(shape.depth, UINT8_MAX); tier++) {
		const struct uf_box *like = NULL;

		UF_EACH (box, inspection->boxes) {
			if (box->dead || box->device->tier != tier)
				continue;
			like = like ?: box;
			shape.irregularity = shape.irregularity ?: irregularity(box, like);
			if (tier < shape.depth)
				continue;
			shape.has_hosts_on_top |= box->adapters.n > 0;
			uf_strings_add(inspection->arena, &shape.roots, box->device->id);
		}
	}
	return shape;
}

/* For each switch, by its place in the fabric, a bit for each root that it leads up to. */
static uint64_t *roots_above(struct uf_inspection *inspection, int64_t depth, size_t words)
{
	struct uf_boxes boxes = inspection->boxes;
	uint64_t *sets = UF_NEW(inspection->arena, uint64_t, boxes.n * words);
	size_t root = 0;

	for (int64_t tier = depth; sets && tier; tier--)
		UF_EACH (box, boxes) {
			uint64_t *own = sets + (box - boxes.items) * words;

			if (box->dead || box->device->tier != tier)
				continue;
			if (tier == depth) {
				own[root / 64] = UINT64_C(1) << root % 64;
				root++;
			}
			UF_EACH (cable, box->up) {
				size_t far = uf_box_at(inspection, &(*cable)->b) - boxes.items;

				for (size_t i = 0;
				     far < boxes.n && (*cable)->state == UF_UP && i < words; i++)
					own[i] |= sets[far * words + i];
			}
		}
	return sets;
}

static bool meet(const uint64_t *a, const uint64_t *b, size_t words)
{
	for (size_t i = 0; i < words; i++)
		if (a[i] & b[i])
			return true;
	return false;
}

/* A route of updn or ftree goes up and then down, so two leaves need a root in common. */
static const char *caveat(struct uf_inspection *inspection, const struct shape *shape)
{
	size_t words = shape->roots.n / 64 + 1;
	bool judged = shape->depth > 1 && shape->depth <= UINT8_MAX && shape->roots.n <= MOST_ROOTS;
	const uint64_t *sets = judged ? roots_above(inspection, shape->depth, words) : NULL;
	struct UF_LIST(size_t) leaves = { 0 };

	for (size_t i = 0; sets && i < inspection->boxes.n; i++) {
		const struct uf_box *box = &inspection->boxes.items[i];

		if (box->dead || box->device->tier != 1 || !box->adapters.n || !box->up.n)
			continue;
		UF_EACH (other, leaves)
			if (!meet(sets + i * words, sets + *other * words, words))
				return uf_sprintf(inspection->arena,
						  " Mind that %s and %s are under no one root, so "
						  "their hosts may get no route to each other; "
						  "dfsssp or nue would give one.",
						  inspection->boxes.items[*other].device->name,
						  box->device->name);
		UF_APPEND(inspection->arena, &leaves, i);
	}
	return "";
}

static const char *in_use_text(const struct uf_inspection *inspection)
{
	const char *engine = inspection->resource->status.manager.engine;

	return engine ? uf_sprintf(inspection->arena, " OpenSM uses %s.", engine) : "";
}

static void advise(struct uf_inspection *inspection, const struct shape *shape, const char *engine,
		   const char *why)
{
	struct uf_arena *arena = inspection->arena;

	UF_FLAW(inspection, .severity = UF_INFO, .roots = shape->roots,
		.title = uf_sprintf(arena, "The routing engine that suits is %s", engine),
		.message = uf_sprintf(arena, "%s Its %s %s.%s%s", why,
				      uf_plural(shape->roots.n, "root is", "roots are"),
				      uf_abridge(arena, shape->roots, ROOTS_SHOWN, shape->roots.n),
				      in_use_text(inspection), caveat(inspection, shape)),
		.remedy = uf_sprintf(
			arena,
			"In opensm.conf: routing_engine %s%s, and a root_guid_file from "
			"'unifabric check --root-guids'.",
			uf_same(engine, "ftree") ? "ftree,updn" : engine,
			shape->has_hosts_on_top && shape->roots.n > 1 ? ", connect_roots TRUE"
								      : ""));
}

void uf_check_engine(struct uf_inspection *inspection)
{
	if (!inspection->resource)
		return;

	struct uf_arena *arena = inspection->arena;
	struct shape shape = shape_of(inspection);

	if (!shape.best_connected || (!shape.depth && shape.switches > 2))
		return;
	if (shape.switches <= 2) {
		UF_FLAW(inspection, .severity = UF_INFO,
			.title = "The routing engine that suits is minhop",
			.message =
				uf_sprintf(arena, "With %s, no route can deadlock.%s",
					   uf_plural(shape.switches, "one switch", "two switches"),
					   in_use_text(inspection)));
	} else if (shape.depth == 1) {
		shape.roots = (struct uf_strings){ 0 };
		uf_strings_add(arena, &shape.roots, shape.best_connected->device->id);
		advise(inspection, &shape, "updn",
		       "No switch is above the others, so it is no tree. Where that leaves links "
		       "idle, try dfsssp, which needs no root but several virtual lanes.");
	} else if (shape.irregularity) {
		advise(inspection, &shape, "updn",
		       uf_sprintf(arena,
				  "It is a tree of depth %d, but no true fat tree: it has %s.",
				  (int)shape.depth, shape.irregularity));
	} else {
		advise(inspection, &shape, "ftree",
		       uf_sprintf(arena, "It is a fat tree of depth %d.", (int)shape.depth));
	}
}
