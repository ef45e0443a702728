#include "common/ethernet/memory.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/network.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/ethernet/findings.h"
#include "common/model/schemas.h"

/* A NIC that the filters select. */
struct known_nic {
	struct uf_seen_nic last; /* As it was seen, with the gaps filled from memory. */
	enum uf_nic_role role;
	enum uf_lldp_state lldp;
	bool gone;	/* It is not in sysfs. */
	bool recabled;	/* It hears a switch port that it did not have at the last update. */
	bool expectant; /* Silence is no news yet: it has not heard or given up since 'since_ms'. */
	bool borrowing; /* Some of its addresses or upper interfaces are remembered ones. */
	int64_t since_ms; /* When it began to listen. UF_NEVER: at the next update. */
};
struct known_nics UF_LIST(struct known_nic);

struct uf_host_memory {
	struct uf_arena arena;
	struct known_nics nics;
	struct uf_host_facts facts;
	const char *forgotten;
};

/* An update builds a new memory, which points into the old one and the report until it is done. */
struct update {
	struct uf_host_memory next;
	const struct uf_host_memory *old;
	const struct uf_report *report;
	const struct uf_config *config;
	int64_t now_ms, wake_ms;
};

static const struct known_nic *find_known(struct known_nics nics, const char *name)
{
	UF_EACH (nic, nics)
		if (uf_same(nic->last.name, name))
			return nic;
	return NULL;
}

static bool same_switch_port(const struct uf_neighbor *a, const struct uf_neighbor *b)
{
	return a->switch_id && a->port && uf_same(a->switch_id, b->switch_id) &&
	       uf_same(a->port, b->port);
}

/* Makes 'memory' independent of what it was built from. Returns false if memory ran out. */
static bool adopt_all(struct uf_host_memory *memory)
{
	UF_EACH (nic, memory->nics)
		uf_adopt(&memory->arena, &uf_seen_nic_schema, &nic->last);
	uf_adopt(&memory->arena, &uf_host_facts_schema, &memory->facts);
	memory->forgotten = uf_strdup(&memory->arena, memory->forgotten);
	return !memory->arena.failed;
}

static void recall(struct uf_host_memory *memory, const struct uf_nic *stored,
		   enum uf_nic_role role)
{
	struct uf_arena *arena = &memory->arena;
	struct known_nic nic = {
		.last = { .name = stored->name,
			  .rdma_device = stored->rdma_device,
			  .guid = stored->guid,
			  .bond = stored->bond,
			  .carrier = stored->state == UF_UP,
			  .neighbor = stored->neighbor },
		.role = role,
		.lldp = stored->lldp,
		.expectant = stored->lldp != UF_LLDP_SILENT &&
			     !(stored->lldp == UF_LLDP_UNREADABLE && stored->neighbor.switch_id),
		.borrowing = true,
		.since_ms = UF_NEVER,
	};

	uf_strings_add(arena, &nic.last.interfaces, stored->name);
	uf_strings_add(arena, &nic.last.interfaces, uf_or(stored->bond, NULL));
	uf_strings_add(arena, &nic.last.addresses, uf_or(stored->ipv4, NULL));
	uf_strings_add(arena, &nic.last.addresses, uf_or(stored->ipv6, NULL));
	if (stored->name)
		UF_APPEND(arena, &memory->nics, nic);
}

struct uf_host_memory *uf_host_memory_new(const struct uf_host_facts *stored)
{
	struct uf_host_memory *memory = calloc(1, sizeof(*memory));

	if (!memory || !stored)
		return memory;

	const struct uf_source *source = uf_source_find(stored, UF_ETHERNET);

	memory->forgotten = source ? source->forgotten : NULL;
	memory->facts = uf_host_facts_of(&memory->arena, stored, UF_ETHERNET);
	UF_EACH (nic, memory->facts.compute)
		recall(memory, nic, UF_NIC_COMPUTE);
	UF_EACH (nic, memory->facts.storage)
		recall(memory, nic, UF_NIC_STORAGE);
	if (!adopt_all(memory)) {
		uf_host_memory_free(memory);
		return NULL;
	}
	return memory;
}

void uf_host_memory_free(struct uf_host_memory *memory)
{
	if (memory)
		uf_arena_free(&memory->arena);
	free(memory);
}

