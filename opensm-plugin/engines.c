#include "opensm-plugin/engines.h"

#include <stdlib.h>

#include "common/isolation/detour.h"
#include "opensm-plugin/osm.h"

/* What an engine's function returns, or is taken to if it has none, to get minhop's instead. */
enum { USE_DEFAULT = 1 };

/* The context of a hooked engine. OpenSM frees it along with that. */
struct wrapper {
	struct osm_routing_engine inner, minhop;
	uf_tables_hook *hook;
	void *context;
};

static int build_matrices(void *context)
{
	const struct osm_routing_engine *inner = &((struct wrapper *)context)->inner;

	return inner->build_lid_matrices ? inner->build_lid_matrices(inner->context) : USE_DEFAULT;
}

static int build_tables(void *context)
{
	const struct wrapper *wrapper = context;
	const struct osm_routing_engine *inner = &wrapper->inner, *minhop = &wrapper->minhop;
	int rc = inner->ucast_build_fwd_tables ? inner->ucast_build_fwd_tables(inner->context)
					       : USE_DEFAULT;

	if (rc > 0)
		rc = minhop->ucast_build_fwd_tables(minhop->context);
	if (!rc)
		wrapper->hook(wrapper->context, inner->name);
	return rc;
}

static void destroy(void *context)
{
	struct wrapper *wrapper = context;

	if (wrapper->inner.destroy)
		wrapper->inner.destroy(wrapper->inner.context);
	free(wrapper);
}

static bool is_hooked(const struct osm_routing_engine *engine)
{
	return engine->destroy == destroy;
}

/* Any further function would be given our context. */
static bool is_plain(const struct osm_routing_engine *engine)
{
	return !engine->ucast_dump_tables && !engine->update_sl2vl && !engine->update_vlarb &&
	       !engine->path_sl && !engine->mcast_build_stree;
}

static void wrap(struct osm_routing_engine *engine, const struct wrapper *model)
{
	if (is_hooked(engine) || !uf_detour_suits(engine->name) || !is_plain(engine))
		return;

	struct wrapper *wrapper = malloc(sizeof(*wrapper));

	if (!wrapper)
		return;
	*wrapper = *model;
	wrapper->inner = *engine;
	engine->context = wrapper;
	engine->build_lid_matrices = build_matrices;
	engine->ucast_build_fwd_tables = build_tables;
	engine->destroy = destroy;
}

void uf_engines_hook(struct osm_opensm *osm, uf_tables_hook *hook, void *context)
{
	struct osm_routing_engine *minhop = osm->default_routing_engine;

	if (!minhop)
		return;

	struct wrapper model = {
		.minhop = is_hooked(minhop) ? ((struct wrapper *)minhop->context)->inner : *minhop,
		.hook = hook,
		.context = context,
	};

	if (!model.minhop.ucast_build_fwd_tables)
		return;
	/* Path queries read the engine in use. */
	cl_plock_excl_acquire(&osm->lock);
	wrap(minhop, &model);
	for (struct osm_routing_engine *engine = osm->routing_engine_list; engine;
	     engine = engine->next)
		wrap(engine, &model);
	cl_plock_release(&osm->lock);
}
