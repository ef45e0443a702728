#include "contrib/cli/host/here.h"

#include "common/host/machine.h"
#include "common/machine/hearing.h"
#include "contrib/cli/host/neighbors.h"

int uf_here_read(struct uf_cli *cli, struct uf_machine *machine)
{
	return uf_machine_read(cli->config, machine, &cli->err) < 0 ? UF_EXIT_UNREACHABLE : 0;
}

int uf_here_listen(const struct uf_cli *cli, struct uf_machine *machine)
{
	struct uf_listing listing = { 0 };
	struct uf_error err;
	int rc = uf_neighbors_list(cli->config->lldpd.socket, uf_machine_nic_names(machine),
				   &listing, &err);

	uf_machine_hear(machine, &listing, rc < 0 ? err.text : NULL);
	uf_arena_free(&listing.arena);
	if (rc == -ENOENT || rc == -ECONNRESET || rc == -EPIPE)
		return -ECONNREFUSED;
	return machine->arena.failed ? -ENOMEM : rc;
}