/* Whether the time that 'nic' is given to hear its switch still runs. If so, wakes at its end. */
static bool has_time(struct update *u, const struct known_nic *nic)
{
	int64_t end_ms = nic->since_ms + u->config->discovery_ms;

	if (u->now_ms >= end_ms)
		return false;
	u->wake_ms = MIN(u->wake_ms, end_ms);
	return true;
}

/* Network managers take the addresses and VLANs off a link that is down, and are slow to put them
 * back. Filters look at those, and a pulled cable must not turn a storage NIC into a compute NIC.
 * Nor must a DHCP lease that ran out, so an address that decides the role is kept until another
 * takes its place. */
static void borrow_settings(struct update *u, struct known_nic *nic, const struct known_nic *old)
{
	struct uf_strings all =
		uf_addresses_fill(&u->next.arena, nic->last.addresses, old->last.addresses);
	bool lost_uppers = nic->last.interfaces.n <= 1 && old->last.interfaces.n > 1;

	if (all.n == nic->last.addresses.n && !lost_uppers)
		return;
	if (nic->last.carrier && !((old->borrowing || !old->last.carrier) && has_time(u, nic))) {
		struct uf_seen_nic addressed = nic->last;

		addressed.addresses = all;
		if (uf_report_classify(&u->next.arena, u->report, u->config, &addressed) !=
		    uf_report_classify(&u->next.arena, u->report, u->config, &nic->last))
			nic->last.addresses = all;
		return;
	}
	nic->borrowing = true;
	nic->last.addresses = all;
	if (lost_uppers) {
		nic->last.interfaces = old->last.interfaces;
		nic->last.bond = old->last.bond;
	}
}

/* For a NIC with carrier that hears no switch. */
static enum uf_lldp_state judge_silence(struct update *u, struct known_nic *nic)
{
	bool remembers = nic->last.neighbor.switch_id;

	if (u->report->lldpd_problem) {
		/* What is already stale stays so until the switch is heard. */
		nic->expectant &= !remembers;
		return UF_LLDP_UNREADABLE;
	}
	nic->expectant = nic->expectant && has_time(u, nic);
	if (!nic->expectant)
		return UF_LLDP_SILENT;
	return remembers ? UF_LLDP_FINE : UF_LLDP_DISCOVERING;
}

static struct known_nic follow(struct update *u, const struct uf_seen_nic *seen)
{
	static const struct known_nic stranger;
	const struct known_nic *old = find_known(u->old->nics, seen->name) ?: &stranger;
	struct known_nic nic = { .last = *seen, .expectant = true, .since_ms = u->now_ms };

	if (old->last.carrier) {
		nic.expectant = old->expectant;
		/* Time in which lldpd could not be read was not spent listening. */
		if (!(old->expectant && old->lldp == UF_LLDP_UNREADABLE))
			nic.since_ms = MIN(old->since_ms, u->now_ms);
	}
	borrow_settings(u, &nic, old);
	if (seen->carrier && seen->neighbor.switch_id && !u->report->lldpd_problem) {
		nic.expectant = false;
		nic.recabled = !same_switch_port(&seen->neighbor, &old->last.neighbor);
		return nic;
	}
	nic.last.neighbor = old->last.neighbor;
	if (seen->carrier)
		nic.lldp = judge_silence(u, &nic);
	return nic;
}

static void take_present(struct update *u)
{
	UF_EACH (seen, u->report->nics) {
		int64_t wake_ms = u->wake_ms;
		struct known_nic nic = follow(u, seen);

		nic.role = uf_report_classify(&u->next.arena, u->report, u->config, &nic.last);
		if (nic.role == UF_NIC_IGNORED)
			u->wake_ms = wake_ms;
		else
			UF_APPEND(&u->next.arena, &u->next.nics, nic);
	}
}

static void keep_vanished(struct update *u)
{
	UF_EACH (old, u->old->nics) {
		if (uf_report_nic(u->report, old->last.name))
			continue;

		struct known_nic nic = { .last = old->last, .gone = true };

		nic.last.carrier = false;
		nic.role = uf_report_classify(&u->next.arena, u->report, u->config, &nic.last);
		/* A restart loses some of what the storage filter may have matched. */
		if (nic.role == UF_NIC_STORAGE || nic.role == old->role)
			UF_APPEND(&u->next.arena, &u->next.nics, nic);
	}
}

static bool is_replaced(struct known_nics nics, const struct uf_seen_nic *nic)
{
	UF_EACH (other, nics)
		if (other->recabled && same_switch_port(&other->last.neighbor, &nic->neighbor))
			return true;
	return false;
}

