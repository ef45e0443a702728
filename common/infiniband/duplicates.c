/* Findings about GUIDs, LIDs and names that two devices have. The resources would not show them. */
#include "common/base/text.h"
#include "common/infiniband/survey.h"

enum { REPORT_LIMIT = 50 }; /* Of each kind, so that the Fabric has room for all kinds. */

/* A switch, or a port of any other node. */
struct holder {
	const struct uf_device *device;
	const struct uf_ib_port *port;
	uint64_t key; /* What it should have to itself. */
};
struct holders UF_LIST(struct holder);

static const char *label(struct uf_survey *survey, const struct holder *holder)
{
	const struct uf_device *device = holder->device;

	if (!holder->port)
		return uf_or(device->name, device->id);
	return uf_sprintf(&survey->scratch, "\"%s\"", uf_or(device->description, device->id));
}

/* The switch port that it is on. A switch's own port is 0. */
static const char *place(struct uf_survey *survey, const struct holder *holder)
{
	const struct uf_ib_port *port = holder->port;
	const struct uf_ib_port *peer = port ? uf_survey_peer(survey, port) : NULL;
	const struct uf_device *device = holder->device;

	if (peer && survey->devices[peer->node].kind == UF_PEER_SWITCH) {
		device = &survey->devices[peer->node];
		port = peer;
	}
	return uf_sprintf(survey->arena, "%s/%u",
			  device->kind == UF_PEER_SWITCH ? uf_or(device->name, device->id)
							 : device->id,
			  port ? port->number : 0);
}

static int compare_holders(const void *a, const void *b)
{
	const struct holder *x = a, *y = b;

	return UF_ORDER(x->key, y->key) ?: UF_ORDER(x->device->guid, y->device->guid) ?: UF_ORDER(x->port, y->port);
}

/* The planes of an XDR port or switch are one device. */
static bool are_one(const struct holder *a, const struct holder *b)
{
	const struct uf_ib_node *x = a->device->node, *y = b->device->node;

	return x == y || (!a->port && !b->port && x->system_guid &&
			  x->system_guid == y->system_guid && !x->twin && !y->twin);
}

typedef const char *key_speller(struct uf_arena *arena, const struct holder *holder);

static void report_shared(struct uf_survey *survey, struct holders holders, const char *check,
			  key_speller *spell)
{
	size_t reported = 0;

	UF_SORT(holders, compare_holders);
	for (size_t first = 0, end = 0; first < holders.n; first = end) {
		while (end < holders.n && holders.items[end].key == holders.items[first].key)
			end++;
		for (size_t i = first; i < end && reported < REPORT_LIMIT; i++) {
			const struct holder *own = &holders.items[i];
			const struct holder *other = &holders.items[first];

			if (are_one(own, other))
				other = &holders.items[end - 1];
			if (are_one(own, other))
				continue;
			reported++;
			uf_survey_report(
				survey, check, place(survey, own),
				uf_sprintf(survey->arena, "%s has %s, and so has %s on %s.",
					   label(survey, own), spell(&survey->scratch, own),
					   label(survey, other), place(survey, other)));
		}
	}
}

static const char *spell_lid(struct uf_arena *arena, const struct holder *holder)
{
	return uf_sprintf(arena, "LID %u", (unsigned)holder->key);
}

static const char *spell_guid(struct uf_arena *arena, const struct holder *holder)
{
	return uf_sprintf(arena, "GUID %s", uf_guid_text(holder->key).text);
}

static const char *spell_name(struct uf_arena *arena, const struct holder *holder)
{
	return uf_sprintf(arena, "the name %s %s", holder->device->name,
			  holder->device->device_name);
}

static const struct uf_ib_port *first_link(const struct uf_survey *survey,
					   const struct uf_device *device)
{
	struct uf_ib_ports ports = uf_survey_ports(survey, device);

	UF_EACH (port, ports)
		if (device->kind != UF_PEER_SWITCH && port->peer != UF_NO_PEER)
			return port;
	return NULL;
}

