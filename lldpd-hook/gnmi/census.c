#include "lldpd-hook/gnmi/census.h"

#include <stdio.h>

#include "lldpd-hook/gnmi/spelling.h"

enum subject {
	LIVE_PORT = 'a', /* A NIC that is up is on this port of this switch. */
	DEAD_PORT,	 /* One that is down, or whose host is Stale, was. */
	LEAF,		 /* A NIC's switch has this ID. */
	ENDPOINT,	 /* A SwitchEndpoint has. */
	NAMED_SWITCH,	 /* One has this ID and this name. */
	NAME,		 /* A switch has this name. */
};

struct claim {
	char key[2 * UF_TEXT_LIMIT + 4];
};

static struct claim claim(enum subject subject, const char *first, const char *second)
{
	struct claim result;

	snprintf(result.key, sizeof(result.key), "%c%s\n%s", subject, uf_or(first, ""),
		 uf_or(second, ""));
	return result;
}

static size_t vouchers(const struct uf_census *census, struct claim what)
{
	const size_t *count = uf_map_get(&census->counts, what.key);

	return count ? *count : 0;
}

/* Returns whether the claim is new or gone. */
static bool count(struct uf_census *census, struct claim what, int change)
{
	size_t *number = uf_map_get(&census->counts, what.key);

	if (number && (*number += change))
		return false;
	census->changed = true;
	if (change < 0)
		free(uf_map_remove(&census->counts, what.key));
	else if ((number = uf_map_make(&census->counts, what.key, sizeof(*number))))
		*number = 1;
	else
		census->failed = true;
	return true;
}

static void count_nics(struct uf_census *census, struct uf_nics nics, bool stale, int change)
{
	UF_EACH (nic, nics) {
		const struct uf_neighbor *leaf = &nic->neighbor;

		if (!leaf->switch_id || !uf_same(nic->fabric, UF_ETHERNET))
			continue;
		count(census, claim(LEAF, leaf->switch_id, NULL), change);
		if (leaf->port)
			count(census,
			      claim(nic->state == UF_UP && !stale ? LIVE_PORT : DEAD_PORT,
				    leaf->switch_id, leaf->port),
			      change);
	}
}

static void count_host(struct uf_census *census, const struct uf_host *host, int change)
{
	bool stale = uf_condition_holds(host->verdict.conditions, UF_STALE);

	count_nics(census, host->facts.compute, stale, change);
	count_nics(census, host->facts.storage, stale, change);
}

/* The new claims go in first, so that those that stay are no change. */
void uf_census_notice_host(struct uf_census *census, const struct uf_host *before,
			   const struct uf_host *after)
{
	if (after)
		count_host(census, after, 1);
	if (before)
		count_host(census, before, -1);
	if (after && !before)
		census->failed |= uf_name_index_add(&census->hosts, after->meta.name) < 0;
	if (before && !after)
		uf_name_index_remove(&census->hosts, before->meta.name);
	census->changed |= !before || !after;
}

void uf_census_count_switch(struct uf_census *census, const char *id, const char *name, int change)
{
	if (!id)
		return;
	count(census, claim(ENDPOINT, id, NULL), change);
	if (name && count(census, claim(NAMED_SWITCH, id, name), change))
		count(census, claim(NAME, name, NULL), change);
}

bool uf_census_name_is_shared(const struct uf_census *census, const char *name)
{
	return vouchers(census, claim(NAME, name, NULL)) > 1;
}

/* SONiC gives hosts the alias of a port. */
static bool is_claimed(const struct uf_census *census, enum subject subject, const char *switch_id,
		       const struct uf_seen_port *port)
{
	return vouchers(census, claim(subject, switch_id, port->name)) ||
	       (port->alias && vouchers(census, claim(subject, switch_id, port->alias)));
}

static bool names_host(const struct uf_census *census, const char *sys_name)
{
	struct uf_arena arena = { 0 };
	const char *name =
		uf_is_factory_system_name(sys_name) ? NULL : uf_object_name(&arena, sys_name);
	const char *match;
	bool fits = name && (uf_name_index_match(&census->hosts, name, &match) ||
			     uf_name_index_match(census->nodes, name, &match));

	uf_arena_free(&arena);
	return fits;
}

/* The surest evidence comes first. A port that a NIC only remembers may have been given to a switch
 * since, and a cable to another switch's management port is no part of the fabric. */
enum uf_peer_kind uf_census_judge(const struct uf_census *census, const char *switch_id,
				  const struct uf_seen_port *port, const struct uf_peer *peer)
{
	enum uf_peer_kind a_switch = uf_is_management_port(peer->port_name) ? 0 : UF_PEER_SWITCH;

	if (vouchers(census, claim(ENDPOINT, peer->id, NULL)))
		return a_switch;
	if (is_claimed(census, LIVE_PORT, switch_id, port) || names_host(census, peer->sys_name))
		return UF_PEER_HOST;
	if (vouchers(census, claim(LEAF, peer->id, NULL)) || port->runs_network_os ||
	    (peer->sys_name && uf_is_named_like_switch_port(peer->port_id)))
		return a_switch;
	if (peer->kind != UF_PEER_SWITCH && is_claimed(census, DEAD_PORT, switch_id, port))
		return UF_PEER_HOST;
	return peer->kind;
}

void uf_census_clear(struct uf_census *census)
{
	uf_map_clear(&census->counts, free);
	uf_name_index_clear(&census->hosts);
}
