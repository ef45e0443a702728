#include "common/ethernet/neighbor.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"

static bool is_mac(const char *text)
{
	if (!text || strlen(text) != strlen("00:00:00:00:00:00"))
		return false;
	for (size_t i = 0; text[i]; i++)
		if (i % 3 == 2 ? text[i] != ':' : !isxdigit((unsigned char)text[i]))
			return false;
	return true;
}

static bool is_number(const char *text)
{
	return !text[strspn(text, "0123456789")];
}

static const char *normal_id(struct uf_arena *arena, const char *id)
{
	return is_mac(id) ? uf_lower(uf_strdup(arena, id)) : id;
}

static bool is_own(const struct uf_heard *heard, struct uf_strings own_ids)
{
	UF_EACH (id, own_ids)
		if (!strcasecmp(*id, heard->chassis_id) ||
		    (is_mac(heard->port_id) && !strcasecmp(*id, heard->port_id)))
			return true;
	return false;
}

/* How much it looks like a switch. A NIC's firmware gives no name and no capabilities, and gets 0.
 * Forwarding is not required, since some switches announce none. */
static int rank(const struct uf_heard *heard)
{
	return 4 * heard->forwards + 2 * (heard->system_name != NULL) +
	       (!heard->system_name && heard->has_capabilities);
}

/* The best first. After a quick move lldpd lists the old switch too, until its TTL runs out. */
static int compare_candidates(const void *a, const void *b)
{
	const struct uf_heard *x = a, *y = b;
	int order = UF_ORDER(rank(y), rank(x)) ?: UF_ORDER(y->changed_s, x->changed_s);

	order = order ?: uf_text_compare(x->chassis_id, y->chassis_id);
	return order ?: uf_text_compare_natural(x->port_id, y->port_id);
}

/* IPv4 if there is one, and a link-local address only if there is no other. */
static const char *management_address(struct uf_strings addresses)
{
	UF_EACH (address, addresses)
		if (!strchr(*address, ':'))
			return *address;
	UF_EACH (address, addresses)
		if (!uf_after(*address, "fe80:"))
			return *address;
	return addresses.n ? addresses.items[0] : NULL;
}

static struct uf_neighbor describe(const struct uf_heard *heard)
{
	bool opaque_port = !heard->port_id || is_mac(heard->port_id) || is_number(heard->port_id);

	return (struct uf_neighbor){
		.hostname = heard->system_name,
		.mac = is_mac(heard->chassis_id) ? heard->chassis_id : NULL,
		.mgmt_ip = management_address(heard->management_addresses),
		.port = opaque_port ? uf_or(heard->port_description, heard->port_id)
				    : heard->port_id,
		.description = heard->system_description,
		.switch_id = heard->chassis_id,
	};
}

/* Returns a finding if the best of the sorted 'candidates' is in doubt, and else all zero. */
static struct uf_finding doubt(struct uf_arena *arena, struct uf_heard_list candidates)
{
	const struct uf_heard *best = candidates.items;

	if (!rank(best))
		return (struct uf_finding){
			.check = "nameless-neighbor",
			.severity = UF_INFO,
			.message = uf_sprintf(arena,
					      "%s has no name and no capabilities, like a NIC's "
					      "firmware, and is not taken for the switch",
					      best->chassis_id),
		};
	UF_EACH (rival, candidates) {
		bool tie = rival->changed_s == best->changed_s;

		if (rank(rival) == rank(best) && !uf_same(rival->chassis_id, best->chassis_id))
			return (struct uf_finding){
				.check = "several-switches",
				.severity = tie ? UF_WARNING : UF_INFO,
				.message = uf_sprintf(
					arena,
					"hears both %s (%s) and %s (%s); the first is used, %s",
					uf_or(best->system_name, "no name"), best->chassis_id,
					uf_or(rival->system_name, "no name"), rival->chassis_id,
					tie ? "for its lower ID" : "since it is newer"),
			};
	}
	return (struct uf_finding){ 0 };
}

struct uf_neighbor uf_neighbor_choose(struct uf_arena *arena, const char *nic,
				      struct uf_heard_list heard, struct uf_strings own_ids,
				      struct uf_findings *findings)
{
	struct uf_heard_list candidates = { 0 };

	if (heard.n > UF_NEIGHBOR_LIMIT) {
		UF_APPEND(arena, findings,
			  { .check = "too-many-neighbors",
			    .subject = nic,
			    .severity = UF_WARNING,
			    .message = uf_sprintf(
				    arena, "hears more than %d LLDP neighbours; none is used",
				    UF_NEIGHBOR_LIMIT) });
		return (struct uf_neighbor){ 0 };
	}
	UF_EACH (entry, heard)
		if (entry->ttl_s > 0 && entry->chassis_id && !is_own(entry, own_ids))
			UF_APPEND(arena, &candidates, *entry);
	UF_EACH (candidate, candidates) {
		candidate->chassis_id = normal_id(arena, candidate->chassis_id);
		candidate->port_id = normal_id(arena, candidate->port_id);
	}
	if (!candidates.n || arena->failed)
		return (struct uf_neighbor){ 0 };
	UF_SORT(candidates, compare_candidates);

	struct uf_finding finding = doubt(arena, candidates);

	finding.subject = nic;
	if (finding.check)
		UF_APPEND(arena, findings, finding);
	return rank(candidates.items) ? describe(candidates.items) : (struct uf_neighbor){ 0 };
}

const struct uf_listed_port *uf_listing_find(const struct uf_listing *listing,
					     const char *interface)
{
	UF_EACH (port, listing->ports)
		if (uf_same(port->name, interface))
			return port;
	return NULL;
}

struct uf_heard_list uf_listing_heard(const struct uf_listing *listing, const char *interface)
{
	const struct uf_listed_port *port = uf_listing_find(listing, interface);

	return port ? port->heard : (struct uf_heard_list){ 0 };
}
