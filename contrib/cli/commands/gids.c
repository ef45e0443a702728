#include "common/base/log.h"
#include "common/base/text.h"
#include "contrib/cli/host/here.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

static const struct uf_column columns[] = {
	{ "DEVICE", false },  { "PORT", false },
	{ "INDEX", false },   { "TYPE", false },
	{ "ADDRESS", false }, { "INTERFACE", false },
	{ "GID", false },     { "LINK", true },
	{ "STATE", true },    { 0 },
};

static const char *link_layer(const struct uf_rdma_port *port)
{
	return port->ethernet ? "Ethernet" : "InfiniBand";
}

static void add_row(struct uf_table *table, const struct uf_rdma_port *port,
		    const struct uf_gid *gid)
{
	uf_table_add(table, port->device);
	uf_table_add_number(table, port->number);
	uf_table_add(table, gid->gid ? uf_sprintf(table->arena, "%d", gid->index) : NULL);
	uf_table_add(table, gid->type);
	uf_table_add(table, gid->address);
	uf_table_add(table, gid->interface);
	uf_table_add(table, gid->gid);
	uf_table_add(table, link_layer(port));
	uf_table_add(table, port->state);
}

static int print_table(struct uf_cli *cli, struct uf_rdma_ports ports)
{
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (port, ports) {
		UF_EACH (gid, port->gids)
			add_row(&table, port, gid);
		if (!port->gids.n)
			add_row(&table, port,
				&(struct uf_gid){ .type = port->ethernet ? NULL : "InfiniBand" });
	}
	if (ports.n || cli->format == UF_CSV)
		uf_table_print(&table, cli->format);
	return 0;
}

static bool add_gids(cJSON *port, struct uf_gids gids)
{
	cJSON *list = cJSON_AddArrayToObject(port, "gids");

	if (!list)
		return false;
	UF_EACH (gid, gids) {
		cJSON *json = cJSON_CreateObject();

		if (!cJSON_AddItemToArray(list, json) ||
		    !cJSON_AddNumberToObject(json, "index", gid->index) ||
		    !uf_document_add_text(json, "type", gid->type) ||
		    !uf_document_add_text(json, "address", gid->address) ||
		    !uf_document_add_text(json, "interface", gid->interface) ||
		    !uf_document_add_text(json, "gid", gid->gid))
			return false;
	}
	return true;
}

static cJSON *encode(const void *ports, size_t index)
{
	const struct uf_rdma_port *port = (const struct uf_rdma_port *)ports + index;
	cJSON *json = cJSON_CreateObject();

	if (uf_document_add_text(json, "device", port->device) &&
	    cJSON_AddNumberToObject(json, "port", port->number) &&
	    uf_document_add_text(json, "linkLayer", link_layer(port)) &&
	    uf_document_add_text(json, "state", port->state) &&
	    (!(port->gids_read || port->gids.n) || add_gids(json, port->gids)))
		return json;
	cJSON_Delete(json);
	return NULL;
}

static int print(struct uf_cli *cli, struct uf_rdma_ports ports)
{
	struct uf_strings unread = { 0 };

	UF_EACH (port, ports)
		if (!port->gids_read)
			uf_strings_add(
				&cli->arena, &unread,
				uf_sprintf(&cli->arena, "%s:%d", port->device, port->number));
	if (unread.n)
		uf_log(UF_LOG_WARNING, "cannot read the GID table of %s",
		       uf_some_of(&cli->arena, unread));
	if (!ports.n)
		uf_log(UF_LOG_INFO, "This host has no RDMA device.");
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "ports", ports.n, encode, ports.items);
	return print_table(cli, ports);
}

static int run(struct uf_cli *cli)
{
	struct uf_machine machine = { 0 };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "gids takes no arguments");

	int status = uf_here_read(cli, &machine) ?: print(cli, machine.ports);

	uf_arena_free(&machine.arena);
	return status;
}

const struct uf_command uf_gids_command = {
	.name = "gids",
	.summary = "List the GID tables of this host's RDMA ports",
	.usage = "gids\n",
	.help = "Each slot that is in use has a row, and so has a port with none. An index is\n"
		"only a slot: it may change when an address is added again, or the host boots.\n",
	.examples = "# Which index has my address, in RoCE v2?\n"
		    "gids\n"
		    "# With each port's link layer and state\n"
		    "gids -o wide\n",
	.run = run,
};
