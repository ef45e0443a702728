/* Follows the routes to one target through a mesh. */
#include "common/isolation/mesh.h"

struct uf_column uf_column_new(struct uf_arena *arena, const struct uf_mesh *mesh)
{
	return (struct uf_column){ .steps = UF_NEW(arena, struct uf_step, mesh->switches.n),
				   .order = UF_NEW(arena, uint32_t, mesh->switches.n) };
}

void uf_column_read(struct uf_column *column, const struct uf_mesh *mesh,
		    const struct uf_lft *tables, const struct uf_target *target)
{
	column->target = target;
	for (size_t i = 0; i < mesh->switches.n; i++)
		column->steps[i].port =
			uf_lft_port(&tables[mesh->switches.items[i].node], target->lid);
	uf_column_trace(column, mesh);
}

static void admit(struct uf_column *column, size_t place, uint8_t hops, bool clear)
{
	uint32_t at = column->order[place];

	column->order[place] = column->order[column->n_reaching];
	column->order[column->n_reaching++] = at;
	column->steps[at].hops = hops;
	column->steps[at].clear = clear;
}

/* It works outwards from the target, so a switch on a loop is never admitted. */
void uf_column_trace(struct uf_column *column, const struct uf_mesh *mesh)
{
	uint32_t home = column->target->home;
	struct uf_step *steps = column->steps;
	size_t known = 0;

	column->n_reaching = 0;
	for (uint32_t at = 0; at < mesh->switches.n; at++) {
		steps[at] = (struct uf_step){ steps[at].port, UF_UNREACHED, false };
		column->order[at] = at;
	}
	if (steps[home].port == column->target->port)
		admit(column, home, 0, true);
	for (uint8_t hops = 1; hops < UF_UNREACHED && column->n_reaching > known; hops++) {
		known = column->n_reaching;
		for (size_t place = known; place < mesh->switches.n; place++) {
			uint32_t at = column->order[place];
			const struct uf_exit *exit = uf_mesh_exit(mesh, at, steps[at].port);

			if (exit && steps[exit->to].hops == hops - 1 &&
			    !(exit->inactive && column->needs_active))
				admit(column, place, hops, uf_column_is_clear(column, mesh, exit));
		}
	}
}
