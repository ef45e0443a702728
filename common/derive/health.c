#include "common/derive/health.h"

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/schemas.h"

#define RECENT_FLAP_MS (15 * UF_MINUTE)
#define LONGEST_HOLD_MS (5 * UF_MINUTE)

/* A message has at most so many parts, so that its size is bounded. */
enum { MOST_REMARKS = 5 };

/* Worst last. */
enum nic_fault { FINE, NO_NEIGHBOR, UNHEARD, LINK_DOWN };

struct remarks {
	struct uf_arena *arena;
	struct uf_strings parts;
};

static const char *join_some(struct uf_arena *arena, struct uf_strings parts, const char *separator)
{
	struct uf_strings shown = { .items = parts.items, .n = MIN(parts.n, MOST_REMARKS) };
	const char *text = parts.n ? uf_strings_join(arena, shown, separator) : NULL;

	if (!text || shown.n == parts.n)
		return text;
	return uf_sprintf(arena, "%s%sand %zu more", text, separator, parts.n - shown.n);
}

#define REMARK(remarks, ...)                                \
	uf_strings_add((remarks)->arena, &(remarks)->parts, \
		       uf_sprintf((remarks)->arena, __VA_ARGS__))

static const char *switch_of(const struct uf_nic *nic)
{
	const struct uf_neighbor *neighbor = &nic->neighbor;

	return uf_is_factory_system_name(neighbor->hostname) ? neighbor->switch_id
							     : neighbor->hostname;
}

static const char *port_of(const struct uf_nic *nic)
{
	return uf_or(nic->neighbor.port, "?");
}

static bool was_ever_linked(const struct uf_nic *nic)
{
	return nic->state == UF_UP || nic->neighbor.switch_id;
}

/* 'needed' says that the host cannot do without the NIC, although it has never had a neighbour. */
static enum nic_fault check_nic(const struct uf_nic *nic, const char *role, bool needed,
				struct remarks *remarks)
{
	const char *name = uf_or(nic->name, "?");

	if (nic->neighbor.switch_id) {
		if (nic->state == UF_UP)
			return FINE;
		REMARK(remarks, "%s%s is down: check %s port %s", role, name, switch_of(nic),
		       port_of(nic));
		return LINK_DOWN;
	}
	if (nic->state == UF_UP && !uf_nic_is_discovering(nic)) {
		REMARK(remarks, "%s%s has a link, but no switch is heard on it", role, name);
		return NO_NEIGHBOR;
	}
	if (!needed)
		return FINE;
	if (nic->state == UF_UP) {
		REMARK(remarks, "%s%s is waiting to hear its switch", role, name);
		return UNHEARD;
	}
	REMARK(remarks, "%s%s has never had a link", role, name);
	return LINK_DOWN;
}

/* A NIC that never had a link is unused, unless its peers in the group have one or the host has no
 * other. One that is starting to be used is no fault in a host that was placed without it. */
static enum nic_fault check_nics(struct uf_nics nics, const char *role, bool essential,
				 const struct uf_placement *placement, struct remarks *remarks)
{
	enum nic_fault worst = FINE;
	bool any_used = false;

	UF_EACH (nic, nics)
		any_used |= was_ever_linked(nic);
	UF_EACH (nic, nics) {
		bool needed = uf_strings_have(placement->expected, nic->name) ||
			      (essential && !any_used) ||
			      (nic->state == UF_UP && !(essential && placement->group));
		enum nic_fault fault = check_nic(nic, role, needed, remarks);

		worst = MAX(worst, fault);
	}
	return worst;
}

static const char *check_cabling(const struct uf_hearing *hearing, struct remarks *remarks)
{
	const struct uf_placement *placement = hearing->placement;

	if (placement->standing != UF_MISSING_RAIL && placement->standing != UF_MISCABLED)
		return NULL;
	UF_EACH (nic, hearing->facts->compute)
		if (nic->neighbor.switch_id && uf_strings_have(placement->strays, nic->name))
			REMARK(remarks, "%s is on %s port %s, outside its group", nic->name,
			       switch_of(nic), port_of(nic));
	if (placement->missing.n)
		REMARK(remarks, "no cable to %s",
		       uf_or(join_some(remarks->arena, placement->missing, ", "), ""));
	return placement->standing == UF_MISCABLED ? "Miscabled" : "MissingRail";
}

