#include "opensm-plugin/actor.h"

#include "common/base/timing.h"

/* Orders that could not be copied are not known. */
static void read_orders(struct uf_actor *actor, struct uf_desk *desk)
{
	uint64_t edition;

	uf_arena_free(&actor->arena);

	struct uf_orders orders = uf_desk_orders(desk, &actor->arena, &edition);
	bool failed = actor->arena.failed;

	if (failed || !orders.actions.n) {
		uf_arena_free(&actor->arena);
		orders.drains = (struct uf_maintenances){ 0 };
	}
	actor->orders = failed ? (struct uf_orders){ 0 } : orders;
	if (!failed)
		actor->edition = edition;
}

int64_t uf_actor_run(struct uf_actor *actor, struct uf_scene scene)
{
	bool new_orders = uf_desk_edition(scene.desk) != actor->edition;

	if (new_orders)
		read_orders(actor, scene.desk);
	scene.orders = actor->orders;
	scene.changed = new_orders || scene.subnet != actor->subnet;
	uf_subnet_free(actor->subnet);
	actor->subnet = uf_subnet_share(scene.subnet);

	int64_t namer_ms = uf_namer_run(&actor->namer, &scene);
	int64_t burner_ms = uf_burner_run(&actor->burner, &scene);

	return MIN(namer_ms, burner_ms);
}

void uf_actor_stop(struct uf_actor *actor)
{
	uf_namer_stop(&actor->namer);
	uf_burner_stop(&actor->burner);
	uf_subnet_free(actor->subnet);
	uf_arena_free(&actor->arena);
	*actor = (struct uf_actor){ 0 };
}
