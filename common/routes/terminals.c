#include "common/routes/terminals.h"

#include <strings.h>

#include "common/base/text.h"

const char *uf_cable_port_guid(const struct uf_cable *cable)
{
	const struct uf_switch *endpoint = cable->a.at ? cable->a.at->endpoint : NULL;

	if (!endpoint || cable->b.at || uf_same(cable->fabric, UF_ETHERNET))
		return NULL;
	UF_EACH (port, endpoint->status.ports)
		if (uf_same(port->name, cable->a.port))
			return uf_after(port->peer.port_id, "0x") ? port->peer.port_id
								  : port->peer.id;
	return NULL;
}

static struct uf_terminal cabled_terminal(const struct uf_cable *cable)
{
	return (struct uf_terminal){ .fabric = cable->fabric,
				     .end = uf_end_of(&cable->b),
				     .guid = uf_cable_port_guid(cable),
				     .at = cable->a.at,
				     .cable = cable };
}

static void add_nic(struct uf_arena *arena, struct uf_terminals *terminals, struct uf_cables cables,
		    const struct uf_host *host, const struct uf_nic *nic, bool storage)
{
	struct uf_terminal terminal = { .fabric = uf_or(nic->fabric, UF_ETHERNET),
					.end = { host->meta.name, .port = nic->name } };

	UF_EACH (cable, cables)
		if (uf_same((*cable)->b.port, nic->name) &&
		    uf_same((*cable)->fabric, terminal.fabric) &&
		    (!terminal.cable || (*cable)->state == UF_UP))
			terminal = cabled_terminal(*cable);
	terminal.guid = uf_same(terminal.fabric, UF_ETHERNET) ? NULL : nic->guid;
	terminal.storage = storage;
	UF_APPEND(arena, terminals, terminal);
}

struct uf_terminals uf_host_terminals(struct uf_arena *arena, const struct uf_cabling *cabling,
				      const struct uf_host *host)
{
	struct uf_terminals terminals = { 0 };
	struct uf_cables cables = { 0 };

	UF_EACH (cable, cabling->cables)
		if (!(*cable)->b.at && uf_same((*cable)->b.device, host->meta.name))
			UF_APPEND(arena, &cables, *cable);
	UF_EACH (nic, host->facts.compute)
		add_nic(arena, &terminals, cables, host, nic, false);
	UF_EACH (nic, host->facts.storage)
		add_nic(arena, &terminals, cables, host, nic, true);
	return terminals;
}

static bool is_called(const char *text, const char *name, const char *guid)
{
	return text && (!strcasecmp(text, name) || (guid && uf_same(text, guid)));
}

struct uf_terminals uf_device_terminals(struct uf_arena *arena, const struct uf_cabling *cabling,
					const char *name)
{
	struct uf_terminals terminals = { 0 };
	uint64_t number;
	const char *guid =
		uf_guid_parse(name, &number) ? uf_strdup(arena, uf_guid_text(number).text) : NULL;

	UF_EACH (each, cabling->switches) {
		const struct uf_cabled_switch *device = *each;

		if (uf_cabled_switch_is(device, name))
			UF_APPEND(
				arena, &terminals,
				{ .fabric = device->fabric,
				  .end = { device->name, .id = device->id },
				  .guid = uf_same(device->fabric, UF_ETHERNET) ? NULL : device->id,
				  .at = device });
	}
	if (terminals.n)
		return terminals;
	/* One adapter's port may have the GUID of the next adapter itself. */
	UF_EACH (cable, cabling->cables)
		if (guid && uf_same(uf_cable_port_guid(*cable), guid))
			UF_APPEND(arena, &terminals, cabled_terminal(*cable));
	if (terminals.n)
		return terminals;
	UF_EACH (cable, cabling->cables)
		if (!(*cable)->b.at && (is_called((*cable)->b.device, name, NULL) ||
					is_called((*cable)->b.id, name, guid)))
			UF_APPEND(arena, &terminals, cabled_terminal(*cable));
	return terminals;
}

static size_t count_on(struct uf_terminals terminals, const char *fabric)
{
	size_t n = 0;

	UF_EACH (terminal, terminals)
		n += uf_same(terminal->fabric, fabric);
	return n;
}

/* 0 if the two cannot be a pair. */
static unsigned affinity(const struct uf_terminal *a, const struct uf_terminal *b,
			 struct uf_terminal_pairs pairs)
{
	bool same_port = uf_same(a->end.port, b->end.port), single = true;

	if (!uf_same(a->fabric, b->fabric) || (same_port && uf_same(a->end.device, b->end.device)))
		return 0;
	UF_EACH (pair, pairs)
		single &= pair->from != b && pair->to != b;
	return 1 + single + 2 * (a->at && a->at == b->at) + 4 * same_port +
	       8 * (a->storage == b->storage);
}

static const struct uf_terminal *partner_of(const struct uf_terminal *terminal,
					    struct uf_terminals others,
					    struct uf_terminal_pairs pairs)
{
	const struct uf_terminal *best = NULL;
	unsigned most = 0;

	UF_EACH (other, others) {
		unsigned score = affinity(terminal, other, pairs);

		if (score > most) {
			best = other;
			most = score;
		}
	}
	return best;
}

struct uf_terminal_pairs uf_pair_terminals(struct uf_arena *arena, struct uf_terminals from,
					   struct uf_terminals to)
{
	struct uf_terminal_pairs pairs = { 0 };

	UF_EACH (each, from) {
		const struct uf_terminal *partner = partner_of(each, to, pairs);

		if (partner && count_on(from, each->fabric) <= count_on(to, each->fabric))
			UF_APPEND(arena, &pairs, { each, partner });
	}
	UF_EACH (each, to) {
		const struct uf_terminal *partner = partner_of(each, from, pairs);

		if (partner && count_on(from, each->fabric) > count_on(to, each->fabric))
			UF_APPEND(arena, &pairs, { partner, each });
	}
	return pairs;
}