/* Calls 'visit' for each switch, and each port with a link of the other nodes. */
static void visit_lids(struct uf_survey *survey, void *context,
		       void (*visit)(struct uf_survey *, void *, struct holder))
{
	for (size_t i = 0; i < survey->subnet->n_nodes; i++) {
		const struct uf_device *device = &survey->devices[i];
		struct uf_ib_ports ports = uf_survey_ports(survey, device);

		if (device->kind == UF_PEER_SWITCH)
			visit(survey, context, (struct holder){ device, NULL, device->node->lid });
		else
			UF_EACH (port, ports)
				if (port->peer != UF_NO_PEER && !port->inactive)
					visit(survey, context,
					      (struct holder){ device, port, port->lid });
	}
}

/* A bit for each LID spares a healthy subnet any list. */
struct lid_count {
	uint8_t once[(UINT16_MAX + 1) / 8], twice[(UINT16_MAX + 1) / 8];
	struct holders holders;
};

static void count_lid(struct uf_survey *survey UF_UNUSED, void *context, struct holder holder)
{
	struct lid_count *count = context;
	uint8_t bit = 1 << holder.key % 8;

	count->twice[holder.key / 8] |= count->once[holder.key / 8] & bit;
	count->once[holder.key / 8] |= bit;
}

/* A port has LID 0 or the permissive LID until a subnet manager has found it. */
static void list_lid(struct uf_survey *survey, void *context, struct holder holder)
{
	struct lid_count *count = context;

	if (holder.key && holder.key < UINT16_MAX &&
	    count->twice[holder.key / 8] & 1 << holder.key % 8)
		UF_APPEND(&survey->scratch, &count->holders, holder);
}

static void find_shared_lids(struct uf_survey *survey)
{
	struct lid_count *count = UF_NEW(&survey->scratch, struct lid_count, 1);

	if (!count)
		return;
	visit_lids(survey, count, count_lid);
	visit_lids(survey, count, list_lid);
	report_shared(survey, count->holders, "duplicate-lid", spell_lid);
}

/* Only a scan that was read for it has any. A twin's ports are not told of as well. */
static void find_shared_guids(struct uf_survey *survey)
{
	const struct uf_subnet *subnet = survey->subnet;
	struct holders holders = { 0 };
	bool has_twins = false;

	for (size_t i = 0; i < subnet->n_nodes; i++)
		has_twins |= subnet->nodes[i].twin;
	for (size_t i = 0; has_twins && i < subnet->n_nodes; i++) {
		const struct uf_device *device = &survey->devices[i];

		UF_APPEND(&survey->scratch, &holders,
			  { device, first_link(survey, device),
			    uf_twin_guid(device->guid, device->node->twin) });
	}
	report_shared(survey, holders, "duplicate-guid", spell_guid);
	holders.n = 0;
	for (const struct uf_ib_port *port = subnet->ports; port < subnet->ports + subnet->n_ports;
	     port++)
		if (port->shares_guid && !subnet->nodes[port->node].twin)
			UF_APPEND(&survey->scratch, &holders,
				  { &survey->devices[port->node], port, port->guid });
	report_shared(survey, holders, "duplicate-guid", spell_guid);
}

/* Such adapters have lost their NIC's name to their GUID. A hook's word on them is enough. */
static void find_shared_names(struct uf_survey *survey)
{
	struct holders holders = { 0 };

	for (size_t i = 0; i < survey->subnet->n_nodes; i++) {
		const struct uf_device *device = &survey->devices[i];
		const struct uf_ib_port *port = first_link(survey, device);

		if (!port || !device->name || !device->device_name || device->claimant ||
		    !uf_after(survey->port_names[port - survey->subnet->ports].nic, "0x"))
			continue;

		const char *name =
			uf_sprintf(&survey->scratch, "%s %s", device->name, device->device_name);

		if (name)
			UF_APPEND(&survey->scratch, &holders,
				  { device, port, uf_text_digest(name) });
	}
	report_shared(survey, holders, "duplicate-name", spell_name);
}

void uf_survey_find_duplicates(struct uf_survey *survey)
{
	if (survey->input->skip_ports)
		return;
	find_shared_guids(survey);
	find_shared_lids(survey);
	find_shared_names(survey);
}