static bool is_named(const struct uf_forget *forget, const struct uf_seen_nic *nic)
{
	uint64_t guid;

	UF_EACH (device, forget->devices)
		if (uf_same(*device, nic->name) ||
		    (nic->rdma_device && uf_same(*device, nic->rdma_device)) ||
		    (uf_guid_parse(*device, &guid) && uf_same(uf_guid_text(guid).text, nic->guid)))
			return true;
	return forget->hosts.n > 0;
}

static void let_go(struct update *u, const struct uf_forget *forget)
{
	bool asked = forget && uf_or(forget->request, NULL) &&
		     !uf_same(forget->request, u->old->forgotten);
	struct known_nics *nics = &u->next.nics;
	size_t kept = 0;

	u->next.forgotten = asked ? forget->request : u->old->forgotten;
	UF_EACH (nic, *nics)
		if (!nic->last.carrier &&
		    ((asked && is_named(forget, &nic->last)) || is_replaced(*nics, &nic->last)))
			nic->last.neighbor = (struct uf_neighbor){ 0 };
	UF_EACH (nic, *nics)
		if (!nic->gone || nic->last.neighbor.switch_id)
			nics->items[kept++] = *nic;
	nics->n = kept;
}

static struct uf_nic published(const struct known_nic *nic)
{
	return (struct uf_nic){
		.name = nic->last.name,
		.fabric = UF_ETHERNET,
		.ipv4 = uf_first_address(nic->last.addresses, false),
		.ipv6 = uf_first_address(nic->last.addresses, true),
		.rdma_device = nic->last.rdma_device,
		.guid = nic->last.guid,
		.bond = nic->last.bond,
		.rdma = true,
		.state = nic->last.carrier ? UF_UP : UF_DOWN,
		.lldp = nic->lldp,
		.neighbor = nic->last.neighbor,
	};
}

/* So that a restart writes nothing, the stored modules stand until they have been read. */
static struct uf_adapter with_plugs(const struct update *u, struct uf_adapter adapter)
{
	UF_EACH (old, u->old->facts.adapters)
		if (!u->report->plugs_read && old->port == adapter.port &&
		    uf_same(old->device, adapter.device) &&
		    uf_same(old->node_guid, adapter.node_guid))
			adapter.plugs = old->plugs;
	return adapter;
}

static void write_facts(struct update *u)
{
	struct uf_arena *arena = &u->next.arena;
	struct uf_host_facts *facts = &u->next.facts;

	UF_EACH (nic, u->next.nics)
		UF_APPEND(arena, nic->role == UF_NIC_COMPUTE ? &facts->compute : &facts->storage,
			  published(nic));
	UF_EACH (adapter, u->report->adapters)
		UF_APPEND(arena, &facts->adapters, with_plugs(u, *adapter));
	UF_EACH (finding, u->report->findings)
		if (find_known(u->next.nics, finding->subject) ||
		    !uf_report_nic(u->report, finding->subject))
			UF_APPEND(arena, &facts->findings, *finding);
	uf_checkup_publish(arena, facts, u->report, &u->old->facts);
	UF_EACH (finding, facts->findings)
		finding->source = UF_ETHERNET;
	UF_APPEND(arena, &facts->sources,
		  { .name = UF_ETHERNET,
		    .problem = u->report->lldpd_problem,
		    .forgotten = u->next.forgotten,
		    .storage_host = u->config->in_storage_node });
}

int uf_host_memory_update(struct uf_host_memory *memory, const struct uf_report *report,
			  const struct uf_config *config, const struct uf_forget *forget,
			  int64_t now_ms, int64_t *wake_ms)
{
	struct update u = { .old = memory,
			    .report = report,
			    .config = config,
			    .now_ms = now_ms,
			    .wake_ms = UF_NEVER };

	take_present(&u);
	keep_vanished(&u);
	let_go(&u, forget);
	write_facts(&u);
	if (!adopt_all(&u.next)) {
		uf_arena_free(&u.next.arena);
		return -ENOMEM;
	}
	uf_host_facts_sort(&u.next.facts);
	uf_arena_free(&memory->arena);
	*memory = u.next;
	*wake_ms = u.wake_ms;
	return 0;
}

const struct uf_host_facts *uf_host_memory_facts(const struct uf_host_memory *memory)
{
	return &memory->facts;
}