/* Storage NICs count toward Ready only on a host that has no others. */
static struct uf_condition judge_ready(struct uf_arena *arena, const struct uf_hearing *hearing,
				       bool *rdma_healthy)
{
	static const char *const reasons[] = { NULL, "NoNeighbor", UF_DISCOVERING, "LinkDown" };
	const struct uf_host_facts *facts = hearing->facts;
	struct remarks remarks = { .arena = arena };

	if (!facts->compute.n && !facts->storage.n)
		return (struct uf_condition){ UF_READY, UF_FALSE, "NoNics",
					      "it has no RDMA NIC that the filters select", 0 };

	enum nic_fault compute = check_nics(facts->compute, "", true, hearing->placement, &remarks);
	const char *reason = reasons[compute];
	const char *cabling = compute == UNHEARD ? NULL : check_cabling(hearing, &remarks);
	enum nic_fault storage = check_nics(facts->storage, "storage NIC ", !facts->compute.n,
					    hearing->placement, &remarks);

	reason = facts->compute.n ? uf_or(reason, cabling) : reasons[storage];
	*rdma_healthy = compute == FINE && storage == FINE;
	if (hearing->maintenance)
		return (struct uf_condition){ UF_READY, UF_FALSE, UF_IN_MAINTENANCE,
					      hearing->maintenance, 0 };
	if (!reason && hearing->alarm_complaint)
		return (struct uf_condition){ UF_READY, UF_FALSE, UF_ALARMED,
					      hearing->alarm_complaint, 0 };
	return (struct uf_condition){ UF_READY, uf_truth(!reason), uf_or(reason, "Healthy"),
				      join_some(arena, remarks.parts, "; "), 0 };
}

static void note_silent(struct uf_nics nics, struct remarks *remarks)
{
	UF_EACH (nic, nics)
		if (nic->state == UF_UP && nic->lldp == UF_LLDP_SILENT && nic->neighbor.switch_id)
			REMARK(remarks, "%s no longer hears %s port %s", uf_or(nic->name, "?"),
			       switch_of(nic), port_of(nic));
}

static struct uf_condition stale(const char *reason, const char *message)
{
	return (struct uf_condition){ UF_STALE, UF_TRUE, reason, message, 0 };
}

static struct uf_condition judge_stale(struct uf_arena *arena, const struct uf_hearing *hearing)
{
	struct remarks silent = { .arena = arena };

	if (uf_same(hearing->silent_source, UF_ETHERNET))
		return stale(UF_SOURCE_SILENT, UF_HOOK_IS_SILENT);
	if (hearing->silent_source)
		return stale(UF_SOURCE_SILENT,
			     uf_sprintf(arena, "nothing is publishing the fabric %s",
					hearing->silent_source));
	UF_EACH (source, hearing->facts->sources)
		if (source->problem)
			return stale(UF_LLDPD_IS_UNREADABLE, source->problem);
	note_silent(hearing->facts->compute, &silent);
	note_silent(hearing->facts->storage, &silent);
	if (silent.parts.n)
		return stale("NeighborSilent", join_some(arena, silent.parts, "; "));
	return (struct uf_condition){ UF_STALE, UF_FALSE, "Current", NULL, 0 };
}

/* The conditions that are absent from most hosts. Those with no reason do not apply. */
static void add_rare_conditions(struct uf_arena *arena, struct uf_conditions *conditions,
				const struct uf_hearing *hearing)
{
	struct uf_condition rare[] = {
		{ UF_NODE_LINKED, UF_FALSE, hearing->link.reason, hearing->link.message, 0 },
		{ UF_CEPH_DEVICES_DIFFER, UF_TRUE, hearing->ceph_complaint ? "NamesDiffer" : NULL,
		  hearing->ceph_complaint, 0 },
		{ UF_NAME_CLASH, UF_TRUE, NULL, NULL, 0 },
	};
	struct uf_condition *clash = &rare[UF_COUNT(rare) - 1];

	if (hearing->link.clashes) {
		clash->reason = "NamedLikeNode";
		clash->message = "this storage host has the name of a Node, and does not speak for "
				 "it: give its hook another nodeName";
	} else if (hearing->has_namesake) {
		clash->reason = "StorageHostWaiting";
		clash->message = "a storage host has this name too, and is not published: give its "
				 "hook another nodeName";
	}
	for (size_t i = 0; i < UF_COUNT(rare); i++)
		if (rare[i].reason)
			uf_condition_add(arena, conditions, rare[i], hearing->before->conditions,
					 hearing->now_ms);
}

