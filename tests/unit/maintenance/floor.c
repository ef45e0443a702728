#include "tests/unit/maintenance/floor.h"

#define WORDS(...) uf_sprintf(&floor->arena, __VA_ARGS__)

static void add_switch(struct floor *floor, const char *name, int64_t tier)
{
	struct uf_switch device = {
		.meta.name = WORDS("endpoint-%s", name),
		.status = { name, WORDS("id-%s", name), .fabric = floor->fabric },
		.verdict.tier = tier,
	};

	UF_APPEND(&floor->arena, &device.status.conditions, { UF_CONNECTED, .status = UF_TRUE });
	UF_APPEND(&floor->arena, &floor->stored.switches, device);
}

struct uf_switch *floor_switch(struct floor *floor, const char *name)
{
	UF_EACH (device, floor->stored.switches)
		if (uf_same(device->status.name, name))
			return device;
	fail_msg("no switch %s", name);
	abort();
}

struct uf_host *floor_host(struct floor *floor, int number)
{
	return &floor->stored.hosts.items[number - 1];
}

static void add_trunk_end(struct floor *floor, const char *near, int port, const char *far,
			  int far_port)
{
	UF_APPEND(&floor->arena, &floor_switch(floor, near)->status.ports,
		  { WORDS("%d", port), .state = UF_UP,
		    .peer = { WORDS("%d", far_port), NULL, far, WORDS("id-%s", far),
			      UF_PEER_SWITCH } });
}

static void add_host(struct floor *floor, int leaf, int port)
{
	const char *name = WORDS("h%02d", 2 * (leaf - 1) + port), *device = WORDS("leaf-%d", leaf);
	struct uf_host host = { .meta.name = name, .verdict.node_name = name };

	UF_APPEND(&floor->arena, &host.facts.compute,
		  { "nic", floor->fabric, .state = UF_UP,
		    .neighbor = { device, .port = WORDS("%d", port),
				  .switch_id = WORDS("id-%s", device) } });
	UF_APPEND(&floor->arena, &host.verdict.conditions, { UF_STALE, .status = UF_FALSE });
	uf_strings_add(&floor->arena, &host.verdict.tiers, WORDS("group-%d", leaf));
	uf_strings_add(&floor->arena, &host.verdict.tiers, "pod");
	UF_APPEND(&floor->arena, &floor->stored.hosts, host);
	UF_APPEND(&floor->arena, &floor_switch(floor, device)->status.ports,
		  { WORDS("%d", port), .state = UF_UP,
		    .peer = { "nic", NULL, name, WORDS("id-%s", name), UF_PEER_HOST } });
}

void floor_lay(struct floor *floor, const char *fabric, int leaves, int spines)
{
	uf_arena_free(&floor->arena);
	*floor = (struct floor){ .fabric = fabric, .wall_ms = 1000000 };
	for (size_t i = 0; i < UF_COUNT(floor->pods); i++)
		floor->pods[i].state = UF_PODS_NONE;
	for (int spine = 1; spine <= spines; spine++)
		add_switch(floor, WORDS("spine-%d", spine), 2);
	for (int leaf = 1; leaf <= leaves; leaf++) {
		const char *name = WORDS("leaf-%d", leaf);

		add_switch(floor, name, 1);
		add_host(floor, leaf, 1);
		add_host(floor, leaf, 2);
		for (int spine = 1; spine <= spines; spine++) {
			add_trunk_end(floor, name, 10 + spine, WORDS("spine-%d", spine), leaf);
			add_trunk_end(floor, WORDS("spine-%d", spine), leaf, name, 10 + spine);
		}
	}
}

void floor_pull(struct floor *floor, int leaf, int spine)
{
	floor_switch(floor, WORDS("leaf-%d", leaf))->status.ports.items[1 + spine].state = UF_DOWN;
	floor_switch(floor, WORDS("spine-%d", spine))->status.ports.items[leaf - 1].state = UF_DOWN;
}

struct uf_maintenance *floor_add(struct floor *floor, struct uf_maintenance_spec spec)
{
	const char *name = WORDS("m%zu", floor->all.n + 1);

	UF_APPEND(&floor->arena, &floor->all,
		  { { name, name, "1", .created_ms = (int64_t)floor->all.n }, .spec = spec });
	return &floor->all.items[floor->all.n - 1];
}

static struct uf_pods look(void *context, const char *node)
{
	return ((struct floor *)context)->pods[strtol(node + 1, NULL, 10)];
}

void floor_decide(struct floor *floor)
{
	struct uf_grounds grounds = uf_grounds_build(&floor->arena, &floor->stored, floor->groups);
	const struct uf_course course = { &grounds, false, floor->has_slurm,
					  look,	    floor, floor->wall_ms };
	struct uf_maintenances again = { 0 };

	uf_course_decide(&floor->arena, &course, floor->all);
	UF_EACH (each, floor->all) {
		each->meta.resource_version = WORDS("%s1", each->meta.resource_version);
		UF_APPEND(&floor->arena, &again, *each);
	}
	uf_course_decide(&floor->arena, &course, again);
	require(!floor->arena.failed);
	for (size_t i = 0; i < again.n; i++)
		if (!uf_equal(&uf_maintenance_status_schema, &floor->all.items[i].status,
			      &again.items[i].status))
			fail_msg("\"%s\" becomes \"%s\"", floor->all.items[i].status.message,
				 again.items[i].status.message);
	uf_grounds_clear(&grounds);
}

void floor_answer(struct floor *floor, struct uf_maintenance *drain, enum uf_isolation_state state)
{
	drain->answers.fabrics = (struct uf_isolations){ 0 };
	UF_APPEND(&floor->arena, &drain->answers.fabrics,
		  { floor->fabric, drain->status.request, state, "so it is" });
	floor_decide(floor);
}

const char *floor_scope(struct floor *floor, const struct uf_maintenance *drain)
{
	struct uf_strings words = { 0 };

	UF_EACH (piece, drain->status.scope.switches)
		uf_strings_add(&floor->arena, &words, piece->at.device);
	UF_EACH (piece, drain->status.scope.links)
		uf_strings_add(&floor->arena, &words,
			       WORDS("%s:%s", piece->at.device, piece->at.port));
	uf_strings_add(&floor->arena, &words, "|");
	UF_EACH (host, drain->status.hosts)
		uf_strings_add(&floor->arena, &words, *host);
	return uf_strings_join(&floor->arena, words, " ");
}
