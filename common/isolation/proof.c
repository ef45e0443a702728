#include "common/isolation/proof.h"

#include <inttypes.h>

#include "common/isolation/mesh.h"

struct fault {
	uint64_t routes;
	uint32_t from, to; /* The switch and the node of an example. */
};

static bool is_in_doubt(const struct uf_mesh *mesh, const struct uf_column *found)
{
	for (size_t at = 0; at < mesh->switches.n; at++)
		if (mesh->switches.items[at].kept && !found->steps[at].clear)
			return true;
	return false;
}

static void count_faults(const struct uf_mesh *mesh, const struct uf_column *meant,
			 const struct uf_column *found, struct fault *lost, struct fault *crossing)
{
	for (size_t place = 0; place < meant->n_reaching; place++) {
		uint32_t at = meant->order[place];
		uint32_t sources = mesh->switches.items[at].kept - (at == meant->target->home);
		struct fault *fault = found->steps[at].hops == UF_UNREACHED ? lost : crossing;

		if (sources && !found->steps[at].clear)
			*fault = (struct fault){ fault->routes + sources, at, meant->target->node };
	}
}

static int tell(const struct uf_mesh *mesh, const struct fault *fault, const char *what,
		struct uf_error *err)
{
	if (!fault->routes)
		return 0;
	return uf_fail(err, -EIO,
		       "by the tables that the switches confirmed, %" PRIu64
		       " of the routes between hosts %s, such as from %s to %s",
		       fault->routes, what,
		       uf_mesh_label(mesh, mesh->switches.items[fault->from].node).text,
		       uf_mesh_label(mesh, fault->to).text);
}

static int trace(struct uf_arena *scratch, const struct uf_mesh *mesh, const struct uf_lft *actual,
		 struct uf_error *err)
{
	struct uf_column meant = uf_column_new(scratch, mesh), found = uf_column_new(scratch, mesh);
	struct fault lost = { 0 }, crossing = { 0 };

	if (scratch->failed)
		return uf_no_memory(err);
	found.needs_active = true;
	UF_EACH (target, mesh->targets) {
		if (!target->kept || !target->port)
			continue;
		uf_column_read(&found, mesh, actual, target);
		if (!is_in_doubt(mesh, &found))
			continue;
		uf_column_read(&meant, mesh, mesh->routed->tables, target);
		count_faults(mesh, &meant, &found, &lost, &crossing);
	}
	return tell(mesh, &lost, "did not arrive", err)
		       ?: tell(mesh, &crossing, "still crossed a drained part", err);
}

int uf_proof_trace(const struct uf_routed *meant, const struct uf_lft *actual,
		   struct uf_parts parts, struct uf_error *err)
{
	struct uf_arena scratch = { 0 };
	struct uf_mesh mesh;
	int rc = uf_mesh_build(&scratch, meant, parts, &mesh) < 0
			 ? uf_no_memory(err)
			 : trace(&scratch, &mesh, actual, err);

	uf_arena_free(&scratch);
	return rc;
}
