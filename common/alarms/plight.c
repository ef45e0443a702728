/* Whether a device is down, out of sight or in maintenance. */

#include "common/alarms/wires.h"
#include "common/base/text.h"
#include "common/derive/health.h"
#include "common/model/alarm.h"

static const struct uf_fabric *find_fabric(const struct uf_roster *roster, const char *name)
{
	const struct uf_witness *witness = uf_roster_find(roster, UF_WITNESS_FABRIC, name);

	return witness ? witness->fabric : NULL;
}

bool uf_fabric_is_maintained(const struct uf_roster *roster, const char *name)
{
	const struct uf_fabric *fabric = find_fabric(roster, name);

	return fabric && uf_has_maintenance_annotation(&fabric->meta);
}

/* After a partial scan, links that go down are still published. */
static bool fabric_is_blind(const struct uf_roster *roster, const char *name)
{
	const struct uf_fabric *fabric = find_fabric(roster, name);

	if (!fabric)
		return false;

	const struct uf_condition *held = uf_condition_find(fabric->status.conditions, UF_HELD);

	return uf_condition_holds(fabric->status.conditions, UF_STALE) ||
	       (held && held->status == UF_TRUE && !uf_same(held->reason, UF_PARTIAL_SCAN));
}

static enum uf_staleness host_staleness(const struct uf_host *host)
{
	const struct uf_condition *stale = uf_condition_find(host->verdict.conditions, UF_STALE);

	if (!stale || stale->status != UF_TRUE)
		return UF_CURRENT;
	if (uf_same(stale->reason, UF_SOURCE_SILENT))
		return uf_same(stale->message, UF_HOOK_IS_SILENT) ? UF_HOOK_SILENT : UF_CURRENT;
	return uf_same(stale->reason, UF_LLDPD_IS_UNREADABLE) ? UF_LLDPD_UNREADABLE
							      : UF_NEIGHBOR_SILENT;
}

static enum uf_staleness switch_staleness(const struct uf_roster *roster,
					  const struct uf_switch *device)
{
	const struct uf_condition *connected =
		uf_condition_find(device->status.conditions, UF_CONNECTED);

	if (!uf_is_gnmi_switch(device))
		return UF_CURRENT;
	if (roster->unfollowed)
		return UF_SWITCH_UNFOLLOWED;
	return connected && connected->status != UF_TRUE ? UF_SWITCH_SILENT : UF_CURRENT;
}

enum uf_staleness uf_witness_staleness(const struct uf_roster *roster,
				       const struct uf_witness *witness)
{
	/* What is down has an alarm of its own. */
	if (!witness->object || witness->kind == UF_WITNESS_FABRIC || witness->plight.down ||
	    witness->plight.maintained)
		return UF_CURRENT;
	return witness->kind == UF_WITNESS_HOST ? host_staleness(witness->host)
						: switch_staleness(roster, witness->device);
}

bool uf_witness_is_blind(const struct uf_roster *roster, const struct uf_witness *witness,
			 const char *fabric)
{
	if (!witness->object)
		return true;
	if (!uf_same(uf_or(fabric, UF_ETHERNET), UF_ETHERNET))
		return fabric_is_blind(roster, fabric);
	/* A hook knows of carrier without lldpd. */
	if (witness->kind == UF_WITNESS_HOST)
		return host_staleness(witness->host) == UF_HOOK_SILENT;
	return switch_staleness(roster, witness->device) != UF_CURRENT;
}

const char *uf_witness_fabric(const struct uf_witness *witness)
{
	const struct uf_tie *tie = witness->hearers;
	const char *fabric = NULL;

	if (witness->object)
		fabric = witness->device->status.fabric;
	else if (tie)
		fabric = tie->nic ? tie->nic->fabric : tie->near->device->status.fabric;
	return uf_or(fabric, UF_ETHERNET);
}