static int64_t hold_time(int64_t delay_ms, int64_t flaps)
{
	int64_t longest_ms = MAX(delay_ms, LONGEST_HOLD_MS);

	for (; flaps > 1 && delay_ms && delay_ms < longest_ms; flaps--)
		delay_ms *= 2;
	return MIN(delay_ms, longest_ms);
}

/* A flap is counted when the label is taken, so a reboot is one however often its links bounce.
 * A maintenance is none, but the label still waits after it, while the routes return. */
static struct uf_hold_down hold_down(const struct uf_hearing *hearing, enum uf_labelling now)
{
	struct uf_hold_down hold = hearing->before->hold_down;
	bool was_ready = uf_condition_holds(hearing->before->conditions, UF_READY);

	if (now == UF_LABELS_NONE)
		return (struct uf_hold_down){ 0 };
	if (now != UF_LABELS_HEALTHY) {
		bool recent = hearing->now_ms - hold.last_flap_ms < RECENT_FLAP_MS;

		if (hearing->maintenance && !hold.withdrawn) {
			hold.withdrawn = true;
			hold.flaps = recent ? hold.flaps : 0;
		} else if (now == UF_LABELS_UNHEALTHY && was_ready && hearing->before->group &&
			   !hold.withdrawn) {
			hold = (struct uf_hold_down){ .withdrawn = true,
						      .flaps = recent ? hold.flaps + 1 : 1,
						      .last_flap_ms = hearing->now_ms };
		}
		hold.until_ms = 0;
	} else if (hold.withdrawn) {
		int64_t latest_ms =
			hearing->now_ms + hold_time(hearing->restore_delay_ms, hold.flaps);

		/* A stored time may come from another machine's clock. */
		hold.until_ms = hold.until_ms ? MIN(hold.until_ms, latest_ms) : latest_ms;
		if (hearing->now_ms >= hold.until_ms) {
			hold.withdrawn = false;
			hold.until_ms = 0;
		}
	}
	return hold;
}

enum uf_labelling uf_labelling(const struct uf_host_facts *facts,
			       const struct uf_host_verdict *verdict)
{
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	if (!facts->compute.n)
		return UF_LABELS_NONE;
	if (verdict->hold_down.withdrawn)
		return UF_LABELS_UNHEALTHY;
	if (!ready || uf_same(ready->reason, UF_DISCOVERING))
		return UF_LABELS_UNKNOWN;
	return ready->status == UF_TRUE && verdict->group ? UF_LABELS_HEALTHY : UF_LABELS_UNHEALTHY;
}

struct uf_host_verdict uf_judge(struct uf_arena *arena, const struct uf_hearing *hearing)
{
	const struct uf_group *group = hearing->placement->group;
	struct uf_conditions before = hearing->before->conditions;
	struct uf_arena scratch = { 0 };
	struct uf_host_verdict verdict = {
		.node_name = hearing->link.node,
		.group = group ? group->meta.name : NULL,
		.tiers = hearing->placement->tiers,
		.total_nics = hearing->facts->compute.n + hearing->facts->storage.n,
		.scale_up = { .healthy = hearing->clique, .domain = hearing->clique },
	};

	uf_condition_add(&scratch, &verdict.conditions,
			 judge_ready(&scratch, hearing, &verdict.rdma_healthy), before,
			 hearing->now_ms);
	uf_condition_add(&scratch, &verdict.conditions, judge_stale(&scratch, hearing), before,
			 hearing->now_ms);
	add_rare_conditions(&scratch, &verdict.conditions, hearing);
	verdict.hold_down = hold_down(hearing, uf_labelling(hearing->facts, &verdict));

	uf_adopt(arena, &uf_host_verdict_schema, &verdict);
	arena->failed |= scratch.failed;
	uf_arena_free(&scratch);
	return verdict;
}

const char *uf_host_fault(const struct uf_host_verdict *verdict)
{
	const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

	if (!ready)
		return "Unknown";
	if (ready->status != UF_TRUE)
		return uf_or(ready->reason, "Unknown");
	return verdict->hold_down.withdrawn ? "Recovering" : NULL;
}

const char *uf_switch_fault(const struct uf_switch_status *status)
{
	const struct uf_condition *connected = uf_condition_find(status->conditions, UF_CONNECTED);

	if (!connected)
		return "Unknown";
	return connected->status == UF_TRUE ? NULL : uf_or(connected->reason, "Unknown");
}
