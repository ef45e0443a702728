#include "common/isolation/detour.h"

#include <string.h>

#include "common/base/text.h"
#include "common/isolation/turns.h"

struct planner {
	struct uf_arena *arena; /* For the result. */
	struct uf_mesh mesh;
	struct uf_column before, after;
	struct uf_turns turns;
	uint32_t *loads; /* By exit: how many targets are routed through it. */
	bool may_move;
	struct uf_detour detour;
};

bool uf_detour_suits(const char *engine)
{
	return uf_same(engine, "minhop") || uf_same(engine, "updn") || uf_same(engine, "ftree");
}

static struct uf_node_label switch_label(const struct uf_mesh *mesh, uint32_t at)
{
	return uf_mesh_label(mesh, mesh->switches.items[at].node);
}

/* Once the parts are unplugged, the manager must still find every adapter that stays. */
static int check_manager(struct uf_arena *scratch, const struct uf_mesh *mesh, struct uf_error *err)
{
	if (mesh->manager == UF_NO_SWITCH)
		return 0;
	if (mesh->manager_drained)
		return uf_fail(err, -EPERM,
			       "it would cut the subnet manager's own path, at %s: hand over to a "
			       "standby elsewhere first",
			       switch_label(mesh, mesh->manager).text);

	bool *found = UF_NEW(scratch, bool, mesh->switches.n);
	uint32_t *queue = UF_NEW(scratch, uint32_t, mesh->switches.n);
	size_t n = 0;

	if (!found || !queue)
		return uf_no_memory(err);
	queue[n++] = mesh->manager;
	found[mesh->manager] = true;
	for (size_t i = 0; i < n; i++) {
		for (unsigned port = 1; port < mesh->switches.items[queue[i]].n_exits; port++) {
			const struct uf_exit *exit = uf_mesh_exit(mesh, queue[i], port);

			if (exit && !exit->drained && !found[exit->to] &&
			    !mesh->switches.items[exit->to].drained) {
				found[exit->to] = true;
				queue[n++] = exit->to;
			}
		}
	}
	for (uint32_t at = 0; at < mesh->switches.n; at++)
		if (mesh->switches.items[at].kept && !found[at])
			return uf_fail(err, -EPERM,
				       "it would cut the hosts on %s, such as %s, off from the "
				       "subnet manager at %s",
				       switch_label(mesh, at).text,
				       uf_mesh_label(mesh, mesh->switches.items[at].example).text,
				       switch_label(mesh, mesh->manager).text);
	return 0;
}

static void count_loads(struct planner *planner)
{
	const struct uf_mesh *mesh = &planner->mesh;

	UF_EACH (at, mesh->switches) {
		UF_EACH (target, mesh->targets) {
			unsigned port = uf_lft_port(&mesh->routed->tables[at->node], target->lid);

			if (port < at->n_exits)
				planner->loads[at->first_exit + port]++;
		}
	}
}

/* Returns the best port that gives a clear route and leads nearer the target, or 0. */
static uint8_t choose_port(const struct planner *planner, uint32_t at)
{
	const struct uf_mesh *mesh = &planner->mesh;
	const struct uf_column *column = &planner->after;
	const uint32_t *loads = planner->loads + mesh->switches.items[at].first_exit;
	uint64_t least = UINT64_MAX;
	uint8_t best = 0;

	for (unsigned port = 1; port < mesh->switches.items[at].n_exits; port++) {
		const struct uf_exit *exit = uf_mesh_exit(mesh, at, port);

		if (!exit || exit->penalty == UF_UNHEALTHY ||
		    column->steps[exit->to].hops >= column->steps[at].hops ||
		    !uf_column_is_clear(column, mesh, exit))
			continue;

		uint64_t cost = (uint64_t)exit->penalty << 32 | loads[port];

		if (cost < least) {
			least = cost;
			best = port;
		}
	}
	return best;
}

/* Nearest first, so that a route leaves its old path as late as it can. */
static void move_routes(struct planner *planner)
{
	const struct uf_mesh *mesh = &planner->mesh;
	const struct uf_column *before = &planner->before;
	struct uf_column *after = &planner->after;

	after->target = before->target;
	memcpy(after->steps, before->steps, mesh->switches.n * sizeof(*after->steps));
	for (size_t place = 0; place < before->n_reaching; place++) {
		uint32_t at = before->order[place];
		const struct uf_mesh_switch *from = &mesh->switches.items[at];
		struct uf_step *step = &after->steps[at];

		if (step->clear)
			continue;
		step->clear = uf_column_is_clear(after, mesh,
						 &mesh->exits.items[from->first_exit + step->port]);
		if (step->clear || (from->drained && !from->adapters))
			continue;

		uint8_t port = choose_port(planner, at);

		if (!port)
			continue;
		planner->loads[from->first_exit + step->port]--;
		planner->loads[from->first_exit + port]++;
		step->port = port;
		step->clear = true;
		UF_APPEND(planner->arena, &planner->detour.moves,
			  { from->node, after->target->lid, port });
	}
	uf_column_trace(after, mesh);
}