const char *uf_witness_name(const struct uf_witness *witness)
{
	const char *name = NULL;

	if (witness->kind != UF_WITNESS_SWITCH)
		return witness->key;
	if (witness->object)
		return uf_or(witness->device->status.name, witness->key);
	for (const struct uf_tie *tie = witness->hearers; tie; tie = tie->next) {
		const char *heard =
			tie->nic ? tie->nic->neighbor.hostname : tie->port->peer.sys_name;

		if ((!name || uf_text_compare(heard, name) < 0) &&
		    !uf_is_factory_system_name(heard))
			name = heard;
	}
	return name ?: witness->key;
}

/* Nothing tells that an Ethernet switch has died but its neighbours, of which it takes two. One
 * that itself tells of a link that is down is alive. */
static struct uf_plight hear_neighbors(const struct uf_roster *roster,
				       const struct uf_witness *witness)
{
	bool answers = !uf_witness_is_blind(roster, witness, UF_ETHERNET);
	bool several = false, seen = false;
	const struct uf_witness *first = NULL;
	size_t down = 0, unknown = 0;

	for (const struct uf_tie *tie = witness->hearers; tie; tie = tie->next) {
		bool blind = uf_witness_is_blind(roster, tie->near, UF_ETHERNET);

		if ((tie->nic ? tie->nic->state : tie->port->state) != UF_DOWN) {
			if (!blind)
				return (struct uf_plight){ .blind = !answers };
			unknown++;
			continue;
		}

		const struct uf_port *own = answers ? uf_tie_far_port(tie) : NULL;

		if (answers && (!own || own->state == UF_DOWN))
			continue;
		first = first ?: tie->near;
		several |= tie->near != first;
		seen |= !blind;
		down++;
	}
	if (several && down > unknown)
		return (struct uf_plight){ .down = true, .blind = !seen };
	return (struct uf_plight){ .blind = !answers };
}

static struct uf_plight assess_switch(const struct uf_roster *roster,
				      const struct uf_witness *witness)
{
	const char *fabric = uf_witness_fabric(witness);
	struct uf_plight plight = { 0 };

	if (uf_same(fabric, UF_ETHERNET)) {
		plight = hear_neighbors(roster, witness);
	} else {
		plight.down = witness->object && witness->device->status.down_since_ms;
		plight.blind = uf_witness_is_blind(roster, witness, fabric);
	}
	plight.maintained = uf_has_maintenance_annotation(witness->object) ||
			    uf_fabric_is_maintained(roster, fabric) ||
			    uf_quiet_has(&roster->quiet, (struct uf_end){ .id = witness->key });
	plight.name_digest = uf_text_digest(uf_witness_name(witness));
	return plight;
}

static bool has_unheard_link(struct uf_nics nics)
{
	UF_EACH (nic, nics)
		if (nic->state == UF_UP && !nic->neighbor.switch_id)
			return true;
	return false;
}

static struct uf_plight assess_host(const struct uf_roster *roster,
				    const struct uf_witness *witness)
{
	const struct uf_host *host = witness->host;
	struct uf_plight plight = {
		.down = witness->ties.n,
		.maintained =
			uf_has_maintenance_annotation(witness->object) ||
			uf_quiet_has(&roster->quiet, (struct uf_end){ .device = witness->key }),
	};

	if (!host)
		return plight;
	UF_EACH (source, host->facts.sources)
		plight.blind |= uf_witness_is_blind(roster, witness, source->name);
	plight.down &=
		!has_unheard_link(host->facts.compute) && !has_unheard_link(host->facts.storage);
	UF_EACH (tie, witness->ties)
		plight.down = plight.down && !uf_tie_is_plainly_up(tie) &&
			      uf_wire_of_tie(roster, tie).state == UF_DOWN;
	return plight;
}

struct uf_plight uf_witness_assess(const struct uf_roster *roster, const struct uf_witness *witness)
{
	if (witness->kind == UF_WITNESS_HOST)
		return assess_host(roster, witness);
	if (witness->kind == UF_WITNESS_SWITCH)
		return assess_switch(roster, witness);
	return (struct uf_plight){ .blind = fabric_is_blind(roster, witness->key),
				   .maintained = uf_has_maintenance_annotation(witness->object) };
}
