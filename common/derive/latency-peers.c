#include "common/derive/latency-peers.h"

#include <string.h>

#include "common/base/text.h"
#include "common/derive/latency-offer.h"

/* How far along its ring a host looks. */
enum { REACH = 12 };

struct door {
	const struct uf_latency_address *offered;
	struct uf_ip_prefix prefix;
};
struct doors UF_LIST(struct door);

struct seat {
	const struct uf_host *host;
	uint64_t digest;
	struct doors doors; /* Never empty. */
	struct uf_latency_peers *peers;
	int asks, answers; /* In the ring at hand. */
};
struct seats UF_LIST(struct seat);

bool uf_latency_takes_part(const struct uf_host *host)
{
	return host && host->latency_probe.port > 0 && host->latency_probe.port <= UINT16_MAX &&
	       uf_source_find(&host->facts, UF_ETHERNET);
}

/* Choosing the two ends */

static int compare_networks(const struct door *a, const struct door *b)
{
	return uf_text_compare(a->offered->fabric, b->offered->fabric)
		       ?: UF_ORDER(a->offered->storage, b->offered->storage)
		       ?: UF_ORDER(a->prefix.family, b->prefix.family);
}

enum fit { NO_WAY, ROUTED, SAME_RAIL, SAME_SUBNET, SAME_SUBNET_AND_RAIL };

static enum fit fit_of(const struct door *from, const struct door *to)
{
	bool same_rail = uf_same(from->offered->device, to->offered->device);

	if (compare_networks(from, to) ||
	    !memcmp(from->prefix.bytes, to->prefix.bytes, sizeof(to->prefix.bytes)))
		return NO_WAY;
	if (uf_ip_prefixes_agree(&from->prefix, &to->prefix,
				 MAX(from->prefix.bits, to->prefix.bits)))
		return same_rail ? SAME_SUBNET_AND_RAIL : SAME_SUBNET;
	/* RDMA does not cross a router of IPoIB. */
	if (!uf_same(from->offered->fabric, UF_ETHERNET))
		return NO_WAY;
	return same_rail ? SAME_RAIL : ROUTED;
}

static const char *bare(struct uf_arena *arena, const struct door *door)
{
	return uf_strndup(arena, door->offered->address, strcspn(door->offered->address, "/"));
}

/* Compute NICs are what a group is about, so they go first. Each pair of hosts starts at another
 * address, which spreads the probes over the rails. */
static bool introduce(struct uf_arena *arena, struct seat *asker, const struct seat *peer,
		      bool same_group)
{
	size_t start = (asker->digest ^ peer->digest >> 1) % asker->doors.n;
	const struct door *source = NULL, *target = NULL;
	enum fit best = NO_WAY;

	for (size_t i = 0; i < asker->doors.n; i++) {
		const struct door *from = &asker->doors.items[(start + i) % asker->doors.n];

		if (from->offered->storage != asker->doors.items->offered->storage)
			continue;
		UF_EACH (to, peer->doors) {
			enum fit fit = fit_of(from, to);

			if (fit > best) {
				best = fit;
				source = from;
				target = to;
			}
		}
	}
	if (source)
		UF_APPEND(arena, asker->peers,
			  { uf_strdup(arena, peer->host->meta.name), bare(arena, target),
			    peer->host->latency_probe.port, bare(arena, source),
			    uf_strdup(arena, source->offered->device), same_group });
	return source;
}

/* Rings */

static bool share_group(const struct seat *a, const struct seat *b)
{
	return a->host->verdict.group && uf_same(a->host->verdict.group, b->host->verdict.group);
}

/* Nearer neighbours go first. At one distance no two hosts want the same peer, so it does not
 * matter where the ring begins. */
static void link_ring(struct uf_arena *arena, struct seat *ring, size_t n, bool same_group)
{
	for (size_t i = 0; i < n; i++)
		ring[i].asks = ring[i].answers = 0;
	for (size_t distance = 1; distance <= REACH && distance < n; distance++) {
		for (size_t i = 0; i < n; i++) {
			struct seat *asker = &ring[i], *peer = &ring[(i + distance) % n];

			if (asker->asks < UF_LATENCY_PEERS_EACH &&
			    peer->answers < UF_LATENCY_MOST_ASKERS &&
			    share_group(asker, peer) == same_group &&
			    introduce(arena, asker, peer, same_group)) {
				asker->asks++;
				peer->answers++;
			}
		}
	}
}

static int by_network(const void *a, const void *b)
{
	const struct seat *x = a, *y = b;

	return compare_networks(x->doors.items, y->doors.items);
}

static int by_group(const void *a, const void *b)
{
	const struct seat *x = a, *y = b;

	return by_network(x, y) ?: uf_text_compare(x->host->verdict.group, y->host->verdict.group);
}

static int by_digest(const struct seat *a, const struct seat *b)
{
	return UF_ORDER(a->digest, b->digest) ?: uf_meta_compare(a->host, b->host);
}

static int in_rings_of_networks(const void *a, const void *b)
{
	return by_network(a, b) ?: by_digest(a, b);
}

static int in_rings_of_groups(const void *a, const void *b)
{
	return by_group(a, b) ?: by_digest(a, b);
}

static void link_rings(struct uf_arena *arena, struct seats seats, bool same_group)
{
	uf_compare *apart = same_group ? by_group : by_network;

	UF_SORT(seats, same_group ? in_rings_of_groups : in_rings_of_networks);
	for (size_t first = 0, end = 1; end <= seats.n; end++) {
		if (end < seats.n && !apart(&seats.items[first], &seats.items[end]))
			continue;
		link_ring(arena, &seats.items[first], end - first, same_group);
		first = end;
	}
}

/* Any host may have written these. */
static struct doors doors_of(struct uf_arena *arena, const struct uf_host *host)
{
	struct doors doors = { 0 };
	struct uf_ip_prefix prefix;

	UF_EACH (offered, host->latency_probe.addresses)
		if (doors.n < UF_LATENCY_MOST_ADDRESSES &&
		    uf_latency_address_parse(offered->address, &prefix))
			UF_APPEND(arena, &doors, { offered, prefix });
	return doors;
}

struct uf_latency_peers *uf_latency_choose(struct uf_arena *arena, struct uf_host_refs hosts)
{
	struct uf_latency_peers *peers = UF_NEW(arena, struct uf_latency_peers, hosts.n);
	struct uf_arena scratch = { 0 };
	struct seats seats = { 0 };

	for (size_t i = 0; peers && i < hosts.n; i++) {
		const struct uf_host *host = hosts.items[i];
		struct doors doors = { 0 };

		if (uf_latency_takes_part(host))
			doors = doors_of(&scratch, host);
		if (doors.n)
			UF_APPEND(&scratch, &seats,
				  { host, uf_text_digest(host->meta.name), doors,
				    .peers = &peers[i] });
	}
	link_rings(arena, seats, true);
	link_rings(arena, seats, false);
	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	return peers;
}