static int refuse(const struct planner *planner, uint32_t at, struct uf_error *err)
{
	const struct uf_mesh *mesh = &planner->mesh;
	const struct uf_target *target = planner->before.target;
	const struct uf_mesh_switch *from = &mesh->switches.items[at];

	if (!planner->may_move)
		return uf_fail(
			err, -EPERM,
			"routes cannot be moved under the engine %s, only under minhop, updn "
			"and ftree",
			uf_or(mesh->routed->engine, "in use"));
	if (!target->port || !from->kept)
		return uf_fail(err, -EPERM,
			       "it would cut the subnet manager's own path: %s has no other route "
			       "between %s, where that runs, and %s. Hand over to a standby on a "
			       "host first",
			       mesh->routed->engine, switch_label(mesh, mesh->manager).text,
			       switch_label(mesh, target->port ? target->home : at).text);
	return uf_fail(err, -EPERM,
		       "%s on %s has no other path of the same length to %s on %s: restore a link "
		       "between them, or drain one of these switches too",
		       uf_mesh_label(mesh, from->example).text, switch_label(mesh, at).text,
		       uf_mesh_label(mesh, target->node).text,
		       switch_label(mesh, target->home).text);
}

/* A manager on a switch may need a longer way round, which only minhop finds once the part is
 * unplugged. Until then its queries keep their route. */
static int check_routes(struct planner *planner, const struct uf_column *after,
			struct uf_error *err)
{
	const struct uf_mesh *mesh = &planner->mesh;
	const struct uf_column *before = &planner->before;
	const struct uf_target *target = before->target;
	bool manager_counts = mesh->manager_on_switch && !uf_same(mesh->routed->engine, "minhop");

	if (!target->kept || !(target->port || manager_counts))
		return 0;
	for (size_t place = 0; place < before->n_reaching; place++) {
		uint32_t at = before->order[place];
		uint32_t sources = mesh->switches.items[at].kept;

		if ((sources || (manager_counts && at == mesh->manager)) && !after->steps[at].clear)
			return refuse(planner, at, err);
		if (!target->port || !target->is_base)
			continue;
		planner->detour.pairs += sources - (at == target->home);
		planner->detour.moved += before->steps[at].clear ? 0 : sources;
	}
	return 0;
}

static bool is_all_clear(const struct uf_column *column)
{
	for (size_t place = 0; place < column->n_reaching; place++)
		if (!column->steps[column->order[place]].clear)
			return false;
	return true;
}

/* minhop makes no promise about credit loops, and may have made some itself. */
static bool had_credit_loop(struct planner *planner)
{
	const struct uf_mesh *mesh = &planner->mesh;

	UF_EACH (target, mesh->targets) {
		uf_column_read(&planner->before, mesh, mesh->routed->tables, target);
		uf_turns_add(&planner->turns, &planner->before);
	}
	return uf_turns_take_loop(&planner->turns);
}

static int plan(struct planner *planner, struct uf_error *err)
{
	const struct uf_mesh *mesh = &planner->mesh;

	count_loads(planner);
	UF_EACH (target, mesh->targets) {
		const struct uf_column *result = &planner->before;

		uf_column_read(&planner->before, mesh, mesh->routed->tables, target);
		if (planner->may_move && !is_all_clear(result)) {
			move_routes(planner);
			result = &planner->after;
		}

		int rc = check_routes(planner, result, err);

		if (rc < 0)
			return rc;
		uf_turns_add(&planner->turns, result);
	}
	if (planner->arena->failed)
		return uf_no_memory(err);
	if (planner->detour.moves.n && uf_turns_take_loop(&planner->turns) &&
	    !had_credit_loop(planner))
		return uf_fail(err, -EPERM,
			       "the other paths would close a credit loop, which can stop the "
			       "fabric: drain less at once");
	planner->detour.adapters = mesh->left;
	return 0;
}

int uf_detour_plan(struct uf_arena *arena, const struct uf_routed *routed, struct uf_parts parts,
		   struct uf_detour *detour, struct uf_error *err)
{
	struct uf_arena scratch = { 0 };
	struct planner planner = { arena, .may_move = uf_detour_suits(routed->engine) };
	const struct uf_mesh *mesh = &planner.mesh;

	if (!uf_mesh_build(&scratch, routed, parts, &planner.mesh)) {
		planner.before = uf_column_new(&scratch, mesh);
		planner.after = uf_column_new(&scratch, mesh);
		planner.turns = uf_turns_new(&scratch, mesh);
		planner.loads = UF_NEW(&scratch, uint32_t, mesh->exits.n);
	}

	int rc = scratch.failed ? uf_no_memory(err)
				: check_manager(&scratch, mesh, err) ?: plan(&planner, err);

	if (!rc)
		*detour = planner.detour;
	uf_arena_free(&scratch);
	return rc;
}
